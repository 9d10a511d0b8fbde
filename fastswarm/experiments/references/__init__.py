"""One module for each reference model, whose `build(classifies, several_targets, seed)` makes it."""

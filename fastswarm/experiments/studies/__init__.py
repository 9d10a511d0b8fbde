"""Many trials of methods, settings and seeds: compare, sweep and batch."""

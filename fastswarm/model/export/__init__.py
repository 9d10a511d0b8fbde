"""A model for use without Python. Layers and heads give their own forms; these modules put them together."""

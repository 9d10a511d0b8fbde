"""Reading, encoding, scaling and splitting tables."""

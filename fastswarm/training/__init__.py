"""Search, race and final training."""

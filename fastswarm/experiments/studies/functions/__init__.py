"""Studies of optimisers on test functions."""

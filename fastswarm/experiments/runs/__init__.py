"""One fit, forecast or prediction, and the files that it leaves."""

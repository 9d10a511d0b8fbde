"""The mathematics of a network on one chunk of rows. Only tasks call these."""

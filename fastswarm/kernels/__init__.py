"""All Numba code. Kernels check nothing: the layers above validate every shape first."""

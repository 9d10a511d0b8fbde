"""Weight layout, prepared rows, and networks as the kernels see them."""

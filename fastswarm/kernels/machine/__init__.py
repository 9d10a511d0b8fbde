"""What depends on the CPU and the compiler: vectors, register blocks, threads, options and the cache."""

"""One module for each kind of head, which names its `Head` class HEAD. Its kernel has the same file name."""

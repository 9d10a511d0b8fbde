"""One module for each kind of layer, which names its `Layer` class LAYER. Its kernel has the same file name."""

"""One module for each kind of layer. `walk.py` calls its three blocks on one chunk of rows:

forward(layer, weights, source, values, slopes, rows)
    Write the layer's values, and the slope of each by its own sum (1 without an activation).
    Write each slope before its value: where slopes are not wanted, `slopes` is `values`.
backward(layer, weights, source, deltas, source_slopes, rows)
    Multiply the source's slopes by the loss's derivative by the source, which makes them its deltas.
add_gradient(layer, weights, source, deltas, rows, gradient, ahead)
    Add the loss's derivative by each weight to `gradient`. Rows past `rows` have zero deltas.
    The units at `ahead` will be read soon.

`layer` is a LAYER record. The unit after the source's last one holds ones.
"""

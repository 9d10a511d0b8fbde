"""One module for each kind of head. `walk.py` calls its four blocks on one chunk of rows:

add_loss(head, values, targets, deltas, rows, sums)
    Add the weighted loss to `sums`, write its derivative by each output to `deltas`, and leave in `values` the
    residuals that the other measures are taken of. `targets` is the target units and then the row weights.
wanted(head, targets, unit, row)
    What least squares should make output `unit`, for one tile of rows.
link(head, values, rows)
    Turn one network's outputs, in place, into what a committee averages.
combine(head, sums, members, target_scale, count, out)
    Turn the sums of that over the members into `count` float64 rows of predictions.

`head` is a HEAD record.
"""

"""The records that describe rows and networks to kernels. Each task declares the record of its own job.

A field that names an array or another record holds its address, or 0.
"""

from typing import Any

import numpy as np

from fastswarm.kernels.machine.pointers import record_reader


def record(integers: str, reals: str = "") -> np.dtype[Any]:
    fields: list[Any] = [(name, np.int64) for name in integers.split()]
    return np.dtype(fields + [(name, np.float64) for name in reals.split()])


# One network input or target is shape((x - centre) * scale) * gain + shift, where a missing x becomes `fill`.
INPUT = record("column shape", "fill centre scale gain shift")
LINEAR, ASINH, IS_ZERO, RAMP, SINE = SHAPES = range(5)  # a sine's argument is in turns

# Some rows of the user's own columns, which are int64 [column][address, bytes between rows, bytes per value].
# `specs` lists INPUT records for the inputs, then the targets. Without an `order`, all rows are taken in turn.
# `packed`, if set, holds the same rows as finished chunks.
# `lines`, if set, holds all the table's rows, scaled: `line_width` floats each, in the order of a chunk's units.
# `limits`, if set, is float64 [column][lowest, highest]; a finite value beyond one counts as that limit.
ROWS = record("columns specs inputs targets row_weights order count packed lines line_width limits")

# One layer of a network. `kind` selects its kernel, and `weights` is where its own start in the network's vector.
# `values` and `deltas` are places in a thread's work space. A unit of ones follows the values.
LAYER = record("kind inputs outputs activation weights values deltas")

# What follows the last layer, whose deltas it writes.
HEAD = record("kind outputs deltas")

# A network apart from its weights. `length` is `n_weights` padded to whole vectors.
# `penalised` is a vector of that length, with 1 where the weight penalty applies.
SHAPE = record("layers n_layers head n_weights length penalised")

# A trained network of a committee, and the ROWS that give it its inputs.
MEMBER = record("shape weights rows")

# A network in training, and what its trainer remembers between calls. `seed` draws its batches and its noise.
# `gates` has a float for each input: its gate, less 1.
LEARNER = record(
    "shape weights velocity variance gates step seed",
    "learning_rate alpha dropout input_noise swap_noise gate_rate damping",
)

input_at = record_reader(INPUT)
rows_at = record_reader(ROWS)
layer_at = record_reader(LAYER)
head_at = record_reader(HEAD)
shape_at = record_reader(SHAPE)
member_at = record_reader(MEMBER)
learner_at = record_reader(LEARNER)

INPUT_BYTES = INPUT.itemsize
LAYER_BYTES = LAYER.itemsize
MEMBER_BYTES = MEMBER.itemsize

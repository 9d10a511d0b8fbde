"""The records that describe work to kernels. Fields that name an array hold its address, or 0."""

from typing import Any

import numpy as np

from fastswarm.kernels.machine.pointers import record_reader


def record(integers: str, reals: str = "") -> np.dtype[Any]:
    fields: list[Any] = [(name, np.int64) for name in integers.split()]
    return np.dtype(fields + [(name, np.float64) for name in reals.split()])


# One network input or target is shape((x - centre) * scale) * gain + shift, where a missing x becomes `fill`.
INPUT = record("column shape", "fill centre scale gain shift")
LINEAR, ASINH, IS_ZERO, RAMP = SHAPES = range(4)

# Some rows of the user's own columns, which are int64 [column][address, bytes between rows, bytes per value].
# `specs` lists INPUT records for the inputs, then the targets. Without an `order`, all rows are taken in turn.
# `packed`, if set, holds the same rows as finished chunks.
# `lines`, if set, holds all the table's rows, scaled: `line_width` floats each, in the order of a chunk's units.
ROWS = record("columns specs inputs targets row_weights order count packed lines line_width")

NETWORK = record(
    # Architecture: `sizes` lists layers + 1 widths; `length` is the weight count, padded to whole vectors.
    "sizes layers activation classifies length "
    # Vectors of that length: the weights, 1 where the penalty applies, and the trainer's memory.
    "weights penalised velocity variance "
    # The ROWS in use, the rows per batch (0: all), and the seed of the batches and the noise.
    "rows batch seed "
    # The stretch of a long task to do in this call, and the counters of threads that train together.
    "first last counters "
    # Progress: the next step, the step to stop at, and the cosine cycle (0 steps: a constant rate).
    "adam step stop cycle_start cycle_steps "
    # Results: the loss per epoch, and whatever the running task writes.
    "curve out",
    "learning_rate alpha dropout input_noise momentum variance_decay damping",
)

input_at = record_reader(INPUT)
rows_at = record_reader(ROWS)
network_at = record_reader(NETWORK)

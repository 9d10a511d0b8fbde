"""Dense layers on one chunk of rows. Weights are [inputs + 1][outputs], biases last.

`rows` is a multiple of TILE. The unit after a layer's inputs holds ones, which feed the biases.
"""

from fastswarm.kernels.machine.host import COMBINE_UNITS, CORRELATE_LEFT, CORRELATE_RIGHT, PITCH, TILE
from fastswarm.kernels.machine.jit import block
from fastswarm.kernels.machine.pointers import Floats
from fastswarm.kernels.machine.registers import combine_backward, combine_forward, correlate_block

_CACHED_INPUTS = 72  # a tile of this many inputs stays in the first-level cache for all the outputs


@block
def _next_size(remaining: int, largest: int) -> int:
    """Split the tail in two even blocks, since a very small one leaves the FMA units waiting."""
    if remaining <= largest:
        return remaining
    return largest if remaining >= 2 * largest else (remaining + 1) >> 1


@block
def forward(weights: Floats, source: Floats, inputs: int, out: Floats, outputs: int, rows: int) -> None:
    first = 0
    while first <= inputs:
        count = _next_size(inputs + 1 - first, _CACHED_INPUTS)
        line = weights + first * outputs
        for row in range(0, rows, TILE):
            unit = 0
            tile = source + (first * PITCH + row)
            while unit < outputs:
                size = _next_size(outputs - unit, COMBINE_UNITS)
                combine_forward(line + unit, outputs, tile, count, out + (unit * PITCH + row), size, first > 0)
                unit += size
        first += count


@block
def backward(weights: Floats, slopes: Floats, inputs: int, deltas: Floats, outputs: int, rows: int) -> None:
    """Turn the inputs' activation slopes into their deltas, in place."""
    for row in range(0, rows, TILE):
        unit = 0
        while unit < inputs:
            size = _next_size(inputs - unit, COMBINE_UNITS)
            out = slopes + (unit * PITCH + row)
            combine_backward(weights + unit * outputs, outputs, deltas + row, outputs, out, size, True)
            unit += size


@block
def correlate(
    left: Floats, lefts: int, right: Floats, rights: int, rows: int, out: Floats, width: int, ahead: Floats
) -> None:
    """out[i, j] += left[i] . right[j]: the weight gradient, and any Gram matrix. `rows` is rounded up to LANES.

    Meanwhile up to `lefts` units from `ahead` are brought into the cache.
    """
    i = fetched = 0
    while i < lefts:
        height = _next_size(lefts - i, CORRELATE_LEFT)
        j = 0
        while j < rights:
            size = _next_size(rights - j, CORRELATE_RIGHT)
            target = out + (i * width + j)
            correlate_block(left + i * PITCH, height, right + j * PITCH, size, rows, target, width, ahead + fetched)
            j = j + size
            fetched = min(fetched + PITCH, lefts * PITCH)
        i += height

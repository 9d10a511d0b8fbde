"""Cutting a matrix product into register blocks."""

from fastswarm.kernels.machine.host import CORRELATE_LEFT, CORRELATE_RIGHT, PITCH
from fastswarm.kernels.machine.jit import block
from fastswarm.kernels.machine.pointers import Floats
from fastswarm.kernels.machine.registers import correlate_block


@block
def next_size(remaining: int, largest: int) -> int:
    """Split the tail in two even blocks, since a very small one leaves the FMA units waiting."""
    if remaining <= largest:
        return remaining
    return largest if remaining >= 2 * largest else (remaining + 1) >> 1


@block
def correlate(
    left: Floats, lefts: int, right: Floats, rights: int, rows: int, out: Floats, width: int, ahead: Floats
) -> None:
    """out[i, j] += left[i] . right[j]: the weight gradient, and any Gram matrix. `rows` is rounded up to LANES.

    Meanwhile up to `lefts` units from `ahead` are brought into the cache.
    """
    i = 0
    fetched = 0
    while i < lefts:
        height = next_size(lefts - i, CORRELATE_LEFT)
        j = 0
        while j < rights:
            size = next_size(rights - j, CORRELATE_RIGHT)
            target = out + (i * width + j)
            correlate_block(left + i * PITCH, height, right + j * PITCH, size, rows, target, width, ahead + fetched)
            j += size
            fetched = min(fetched + PITCH, lefts * PITCH)
        i += height

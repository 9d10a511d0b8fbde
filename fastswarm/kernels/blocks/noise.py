"""The random numbers of training. Each follows from a key, so threads share no generator."""

import math

import numpy as np

from fastswarm.kernels.machine.host import PITCH, TILE
from fastswarm.kernels.machine.jit import block
from fastswarm.kernels.machine.pointers import Floats
from fastswarm.kernels.machine.vector import is_greater, load, load_before, store, store_before, uniforms
from fastswarm.kernels.records import INPUT_BYTES, input_at

SWAP_REACH = 8  # rows; no more than a Vector holds, or the gap between two units


@block
def subkey(key: int, index: int) -> int:
    """Number `index` of the SplitMix64 sequence that starts at `key`."""
    bits = np.uint64(key) + np.uint64(index) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(bits))


@block
def shuffle(seed: int, epoch: int, count: int) -> tuple[int, int]:
    """An epoch's (first, jump). A jump coprime to `count` visits each row once, and needs no memory."""
    bits = subkey(seed, epoch)
    first = (bits >> 33 & 0x7FFFFFFF) % count
    jump = (bits & 0x7FFFFFFF) % count
    while True:
        divisor = count
        rest = jump
        while rest:
            divisor, rest = rest, divisor % rest
        if divisor == 1:
            return first, jump
        jump += 1


@block
def add_noise(values: Floats, units: int, rows: int, deviation: float, key: int) -> None:
    reach = deviation * math.sqrt(3)
    for unit in range(units):
        own = subkey(key, unit)
        for row in range(0, rows, TILE):
            store(values, unit * PITCH + row, load(values, unit * PITCH + row) + reach * uniforms(own, row))


@block
def swap_cells(values: Floats, specs: int, units: int, rows: int, share: float, key: int) -> None:
    """Give that share of the cells the value of a nearby row. Inputs that are made from one column go together."""
    threshold = 1 - 2 * share
    for unit in range(units):
        own = subkey(key, input_at(specs + unit * INPUT_BYTES).column)
        line = values + unit * PITCH
        store_before(line + rows, 0, SWAP_REACH, load_before(line, 0, SWAP_REACH))  # the last rows wrap around
        distance = 1 + (own >> 8) % SWAP_REACH
        for row in range(0, rows, TILE):
            value = load(line, row)
            store(line, row, value + is_greater(uniforms(own, row), threshold) * (load(line, row + distance) - value))


@block
def drop_out(values: Floats, slopes: Floats, units: int, rows: int, share: float, key: int) -> None:
    """Silence that share of the values, and raise the others to keep their mean."""
    gain = 1 / (1 - share)
    threshold = 2 * share - 1
    for unit in range(units):
        own = subkey(key, unit)
        for row in range(0, rows, TILE):
            factor = is_greater(uniforms(own, row), threshold) * gain
            at = unit * PITCH + row
            store(values, at, load(values, at) * factor)
            store(slopes, at, load(slopes, at) * factor)

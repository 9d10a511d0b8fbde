"""Arithmetic on small plain matrices, such as a layer's weights. Rows follow each other without padding."""

import math

import numpy as np

from fastswarm.kernels.machine.host import COMBINE_UNITS, TILE
from fastswarm.kernels.machine.jit import block, copying_block
from fastswarm.kernels.machine.pointers import Floats
from fastswarm.kernels.machine.registers import multiply_block
from fastswarm.kernels.machine.vector import load_before, splat, store_before, total

_ONE = np.int64(1)  # not a literal, for which Numba would compile `_product` again


@block
def dot(a: Floats, b: Floats, size: int) -> float:
    sums = splat(0.0)
    for at in range(0, size, TILE):
        sums += load_before(a, at, size) * load_before(b, at, size)
    return np.float64(total(sums))


@block
def scale(out: Floats, factor: float, a: Floats, size: int) -> None:
    for at in range(0, size, TILE):
        store_before(out, at, size, factor * load_before(a, at, size))


@block
def add_scaled(out: Floats, a: Floats, factor: float, b: Floats, size: int) -> None:
    for at in range(0, size, TILE):
        store_before(out, at, size, load_before(a, at, size) + factor * load_before(b, at, size))


@copying_block  # its only arithmetic is fused by name, so every copy of it rounds alike
def _product(
    left: Floats, steps: tuple[int, int], rows: int, inner: int, right: Floats, width: int, out: Floats, keep: float
) -> None:
    for column in range(0, width, TILE):
        for row in range(0, rows, COMBINE_UNITS):
            size = min(COMBINE_UNITS, rows - row), min(TILE, width - column)
            corner = out + (row * width + column)
            multiply_block(left + row * steps[0], steps, inner, right + column, width, corner, size, keep)


@block
def times_square(left: Floats, rows: int, square: Floats, width: int, out: Floats, keep: float) -> None:
    """out = keep * out + left @ square."""
    _product(left, (width, _ONE), rows, width, square, width, out, keep)


@block
def add_gram(matrix: Floats, rows: int, width: int, out: Floats, keep: float) -> None:
    """out = keep * out + matrix.T @ matrix."""
    _product(matrix, (_ONE, width), width, rows, matrix, width, out, keep)


@block
def orthonormalise(square: Floats, width: int) -> None:
    """Its rows, by modified Gram-Schmidt."""
    for row in range(width):
        done = square + row * width
        scale(done, 1 / math.sqrt(dot(done, done, width) + 1e-30), done, width)
        for later in range(row + 1, width):
            line = square + later * width
            add_scaled(line, line, -dot(done, line, width), done, width)


@block
def transpose(square: Floats, width: int, out: Floats) -> None:
    for row in range(width):
        for column in range(width):
            out[row * width + column] = square[column * width + row]

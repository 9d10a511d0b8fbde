"""Least squares: Gram matrices summed chunk by chunk into float64, and their Cholesky solution.

A Gram matrix is float64 [size][size], of which the lower triangle is used.
"""

import math

from fastswarm.kernels.blocks.products import correlate
from fastswarm.kernels.machine.host import CORRELATE_LEFT, PITCH
from fastswarm.kernels.machine.jit import block, reordered_block
from fastswarm.kernels.machine.pointers import Doubles, Floats

MAX_GRAM_PARTS = 16
MOST_GRAM_BYTES = 256 << 20  # for all the networks that are solved at once


@block
def add_gram(units: Floats, size: int, rows: int, strip: Floats, gram: Doubles) -> None:
    """`strip` is room for CORRELATE_LEFT * size floats."""
    for top in range(0, size, CORRELATE_LEFT):
        height = min(CORRELATE_LEFT, size - top)
        width = top + height
        for at in range(height * width):
            strip[at] = 0.0
        correlate(units + top * PITCH, height, units, width, rows, strip, width, units)
        for i in range(height):
            line = gram + (top + i) * size
            for j in range(width):
                line[j] += strip[i * width + j]


@reordered_block
def dot(a: Doubles, b: Doubles, count: int) -> float:
    result = 0.0
    for index in range(count):
        result += a[index] * b[index]
    return result


@block
def factorise_row(matrix: Doubles, unknowns: int, size: int, i: int) -> None:
    """Row `i` of a Cholesky factor, in place. Each row past `unknowns` is a right-hand side b, and becomes L^-1 b.

    A matrix that is not positive definite gives NaN.
    """
    line = matrix + i * size
    for j in range(min(i + 1, unknowns)):
        other = matrix + j * size
        rest = line[j] - dot(line, other, j)
        line[j] = math.sqrt(rest) if i == j else rest / other[j]


@block
def back_substitute(factor: Doubles, unknowns: int, size: int, x: Doubles) -> None:
    """Turn L^-1 b into the solution, in place."""
    for i in range(unknowns - 1, -1, -1):
        line = factor + i * size
        value = x[i] = x[i] / line[i]
        for j in range(i):
            x[j] -= value * line[j]


@block
def inverse_diagonal(factor: Doubles, unknowns: int, size: int, index: int, column: Doubles) -> float:
    """Element [index, index] of the factorised matrix's inverse."""
    for i in range(index, unknowns):
        line = factor + i * size
        column[i - index] = ((i == index) - dot(line + index, column, i - index)) / line[i]
    return dot(column, column, unknowns - index)

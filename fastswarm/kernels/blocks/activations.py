"""Hidden-layer activations. Each gives its value and its slope, so backpropagation needs no second pass."""

import math

from fastswarm.kernels.blocks.elementary import tanh
from fastswarm.kernels.machine.host import PITCH, TILE
from fastswarm.kernels.machine.jit import block
from fastswarm.kernels.machine.pointers import Floats
from fastswarm.kernels.machine.vector import Vector, at_least, is_greater, load, store

CODES = {"tanh": 0, "logistic": 1, "relu": 2, "silu": 3, "gelu": 4}
_TANH, _LOGISTIC, _RELU, _SILU, _GELU = CODES.values()
NO_ACTIVATION = -1

# GELU's usual approximation is z (1 + tanh(a z + b z^3)) / 2.
GELU_LINEAR = math.sqrt(2 / math.pi)
GELU_CUBIC = 0.044715 * GELU_LINEAR


@block
def _value_and_slope(activation: int, z: Vector) -> tuple[Vector, Vector]:
    if activation == _TANH:
        value = tanh(z)
        return value, 1.0 - value * value
    if activation == _RELU:
        return at_least(z, 0.0), is_greater(z, 0.0)
    if activation == _GELU:
        square = z * z
        gate = 0.5 * tanh(z * (GELU_LINEAR + GELU_CUBIC * square)) + 0.5
        value = z * gate
        return value, gate + (value - value * gate) * (2 * GELU_LINEAR + 6 * GELU_CUBIC * square)
    gate = 0.5 * tanh(0.5 * z) + 0.5
    if activation == _LOGISTIC:
        return gate, gate - gate * gate
    value = z * gate
    return value, gate + (value - value * gate)


@block
def activate(activation: int, values: Floats, slopes: Floats, units: int, rows: int) -> None:
    for unit in range(units):
        for at in range(unit * PITCH, unit * PITCH + rows, TILE):
            value, slope = _value_and_slope(activation, load(values, at))
            store(slopes, at, slope)
            store(values, at, value)

"""A gate for each input: a learned factor on that input's row of the first layer, which lets idle inputs fade.

Between steps the layer holds the products, so the passes, scores and exports know nothing of gates.
"""

import math

from fastswarm.kernels.blocks.matrices import dot, scale
from fastswarm.kernels.machine.jit import block
from fastswarm.kernels.machine.pointers import Floats, Record

_LEAST_GATE = 1e-3  # the weights are divided by it


@block
def take_out(layer: Record, gates: Floats, weights: Floats, gradient: Floats, gate_gradient: Floats) -> None:
    """Turn the products and their gradient into the weights behind the gates, and both factors' gradients."""
    width = layer.outputs
    for unit in range(layer.inputs):
        gate = gates[unit] + 1.0
        row = weights + unit * width
        slopes = gradient + unit * width
        gate_gradient[unit] = dot(row, slopes, width) / gate
        scale(row, 1 / gate, row, width)
        scale(slopes, gate, slopes, width)


@block
def put_back(layer: Record, gates: Floats, moves: Floats, weights: Floats) -> None:
    """Move the gates, and multiply the weights by them. Their mean square stays 1, so one grows as the others fade."""
    squares = 0.0
    for unit in range(layer.inputs):
        gates[unit] = max(gates[unit] + 1.0 + moves[unit], _LEAST_GATE)
        squares += gates[unit] * gates[unit]
    factor = math.sqrt(layer.inputs / squares)
    for unit in range(layer.inputs):
        gate = max(gates[unit] * factor, _LEAST_GATE)
        gates[unit] = gate - 1.0
        row = weights + unit * layer.outputs
        scale(row, gates[unit] + 1.0, row, layer.outputs)

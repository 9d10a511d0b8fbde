"""The dense layer. Weights are [inputs + 1][outputs]; the source's unit of ones feeds the biases in the last row."""

from fastswarm.kernels.blocks.activations import NO_ACTIVATION, activate
from fastswarm.kernels.blocks.products import correlate, next_size
from fastswarm.kernels.machine.host import COMBINE_UNITS, PITCH, TILE
from fastswarm.kernels.machine.jit import block
from fastswarm.kernels.machine.pointers import Floats, Record
from fastswarm.kernels.machine.registers import combine_backward, combine_forward

_CACHED_INPUTS = 72  # a tile of this many inputs stays in the first-level cache for all the outputs


@block
def forward(layer: Record, weights: Floats, source: Floats, values: Floats, slopes: Floats, rows: int) -> None:
    inputs = layer.inputs
    outputs = layer.outputs
    first = 0
    while first <= inputs:
        count = next_size(inputs + 1 - first, _CACHED_INPUTS)
        line = weights + first * outputs
        for row in range(0, rows, TILE):
            tile = source + (first * PITCH + row)
            unit = 0
            while unit < outputs:
                size = next_size(outputs - unit, COMBINE_UNITS)
                combine_forward(line + unit, outputs, tile, count, values + (unit * PITCH + row), size, first > 0)
                unit += size
        first += count
    if layer.activation != NO_ACTIVATION:
        activate(layer.activation, values, slopes, outputs, rows)


@block
def backward(layer: Record, weights: Floats, source: Floats, deltas: Floats, source_slopes: Floats, rows: int) -> None:
    inputs = layer.inputs
    outputs = layer.outputs
    for row in range(0, rows, TILE):
        unit = 0
        while unit < inputs:
            size = next_size(inputs - unit, COMBINE_UNITS)
            out = source_slopes + (unit * PITCH + row)
            combine_backward(weights + unit * outputs, outputs, deltas + row, outputs, out, size, True)
            unit += size


@block
def add_gradient(
    layer: Record, weights: Floats, source: Floats, deltas: Floats, rows: int, gradient: Floats, ahead: Floats
) -> None:
    correlate(source, layer.inputs + 1, deltas, layer.outputs, rows, gradient, layer.outputs, ahead)

"""Each value times a weight of its own."""

from fastswarm.kernels.machine.host import PITCH, TILE
from fastswarm.kernels.machine.jit import block
from fastswarm.kernels.machine.vector import load, splat, store


@block
def forward(layer, weights, source, values, slopes, rows):
    for unit in range(layer.outputs):
        for at in range(unit * PITCH, unit * PITCH + rows, TILE):
            store(slopes, at, splat(1.0))
            store(values, at, weights[unit] * load(source, at))


@block
def backward(layer, weights, source, deltas, source_slopes, rows):
    for unit in range(layer.outputs):
        for at in range(unit * PITCH, unit * PITCH + rows, TILE):
            store(source_slopes, at, weights[unit] * load(deltas, at) * load(source_slopes, at))


@block
def add_gradient(layer, weights, source, deltas, rows, gradient, ahead):
    for unit in range(layer.outputs):
        for at in range(unit * PITCH, unit * PITCH + rows):
            gradient[unit] += source[at] * deltas[at]

"""Forward and backward passes of a whole network over one chunk.

`work` holds, for each layer in turn, its values, a unit of ones and its deltas.
"""

import numpy as np

from fastswarm.kernels.blocks import dense
from fastswarm.kernels.blocks.activations import activate
from fastswarm.kernels.blocks.losses import cross_entropy, squared_error
from fastswarm.kernels.blocks.noise import drop_out, subkey
from fastswarm.kernels.machine.host import PITCH, TILE
from fastswarm.kernels.machine.jit import block
from fastswarm.kernels.machine.pointers import Floats, Record, floats, int64s
from fastswarm.kernels.machine.vector import splat, store

NO_DROPOUT = np.int64(0)  # not a literal, for which Numba would compile `forward` again


@block
def fill(values: Floats, count: int, value: float) -> None:
    for at in range(0, count, TILE):
        store(values, at, splat(value))


@block
def deltas_of(values: Floats, width: int) -> Floats:
    return values + (width + 1) * PITCH


@block
def next_layer(values: Floats, width: int) -> Floats:
    return values + (2 * width + 1) * PITCH


@block
def forward(net: Record, chunk: Floats, rows: int, work: Floats, key: int) -> Floats:
    """Return the output layer's values, before any softmax. A `key` other than NO_DROPOUT draws the dropout."""
    sizes = int64s(net.sizes)
    weights = floats(net.weights)
    source = chunk
    for layer in range(net.layers):
        inputs = sizes[layer]
        width = sizes[layer + 1]
        dense.forward(weights, source, inputs, work, width, rows)
        if layer < net.layers - 1:
            activate(net.activation, work, deltas_of(work, width), width, rows)
            if key != NO_DROPOUT and net.dropout:
                drop_out(work, deltas_of(work, width), width, rows, net.dropout, subkey(key, layer + 1))
            fill(work + width * PITCH, rows, 1.0)
        weights = weights + (inputs + 1) * width
        source = work
        work = next_layer(work, width)
    return source


@block
def add_loss(net: Record, chunk: Floats, rows: int, values: Floats, sums: Floats) -> None:
    sizes = int64s(net.sizes)
    outputs = sizes[net.layers]
    targets = chunk + (sizes[0] + 1) * PITCH
    if net.classifies:
        cross_entropy(values, outputs, targets, deltas_of(values, outputs), rows, sums)
    else:
        squared_error(values, outputs, targets, deltas_of(values, outputs), rows, sums)


@block
def weight_count(net: Record) -> int:
    sizes = int64s(net.sizes)
    count = 0
    for layer in range(net.layers):
        count += (sizes[layer] + 1) * sizes[layer + 1]
    return count


@block
def backward(net: Record, rows: int, values: Floats) -> None:
    """Carry the output deltas back to every hidden layer."""
    sizes = int64s(net.sizes)
    end = weight_count(net)
    for layer in range(net.layers - 1, 0, -1):
        inputs = sizes[layer]
        width = sizes[layer + 1]
        end -= (inputs + 1) * width
        below = values + -(2 * inputs + 1) * PITCH
        dense.backward(
            floats(net.weights) + end, deltas_of(below, inputs), inputs, deltas_of(values, width), width, rows
        )
        values = below


@block
def add_gradient(net: Record, chunk: Floats, rows: int, work: Floats, gradient: Floats, following: Floats) -> None:
    """`following` is the chunk that will be read next."""
    sizes = int64s(net.sizes)
    source = chunk
    for layer in range(net.layers):
        inputs = sizes[layer]
        width = sizes[layer + 1]
        dense.correlate(
            source, inputs + 1, deltas_of(work, width), width, rows, gradient, width, source if layer else following
        )
        gradient = gradient + (inputs + 1) * width
        source = work
        work = next_layer(work, width)

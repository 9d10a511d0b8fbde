"""The one walk over a network's layer records: forward and backward over one chunk of rows.

`shape` is a SHAPE record, and `work` is a thread's room for every layer's values and deltas.
A layer's deltas hold its slopes until the backward pass reaches them.
"""

import numpy as np

from fastswarm.kernels.batches import fill
from fastswarm.kernels.blocks.noise import drop_out, subkey
from fastswarm.kernels.machine.host import PITCH
from fastswarm.kernels.machine.jit import block, switch
from fastswarm.kernels.machine.pointers import Floats, Record
from fastswarm.kernels.records import LAYER_BYTES, layer_at
from fastswarm.registry import HEAD_KERNELS, LAYER_KERNELS

# Not literals, for which Numba would compile `forward` again.
NO_KEY = np.int64(0)
WITH_SLOPES = np.True_
_WITHOUT_SLOPES = np.False_

_layer_forward = switch([kernel.forward for kernel in LAYER_KERNELS.modules()])
_layer_backward = switch([kernel.backward for kernel in LAYER_KERNELS.modules()])
_layer_gradient = switch([kernel.add_gradient for kernel in LAYER_KERNELS.modules()])

add_loss = switch([kernel.add_loss for kernel in HEAD_KERNELS.modules()])
wanted = switch([kernel.wanted for kernel in HEAD_KERNELS.modules()])
link = switch([kernel.link for kernel in HEAD_KERNELS.modules()])
combine = switch([kernel.combine for kernel in HEAD_KERNELS.modules()])


@block
def layer_of(shape: Record, index: int) -> Record:
    return layer_at(shape.layers + index * LAYER_BYTES)


@block
def forward(
    shape: Record, weights: Floats, chunk: Floats, rows: int, work: Floats, keeps_slopes: bool, dropout: float, key: int
) -> Floats:
    """Return the last layer's values. `key` draws the hidden values that `dropout` silences."""
    source = chunk
    for index in range(shape.n_layers):
        layer = layer_of(shape, index)
        values = work + layer.values
        slopes = work + layer.deltas if keeps_slopes else values  # LLVM drops work that is overwritten
        _layer_forward(layer, weights + layer.weights, source, values, slopes, rows)
        if index < shape.n_layers - 1:
            if dropout:
                drop_out(values, slopes, layer.outputs, rows, dropout, subkey(key, index + 1))
            fill(values + layer.outputs * PITCH, rows, 1.0)
        source = values
    return source


@block
def answer(shape: Record, weights: Floats, chunk: Floats, rows: int, work: Floats) -> Floats:
    """`forward`, where no backward pass follows."""
    return forward(shape, weights, chunk, rows, work, _WITHOUT_SLOPES, 0.0, NO_KEY)


@block
def backward(shape: Record, weights: Floats, rows: int, work: Floats) -> None:
    """Carry the last layer's deltas back to every other layer."""
    for index in range(shape.n_layers - 1, 0, -1):
        layer = layer_of(shape, index)
        below = layer_of(shape, index - 1)
        own_weights = weights + layer.weights
        _layer_backward(layer, own_weights, work + below.values, work + layer.deltas, work + below.deltas, rows)


@block
def add_gradient(
    shape: Record, weights: Floats, chunk: Floats, rows: int, work: Floats, gradient: Floats, following: Floats
) -> None:
    """`following` is the chunk that will be read next."""
    source = chunk
    ahead = following
    for index in range(shape.n_layers):
        layer = layer_of(shape, index)
        start = layer.weights
        _layer_gradient(layer, weights + start, source, work + layer.deltas, rows, gradient + start, ahead)
        source = work + layer.values
        ahead = source

"""Levenberg-Marquardt tasks. With P weights, `net.out` holds Gram matrices of size P + 1:
the Jacobian's P columns and the residuals, so the last row is the gradient and the squared error.
"""

from fastswarm.kernels.batches import chunk_units, fetch, padded, part_rows
from fastswarm.kernels.blocks import passes
from fastswarm.kernels.blocks.normal_equations import (
    MAX_GRAM_PARTS,
    add_gram,
    back_substitute,
    factorise_row,
    inverse_diagonal,
)
from fastswarm.kernels.machine.host import CHUNK, PITCH, TILE
from fastswarm.kernels.machine.jit import block, task
from fastswarm.kernels.machine.pointers import Floats, Record, doubles, floats, int64s
from fastswarm.kernels.machine.vector import load, sqrt, store
from fastswarm.kernels.records import NETWORK, rows_at


@block
def _jacobian(net: Record, chunk: Floats, rows: int, work: Floats, out: Floats) -> None:
    """One unit per weight: its input times its output's delta."""
    sizes = int64s(net.sizes)
    source = chunk
    for layer in range(net.layers):
        width = sizes[layer + 1]
        deltas = passes.deltas_of(work, width)
        for i in range(sizes[layer] + 1):
            for j in range(width):
                for row in range(0, rows, TILE):
                    store(out, row, load(source, i * PITCH + row) * load(deltas, j * PITCH + row))
                out = out + PITCH
        source = work
        work = passes.next_layer(work, width)


@task(NETWORK)
def linearise(net: Record, part: int, scratch: Floats) -> None:
    """Add one part's rows to Gram matrix number `part`. The items are the part's chunks."""
    rows = rows_at(net.rows)
    size = passes.weight_count(net) + 1
    jacobian = scratch
    spare = scratch + size * (PITCH + TILE)
    residuals = jacobian + (size - 1) * PITCH
    work = spare + chunk_units(rows) * PITCH
    span = part_rows(rows.count, MAX_GRAM_PARTS)
    for start in range(
        part * span + net.first * CHUNK, min(rows.count, part * span + min(span, net.last * CHUNK)), CHUNK
    ):
        count = min(CHUNK, rows.count - start)
        chunk = fetch(rows, start, count, spare)
        count = padded(count)
        targets = chunk + (rows.inputs + 1) * PITCH
        for output in range(rows.targets):
            # Again for each output, because `backward` uses up the slopes.
            values = passes.forward(net, chunk, count, work, passes.NO_DROPOUT)
            deltas = passes.deltas_of(values, rows.targets)
            for row in range(0, count, TILE):
                root = sqrt(load(targets, rows.targets * PITCH + row))
                at = output * PITCH + row
                store(residuals, row, root * (load(values, at) - load(targets, at)))
                for unit in range(rows.targets):
                    store(deltas, unit * PITCH + row, root * (1.0 if unit == output else 0.0))
            passes.backward(net, count, values)
            _jacobian(net, chunk, count, work, jacobian)
            add_gram(jacobian, size, count, residuals + PITCH, doubles(net.out) + part * size * size)


@task(NETWORK)
def solve(net: Record, part: int, scratch: Floats) -> None:
    """Subtract (J'J + penalty + damping)^-1 gradient from the weights. `net.out` is used up.

    If `net.curve` is set, the trace of that inverse over the penalised weights is added to it.
    The items are the factor's rows, and then the terms of the trace.
    """
    count = passes.weight_count(net)
    matrix = doubles(net.out)
    weights = floats(net.weights)
    penalised = floats(net.penalised)
    step = matrix + count * (count + 1)
    for i in range(net.first, min(net.last, count + 1)):
        if i < count:
            matrix[i * (count + 2)] += net.alpha * penalised[i] + net.damping
            step[i] += net.alpha * penalised[i] * weights[i]
        factorise_row(matrix, count, count + 1, i)
    if net.first <= count < net.last:
        back_substitute(matrix, count, count + 1, step)
        for i in range(count):
            weights[i] -= step[i]
    if net.curve:
        for i in range(max(0, net.first - count - 1), min(count, net.last - count - 1)):
            doubles(net.curve)[0] += penalised[i] * inverse_diagonal(matrix, count, count + 1, i, doubles(scratch))

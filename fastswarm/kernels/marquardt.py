"""Levenberg-Marquardt tasks, for dense layers under a squared error.

With P weights, a Gram matrix has size P + 1: the Jacobian's P columns and the residuals.
Its last row is therefore the gradient and the squared error.
"""

from fastswarm.kernels import walk
from fastswarm.kernels.batches import chunk_units, fetch, padded, part_rows, targets_of
from fastswarm.kernels.blocks.normal_equations import (
    MAX_GRAM_PARTS,
    add_gram,
    back_substitute,
    factorise_row,
    inverse_diagonal,
)
from fastswarm.kernels.machine.host import CHUNK, PITCH, TILE
from fastswarm.kernels.machine.jit import block, task
from fastswarm.kernels.machine.pointers import Floats, Record, doubles, floats
from fastswarm.kernels.machine.vector import load, sqrt, store
from fastswarm.kernels.records import head_at, learner_at, record, rows_at, shape_at

# `grams` has a matrix for each part of the rows. One call adds that part's chunks `first` to `last`.
LINEARISATION = record("learner rows grams first last")

# One call does steps `first` to `last`, of one for each row of the matrix and then one for each term of the trace.
SOLUTION = record("learner gram trace first last")


@block
def _jacobian(shape: Record, chunk: Floats, rows: int, work: Floats, out: Floats) -> None:
    """One unit per weight: its input times its output's delta."""
    source = chunk
    for index in range(shape.n_layers):
        layer = walk.layer_of(shape, index)
        deltas = work + layer.deltas
        for i in range(layer.inputs + 1):
            for j in range(layer.outputs):
                for row in range(0, rows, TILE):
                    store(out, row, load(source, i * PITCH + row) * load(deltas, j * PITCH + row))
                out = out + PITCH
        source = work + layer.values


@task(LINEARISATION)
def linearise(job: Record, part: int, scratch: Floats) -> None:
    rows = rows_at(job.rows)
    learner = learner_at(job.learner)
    shape = shape_at(learner.shape)
    weights = floats(learner.weights)
    size = shape.n_weights + 1
    jacobian = scratch
    residuals = jacobian + (size - 1) * PITCH
    spare = scratch + size * (PITCH + TILE)
    work = spare + chunk_units(rows) * PITCH
    deltas = work + head_at(shape.head).deltas
    span = part_rows(rows.count, MAX_GRAM_PARTS)
    stop = min(rows.count, part * span + min(span, job.last * CHUNK))
    for start in range(part * span + job.first * CHUNK, stop, CHUNK):
        count = min(CHUNK, rows.count - start)
        lanes = padded(count)
        chunk = fetch(rows, start, count, spare)
        targets = targets_of(rows, chunk)
        for output in range(rows.targets):
            # Again for each output, because `backward` uses up the slopes.
            values = walk.forward(shape, weights, chunk, lanes, work, walk.WITH_SLOPES, 0.0, walk.NO_KEY)
            for row in range(0, lanes, TILE):
                root = sqrt(load(targets, rows.targets * PITCH + row))
                at = output * PITCH + row
                store(residuals, row, root * (load(values, at) - load(targets, at)))
                for unit in range(rows.targets):
                    store(deltas, unit * PITCH + row, root * (1.0 if unit == output else 0.0))
            walk.backward(shape, weights, lanes, work)
            _jacobian(shape, chunk, lanes, work, jacobian)
            add_gram(jacobian, size, lanes, residuals + PITCH, doubles(job.grams) + part * size * size)


@task(SOLUTION)
def solve(job: Record, part: int, scratch: Floats) -> None:
    """Subtract (J'J + penalty + damping)^-1 gradient from the weights. The Gram matrix is used up.

    If `job.trace` is set, the trace of that inverse over the penalised weights is added to it.
    """
    learner = learner_at(job.learner)
    shape = shape_at(learner.shape)
    count = shape.n_weights
    matrix = doubles(job.gram)
    weights = floats(learner.weights)
    penalised = floats(shape.penalised)
    step = matrix + count * (count + 1)
    for i in range(job.first, min(job.last, count + 1)):
        if i < count:
            matrix[i * (count + 2)] += learner.alpha * penalised[i] + learner.damping
            step[i] += learner.alpha * penalised[i] * weights[i]
        factorise_row(matrix, count, count + 1, i)
    if job.first <= count < job.last:
        back_substitute(matrix, count, count + 1, step)
        for i in range(count):
            weights[i] -= step[i]
    if job.trace:
        for i in range(max(0, job.first - count - 1), min(count, job.last - count - 1)):
            doubles(job.trace)[0] += penalised[i] * inverse_diagonal(matrix, count, count + 1, i, doubles(scratch))

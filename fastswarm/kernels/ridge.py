"""The extreme learning machine's task: a ridge solve for a dense last layer."""

from fastswarm.kernels import walk
from fastswarm.kernels.batches import ceil_div, chunk_units, fetch, padded, targets_of
from fastswarm.kernels.blocks.normal_equations import add_gram, back_substitute, factorise_row
from fastswarm.kernels.machine.host import CHUNK, PITCH, TILE
from fastswarm.kernels.machine.jit import block, task
from fastswarm.kernels.machine.pointers import Floats, Record, doubles, floats
from fastswarm.kernels.machine.vector import load, sqrt, store
from fastswarm.kernels.records import head_at, learner_at, record, rows_at, shape_at

# One call does steps `first` to `last`, of one for each chunk of rows and then one for each row of the Gram matrix.
RIDGE = record("learner rows gram first last")

_ROUNDING = 2e-7  # float32 sums can leave the Gram matrix indefinite by this share of its diagonal


@block
def _add_chunk(job: Record, start: int, units: Floats) -> None:
    rows = rows_at(job.rows)
    learner = learner_at(job.learner)
    shape = shape_at(learner.shape)
    head = head_at(shape.head)
    hidden = walk.layer_of(shape, shape.n_layers - 2)
    unknowns = hidden.outputs + 1
    size = unknowns + head.outputs
    spare = units + size * (PITCH + TILE)
    work = spare + chunk_units(rows) * PITCH
    count = min(CHUNK, rows.count - start)
    lanes = padded(count)
    chunk = fetch(rows, start, count, spare)
    targets = targets_of(rows, chunk)
    walk.answer(shape, floats(learner.weights), chunk, lanes, work)
    hidden_values = work + hidden.values
    for row in range(0, lanes, TILE):
        root = sqrt(load(targets, rows.targets * PITCH + row))
        for at in range(row, unknowns * PITCH, PITCH):
            store(units, at, root * load(hidden_values, at))
        for unit in range(head.outputs):
            store(units, (unknowns + unit) * PITCH + row, root * walk.wanted(head, targets, unit, row))
    add_gram(units, size, lanes, units + size * PITCH, doubles(job.gram))


@task(RIDGE)
def fit_output_layer(job: Record, part: int, scratch: Floats) -> None:
    """Regress what the head wants on the last hidden layer."""
    learner = learner_at(job.learner)
    shape = shape_at(learner.shape)
    last = walk.layer_of(shape, shape.n_layers - 1)
    weights = floats(learner.weights) + last.weights
    unknowns = last.inputs + 1
    size = unknowns + last.outputs
    gram = doubles(job.gram)
    chunks = ceil_div(rows_at(job.rows).count, CHUNK)
    if job.first == 0:
        for cell in range(size * size):
            gram[cell] = 0.0
    for index in range(job.first, min(job.last, chunks)):
        _add_chunk(job, index * CHUNK, scratch)
    for i in range(max(0, job.first - chunks), min(size, job.last - chunks)):
        if i < last.inputs:
            gram[i * (size + 1)] += learner.alpha + _ROUNDING * (gram[i * (size + 1)] + 1)
        factorise_row(gram, unknowns, size, i)
        if i >= unknowns:
            back_substitute(gram, unknowns, size, gram + i * size)
            for unit in range(unknowns):
                weights[unit * last.outputs + i - unknowns] = gram[i * size + unit]

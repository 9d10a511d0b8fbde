"""The task that scores a network in training on some rows."""

from fastswarm.kernels import walk
from fastswarm.kernels.batches import MAX_PARTS, chunk_units, fetch, fill, padded, part_rows, targets_of
from fastswarm.kernels.blocks.measures import MEASURES, measure
from fastswarm.kernels.machine.host import CHUNK, PITCH, TILE
from fastswarm.kernels.machine.jit import task
from fastswarm.kernels.machine.pointers import Floats, Record, doubles, floats
from fastswarm.kernels.machine.vector import load, total
from fastswarm.kernels.records import head_at, learner_at, record, rows_at, shape_at

# `sums` is float64 [part][MEASURES]. `residuals`, if set, is float32 [row][output].
SCORING = record("learner rows sums residuals")


@task(SCORING)
def score(job: Record, part: int, scratch: Floats) -> None:
    rows = rows_at(job.rows)
    learner = learner_at(job.learner)
    shape = shape_at(learner.shape)
    head = head_at(shape.head)
    sums = scratch
    spare = scratch + MEASURES * TILE
    work = spare + chunk_units(rows) * PITCH
    size = part_rows(rows.count, MAX_PARTS)
    fill(sums, MEASURES * TILE, 0.0)
    for start in range(part * size, min(rows.count, (part + 1) * size), CHUNK):
        count = min(CHUNK, rows.count - start)
        lanes = padded(count)
        chunk = fetch(rows, start, count, spare)
        targets = targets_of(rows, chunk)
        values = walk.answer(shape, floats(learner.weights), chunk, lanes, work)
        walk.add_loss(head, values, targets, work + head.deltas, lanes, sums)
        measure(values, head.outputs, targets, targets + rows.targets * PITCH, lanes, sums)
        for unit in range(head.outputs if job.residuals else 0):
            for row in range(count):
                floats(job.residuals)[(start + row) * head.outputs + unit] = values[unit * PITCH + row]
    for index in range(MEASURES):
        doubles(job.sums)[part * MEASURES + index] = total(load(sums, index * TILE))

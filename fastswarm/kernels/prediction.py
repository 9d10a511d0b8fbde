"""Tasks that hand results back as ordinary rows: scaled inputs, and a committee's predictions."""

from fastswarm.kernels import walk
from fastswarm.kernels.batches import chunk_units, fetch, padded
from fastswarm.kernels.machine.host import CHUNK, PITCH, TILE
from fastswarm.kernels.machine.jit import task
from fastswarm.kernels.machine.pointers import Floats, Record, doubles, floats
from fastswarm.kernels.machine.vector import load, store
from fastswarm.kernels.records import MEMBER_BYTES, head_at, member_at, record, rows_at, shape_at

SCALING = record("rows out")  # `out` is float32 [row][input or target]

# `members` lists MEMBER records. `target_scale` is float64 [centre, spread][output], and `out` float64 [row][output].
PREDICTION = record("members n_members target_scale out")


@task(SCALING)
def scale(job: Record, part: int, scratch: Floats) -> None:
    rows = rows_at(job.rows)
    width = rows.inputs + rows.targets
    start = part * CHUNK
    count = min(CHUNK, rows.count - start)
    chunk = fetch(rows, start, count, scratch)
    out = floats(job.out) + start * width
    for unit in range(width):
        values = chunk + (unit if unit < rows.inputs else unit + 1) * PITCH
        for row in range(count):
            out[row * width + unit] = values[row]


@task(PREDICTION)
def predict(job: Record, part: int, scratch: Floats) -> None:
    """Predict chunk number `part`. Neighbouring members that share their rows share the scaling of them."""
    first = member_at(job.members)
    head = head_at(shape_at(first.shape).head)
    start = part * CHUNK
    count = min(CHUNK, rows_at(first.rows).count - start)
    lanes = padded(count)
    sums = scratch
    spare = scratch + head.outputs * PITCH
    chunk = spare
    fetched = 0
    for index in range(job.n_members):
        member = member_at(job.members + index * MEMBER_BYTES)
        rows = rows_at(member.rows)
        if member.rows != fetched:
            chunk = fetch(rows, start, count, spare)
            fetched = member.rows
        work = spare + chunk_units(rows) * PITCH
        values = walk.answer(shape_at(member.shape), floats(member.weights), chunk, lanes, work)
        walk.link(head, values, lanes)
        for row in range(0, lanes, TILE):
            for at in range(row, head.outputs * PITCH, PITCH):
                store(sums, at, load(values, at) + load(sums, at) if index else load(values, at))
    walk.combine(head, sums, job.n_members, doubles(job.target_scale), count, doubles(job.out) + start * head.outputs)

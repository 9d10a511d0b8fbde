"""Tasks that hand results back as ordinary rows: scaled inputs, and a committee's predictions."""

from fastswarm.kernels.batches import chunk_units, fetch, padded
from fastswarm.kernels.blocks import passes
from fastswarm.kernels.blocks.losses import softmax
from fastswarm.kernels.machine.host import CHUNK, PITCH, TILE
from fastswarm.kernels.machine.jit import task
from fastswarm.kernels.machine.pointers import Floats, Record, doubles, floats
from fastswarm.kernels.machine.vector import load, store
from fastswarm.kernels.records import NETWORK, network_at, record, rows_at

# `target_scale` is float64 [centre, spread][output]. `out` has `width` values per row.
PASS = record("rows members n_members target_scale out width")

_NETWORK_BYTES = NETWORK.itemsize


@task(PASS)
def scale(job: Record, part: int, scratch: Floats) -> None:
    """Write one chunk's inputs and targets to the float32 rows of `out`."""
    source = rows_at(job.rows)
    start = part * CHUNK
    count = min(CHUNK, source.count - start)
    chunk = fetch(source, start, count, scratch)
    out = floats(job.out) + start * job.width
    for unit in range(job.width):
        values = chunk + (unit + (unit >= source.inputs)) * PITCH
        for row in range(count):
            out[row * job.width + unit] = values[row]


@task(PASS)
def predict(job: Record, part: int, scratch: Floats) -> None:
    """Write one chunk's mean output, or mean class probabilities, to the float64 rows of `out`."""
    source = rows_at(job.rows)
    start = part * CHUNK
    width = job.width
    count = min(CHUNK, source.count - start)
    sums = scratch
    spare = scratch + width * PITCH
    rows = padded(count)
    chunk = fetch(source, start, count, spare)
    for member in range(job.n_members):
        net = network_at(job.members + member * _NETWORK_BYTES)
        values = passes.forward(net, chunk, rows, spare + chunk_units(source) * PITCH, passes.NO_DROPOUT)
        for row in range(0, rows, TILE):
            if net.classifies:
                softmax(values, width, row)
            for at in range(row, width * PITCH, PITCH):
                store(sums, at, load(values, at) + load(sums, at) if member else load(values, at))
    out = doubles(job.out) + start * width
    centres = doubles(job.target_scale)
    if network_at(job.members).classifies:
        for row in range(count):
            mass = 0.0
            for unit in range(width):
                mass += sums[unit * PITCH + row]
            for unit in range(width):
                out[row * width + unit] = sums[unit * PITCH + row] * (1 / mass)
    else:
        for unit in range(width):
            centre = centres[unit]
            spread = centres[width + unit] / job.n_members
            for row in range(count):
                out[row * width + unit] = centre + spread * sums[unit * PITCH + row]

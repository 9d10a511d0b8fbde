"""Tasks that run a network forward over prepared rows."""

from fastswarm.kernels.batches import MAX_PARTS, chunk_units, fetch, padded, part_rows
from fastswarm.kernels.blocks import passes
from fastswarm.kernels.blocks.losses import MEASURES, measure
from fastswarm.kernels.machine.host import CHUNK, PITCH, TILE
from fastswarm.kernels.machine.jit import task
from fastswarm.kernels.machine.pointers import Floats, Record, doubles, int64s
from fastswarm.kernels.machine.vector import load, total
from fastswarm.kernels.records import NETWORK, rows_at


@task(NETWORK)
def score(net: Record, part: int, scratch: Floats) -> None:
    """Write one part's sums to `net.out`, float64 [part][MEASURES]."""
    rows = rows_at(net.rows)
    outputs = int64s(net.sizes)[net.layers]
    sums = scratch
    spare = scratch + MEASURES * TILE
    size = part_rows(rows.count, MAX_PARTS)
    passes.fill(sums, MEASURES * TILE, 0.0)
    for start in range(part * size, min(rows.count, (part + 1) * size), CHUNK):
        count = min(CHUNK, rows.count - start)
        chunk = fetch(rows, start, count, spare)
        count = padded(count)
        values = passes.forward(net, chunk, count, spare + chunk_units(rows) * PITCH, passes.NO_DROPOUT)
        passes.add_loss(net, chunk, count, values, sums)
        targets = chunk + (rows.inputs + 1) * PITCH
        measure(values, outputs, targets, targets + rows.targets * PITCH, count, sums)
    for index in range(MEASURES):
        doubles(net.out)[part * MEASURES + index] = total(load(sums, index * TILE))

"""Gradient-descent tasks.

A step's gradient is the sum of its parts, in order. `train` does all of a network's parts on one core;
`part_gradient` and `apply_parts` do the same arithmetic with the parts on different cores.
A gradient buffer is `length` sums and one vector of loss.
"""

from fastswarm.kernels import passes
from fastswarm.kernels.batches import MAX_PARTS, chunk_units, fetch, gather, padded, part_rows, shuffle
from fastswarm.kernels.host import CHUNK, PITCH, TILE
from fastswarm.kernels.jit import block, task
from fastswarm.kernels.pointers import Floats, Record, doubles, floats
from fastswarm.kernels.records import NETWORK, rows_at
from fastswarm.kernels.updates import update
from fastswarm.kernels.vector import load, store, total


@block
def _batch_rows(net: Record) -> int:
    return net.batch if net.batch else rows_at(net.rows).count


@block
def _steps_per_epoch(net: Record) -> int:
    return -(-rows_at(net.rows).count // _batch_rows(net))


@block
def _part_count(net: Record) -> int:
    return -(-_batch_rows(net) // part_rows(_batch_rows(net), MAX_PARTS))


@block
def _add_gradient(net: Record, first_row: int, stop_row: int, scratch: Floats, sums: Floats) -> None:
    """Add these rows of the current batch to `sums`, each sum once per chunk."""
    rows = rows_at(net.rows)
    work, position, jump = scratch + chunk_units(rows) * PITCH, 0, 0
    if net.batch:
        epoch, index = divmod(net.step, _steps_per_epoch(net))
        position, jump = shuffle(net.seed, epoch, rows.count)
        position += index * net.batch * jump
    for start in range(first_row, stop_row, CHUNK):
        count, chunk = min(CHUNK, stop_row - start), scratch
        if net.batch:
            gather(rows, (position + start * jump) % rows.count, jump, count, chunk)
        else:
            chunk = fetch(rows, start, count, scratch)
        lanes = padded(count)
        values = passes.forward(net, chunk, lanes, work)
        passes.add_loss(net, chunk, lanes, values, sums + net.length)
        passes.backward(net, lanes, values)
        passes.add_gradient(net, chunk, count, work, sums)


@block
def _add_part(net: Record, sums: Floats, part: Floats) -> None:
    for at in range(0, net.length + TILE, TILE):
        store(sums, at, load(sums, at) + load(part, at))


@block
def _step(net: Record, sums: Floats) -> None:
    batch = _batch_rows(net)
    if net.curve:
        steps = _steps_per_epoch(net)
        doubles(net.curve)[(net.step - net.cycle_start) // steps] += total(load(sums, net.length)) / (batch * steps)
    update(net, sums, batch, rows_at(net.rows).count)
    net.step += 1


@task(NETWORK)
def train(net: Record, part: int, scratch: Floats) -> None:
    """Take steps until `net.stop`."""
    size, batch = net.length + TILE, _batch_rows(net)
    span = part_rows(batch, MAX_PARTS)
    span = batch if span == CHUNK else span  # parts of one chunk can add straight to the total, with the same bits
    while net.step < net.stop:
        for start in range(0, batch, span):
            sums = scratch + (size if start else 0)
            passes.fill(sums, size, 0.0)
            _add_gradient(net, start, min(batch, start + span), scratch + 2 * size, sums)
            if start:
                _add_part(net, scratch, sums)
        _step(net, scratch)


@task(NETWORK)
def part_gradient(net: Record, part: int, scratch: Floats) -> None:
    """Write gradient buffer number `part` of `net.out`."""
    if net.step < net.stop and part < _part_count(net):
        size, batch = net.length + TILE, _batch_rows(net)
        span, sums = part_rows(batch, MAX_PARTS), floats(net.out) + part * size
        passes.fill(sums, size, 0.0)
        _add_gradient(net, part * span, min(batch, (part + 1) * span), scratch, sums)


@task(NETWORK)
def apply_parts(net: Record, part: int, scratch: Floats) -> None:
    """Take one step from the buffers that `part_gradient` wrote."""
    if net.step < net.stop:
        sums = floats(net.out)
        for index in range(1, _part_count(net)):
            _add_part(net, sums, sums + index * (net.length + TILE))
        _step(net, sums)

"""Gradient-descent tasks.

A step's gradient is the sum of its parts, in order. `train` does all of a network's parts on one core;
`train_together` does the same arithmetic on as many cores as join in. Both take steps `net.step` to `net.stop`.
A gradient buffer is `length` sums and one vector of loss.
"""

import numpy as np

from fastswarm.kernels.batches import MAX_PARTS, chunk_units, gather, packed_chunk, padded, part_rows
from fastswarm.kernels.blocks import passes
from fastswarm.kernels.blocks.noise import add_noise, shuffle, subkey
from fastswarm.kernels.blocks.updates import update
from fastswarm.kernels.machine.atomics import increment, increment_from, read, wait_until
from fastswarm.kernels.machine.host import CHUNK, PITCH, TILE
from fastswarm.kernels.machine.jit import block, task
from fastswarm.kernels.machine.pointers import Floats, Record, doubles, floats, int64s
from fastswarm.kernels.machine.vector import load, store, total
from fastswarm.kernels.records import NETWORK, rows_at

TAKEN = 0
DONE = 16
COUNTERS = 32  # int64 places in `net.counters`, on separate cache lines
_SLICE_WEIGHTS = 2048
_FIRST = np.int64(0)  # not a literal, for which Numba would compile the blocks again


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
def _add_gradient(net: Record, step: int, first_row: int, stop_row: int, scratch: Floats, sums: Floats) -> None:
    """Add these rows of the step's batch to `sums`, each sum once per chunk."""
    rows = rows_at(net.rows)
    work = scratch + chunk_units(rows) * PITCH
    position = 0
    jump = 1
    if net.batch:
        epoch, index = divmod(step, _steps_per_epoch(net))
        position, jump = shuffle(net.seed, epoch, rows.count)
        position += index * net.batch * jump
    for start in range(first_row, stop_row, CHUNK):
        count = min(CHUNK, stop_row - start)
        chunk = scratch
        key = passes.NO_DROPOUT
        if net.dropout or net.input_noise:
            key = subkey(subkey(~net.seed, step + 1), start + 1)
        lanes = padded(count)
        if net.batch or net.input_noise or not rows.packed:
            gather(rows, (position + start * jump) % rows.count, jump, count, chunk)
        else:
            chunk = packed_chunk(rows, start)
        if net.input_noise:
            add_noise(chunk, rows.inputs, lanes, net.input_noise, key)
        values = passes.forward(net, chunk, lanes, work, key)
        passes.add_loss(net, chunk, lanes, values, sums + net.length)
        passes.backward(net, lanes, values)
        passes.add_gradient(net, chunk, count, work, sums, chunk + chunk_units(rows) * PITCH)


@block
def _add_part(sums: Floats, part: Floats, first: int, stop: int) -> None:
    for at in range(first, stop, TILE):
        store(sums, at, load(sums, at) + load(part, at))


@block
def _apply(net: Record, step: int, sums: Floats, first: int, stop: int) -> None:
    """Use up that range of a gradient buffer."""
    batch = _batch_rows(net)
    if net.curve and stop > net.length:
        steps = _steps_per_epoch(net)
        doubles(net.curve)[(step - net.cycle_start) // steps] += total(load(sums, net.length)) / (batch * steps)
    update(net, step, sums, batch, rows_at(net.rows).count, first, min(stop, net.length))


@task(NETWORK)
def train(net: Record, part: int, scratch: Floats) -> None:
    size = net.length + TILE
    batch = _batch_rows(net)
    span = part_rows(batch, MAX_PARTS)
    span = batch if span == CHUNK else span  # parts of one chunk can add straight to the total, with the same bits
    for step in range(net.step, net.stop):
        for start in range(0, batch, span):
            sums = scratch + (size if start else 0)
            passes.fill(sums, size, 0.0)
            _add_gradient(net, step, start, min(batch, start + span), scratch + 2 * size, sums)
            if start:
                _add_part(scratch, sums, _FIRST, size)
        _apply(net, step, scratch, _FIRST, size)


@task(NETWORK)
def train_together(net: Record, helper: int, scratch: Floats) -> None:
    """Take tickets up to `net.last`: in each step, one per part and then one per slice of the weights.

    A ticket is taken only once it can run, so a waiting thread holds nobody up, and one thread alone can finish.
    `net.out` has a gradient buffer for each part.
    """
    size = net.length + TILE
    batch = _batch_rows(net)
    parts = _part_count(net)
    span = part_rows(batch, MAX_PARTS)
    slices = min(parts, 1 + size // _SLICE_WEIGHTS)
    buffers = floats(net.out)
    counters = int64s(net.counters)
    end = min(net.last, (net.stop - net.step) * (parts + slices))
    while True:
        ticket = read(counters + TAKEN)
        if ticket >= end:
            return
        step = net.step + ticket // (parts + slices)
        turn = ticket % (parts + slices)
        wait_until(counters + DONE, ticket - turn % parts)
        if not increment_from(counters + TAKEN, ticket):
            continue
        if turn < parts:
            sums = buffers + turn * size
            passes.fill(sums, size, 0.0)
            _add_gradient(net, step, turn * span, min(batch, (turn + 1) * span), scratch, sums)
        else:
            first = padded((turn - parts) * size // slices)
            stop = padded((turn - parts + 1) * size // slices)
            for part in range(1, parts):
                _add_part(buffers, buffers + part * size, first, stop)
            _apply(net, step, buffers, first, stop)
        increment(counters + DONE)

"""Gradient-descent tasks.

A step's gradient is the sum of its parts, in order. `train` does all of a network's parts on one core;
`train_together` does the same arithmetic on as many cores as join in. Both take steps `job.step` to `job.stop`.
A gradient buffer is a sum for each weight, padded to whole vectors, and one vector of loss.
"""

import numpy as np

from fastswarm.kernels import walk
from fastswarm.kernels.batches import (
    MAX_PARTS,
    ceil_div,
    chunk_units,
    fill,
    gather,
    packed_chunk,
    padded,
    part_rows,
    targets_of,
)
from fastswarm.kernels.blocks.noise import add_noise, shuffle, subkey, swap_cells
from fastswarm.kernels.blocks.updates import update
from fastswarm.kernels.machine.atomics import increment, increment_from, read, wait_until
from fastswarm.kernels.machine.calls import call_task
from fastswarm.kernels.machine.host import CHUNK, PITCH, TILE
from fastswarm.kernels.machine.jit import block, task
from fastswarm.kernels.machine.pointers import Floats, Record, doubles, floats, int64s
from fastswarm.kernels.machine.vector import load, store, total
from fastswarm.kernels.records import head_at, learner_at, record, rows_at, shape_at

DESCENT = record(
    # Rows per batch (0: all), and whether the update is Adam's.
    "learner rows batch adam "
    # The cosine cycle (0 steps: a constant rate), and the float64 loss of each epoch in it.
    "step stop cycle_start cycle_steps curve "
    # A task (job, step, gradient buffer) in place of the update, and its own record. That begins with an int64,
    # which is set when it needs no more steps.
    "rule memory "
    # For threads that train together: their counters, a gradient buffer for each part, and the ticket to stop at.
    "counters buffers last_ticket",
    "momentum variance_decay",
)

# int64 places in `job.counters`, on separate cache lines
TAKEN = 0
DONE = 16
COUNTERS = 32

_SLICE_WEIGHTS = 2048
_FIRST = np.int64(0)  # not a literal, for which Numba would compile the blocks again


@block
def batch_rows(job: Record) -> int:
    return job.batch if job.batch else rows_at(job.rows).count


@block
def _steps_per_epoch(job: Record) -> int:
    return ceil_div(rows_at(job.rows).count, batch_rows(job))


@block
def _weight_floats(job: Record) -> int:
    return shape_at(learner_at(job.learner).shape).length


@block
def _is_finished(job: Record) -> bool:
    return job.rule != 0 and int64s(job.memory)[0] != 0


@block
def _add_gradient(job: Record, step: int, first_row: int, stop_row: int, scratch: Floats, sums: Floats) -> None:
    """Add these rows of the step's batch to `sums`, each sum once per chunk."""
    rows = rows_at(job.rows)
    learner = learner_at(job.learner)
    shape = shape_at(learner.shape)
    head = head_at(shape.head)
    weights = floats(learner.weights)
    work = scratch + chunk_units(rows) * PITCH
    position = 0
    jump = 1
    if job.batch:
        epoch, index = divmod(step, _steps_per_epoch(job))
        position, jump = shuffle(learner.seed, epoch, rows.count)
        position += index * job.batch * jump
    for start in range(first_row, stop_row, CHUNK):
        count = min(CHUNK, stop_row - start)
        lanes = padded(count)
        key = subkey(subkey(~learner.seed, step + 1), start + 1)
        chunk = scratch
        if job.batch or learner.input_noise or learner.swap_noise or not rows.packed:
            gather(rows, (position + start * jump) % rows.count, jump, count, chunk)
        else:
            chunk = packed_chunk(rows, start)
        if learner.swap_noise:
            swap_cells(chunk, rows.specs, rows.inputs, lanes, learner.swap_noise, ~key)
        if learner.input_noise:
            add_noise(chunk, rows.inputs, lanes, learner.input_noise, key)
        values = walk.forward(shape, weights, chunk, lanes, work, walk.WITH_SLOPES, learner.dropout, key)
        walk.add_loss(head, values, targets_of(rows, chunk), work + head.deltas, lanes, sums + shape.length)
        walk.backward(shape, weights, lanes, work)
        walk.add_gradient(shape, weights, chunk, count, work, sums, chunk + chunk_units(rows) * PITCH)


@block
def _add_part(sums: Floats, part: Floats, first: int, stop: int) -> None:
    for at in range(first, stop, TILE):
        store(sums, at, load(sums, at) + load(part, at))


@block
def note_loss(job: Record, step: int, sums: Floats) -> None:
    """Add the step's share to its epoch's mean loss."""
    if job.curve:
        steps = _steps_per_epoch(job)
        loss = total(load(sums, _weight_floats(job)))
        doubles(job.curve)[(step - job.cycle_start) // steps] += loss / (batch_rows(job) * steps)


@block
def _apply(job: Record, step: int, sums: Floats, first: int, stop: int) -> None:
    """Use up that range of a gradient buffer."""
    if job.rule:
        call_task(job.rule, job, step, sums)
        return
    length = _weight_floats(job)
    if stop > length:
        note_loss(job, step, sums)
    update(job, step, sums, batch_rows(job), rows_at(job.rows).count, first, min(stop, length))


@task(DESCENT)
def train(job: Record, part: int, scratch: Floats) -> None:
    size = _weight_floats(job) + TILE
    batch = batch_rows(job)
    span = part_rows(batch, MAX_PARTS)
    if span == CHUNK:  # parts of one chunk can add straight to the total, with the same bits
        span = batch
    for step in range(job.step, job.stop):
        if _is_finished(job):
            return
        for start in range(0, batch, span):
            sums = scratch + (size if start else 0)
            fill(sums, size, 0.0)
            _add_gradient(job, step, start, min(batch, start + span), scratch + 2 * size, sums)
            if start:
                _add_part(scratch, sums, _FIRST, size)
        _apply(job, step, scratch, _FIRST, size)


@task(DESCENT)
def train_together(job: Record, helper: int, scratch: Floats) -> None:
    """Take tickets up to `job.last_ticket`: in each step, one per part and then one per slice of the weights.

    A ticket is taken only once it can run, so a waiting thread holds nobody up, and one thread alone can finish.
    """
    size = _weight_floats(job) + TILE
    batch = batch_rows(job)
    span = part_rows(batch, MAX_PARTS)
    parts = ceil_div(batch, span)
    slices = 1 if job.rule else min(parts, 1 + size // _SLICE_WEIGHTS)
    buffers = floats(job.buffers)
    counters = int64s(job.counters)
    end = min(job.last_ticket, (job.stop - job.step) * (parts + slices))
    while True:
        ticket = read(counters + TAKEN)
        if ticket >= end:
            return
        step = job.step + ticket // (parts + slices)
        turn = ticket % (parts + slices)
        wait_until(counters + DONE, ticket - turn % parts)
        if not increment_from(counters + TAKEN, ticket):
            continue
        if turn < parts:
            sums = buffers + turn * size
            fill(sums, size, 0.0)
            if not _is_finished(job):
                _add_gradient(job, step, turn * span, min(batch, (turn + 1) * span), scratch, sums)
        else:
            first = padded((turn - parts) * size // slices)
            stop = padded((turn - parts + 1) * size // slices)
            for part in range(1, parts):
                _add_part(buffers, buffers + part * size, first, stop)
            _apply(job, step, buffers, first, stop)
        increment(counters + DONE)

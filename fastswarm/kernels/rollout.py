"""Recursive forecasts: each step's prediction becomes a lag of the next."""

from fastswarm.kernels import walk
from fastswarm.kernels.batches import chunk_units, fill, padded, read_column, shape_input
from fastswarm.kernels.machine.host import CHUNK, PITCH
from fastswarm.kernels.machine.jit import block, task
from fastswarm.kernels.machine.pointers import (
    Doubles,
    Floats,
    Record,
    chunk_of_doubles,
    doubles,
    floats,
    int32s,
    int64s,
)
from fastswarm.kernels.records import INPUT_BYTES, MEMBER_BYTES, input_at, member_at, record, rows_at, shape_at

# All `members` share their rows, where input u is column u and is readable `horizon` rows past the last origin.
# `lags` is int64 per input: its lag of the target, or 0. A step is linear . [inputs, 1] + spread * mean network
# output. `out` is [origin][step].
ROLLOUT = record("members n_members lags linear horizon out", "spread")


@block
def _read_step(job: Record, start: int, count: int, step: int, chunk: Floats, forecast: Doubles) -> None:
    """Write one step's scaled inputs to `chunk`, and its linear part to `forecast`."""
    rows = rows_at(member_at(job.members).rows)
    linear = doubles(job.linear)
    paths = doubles(job.out) + start * job.horizon
    lanes = padded(count)
    places = int64s(chunk_of_doubles())
    raw = chunk_of_doubles()
    for lane in range(lanes):
        places[lane] = int32s(rows.order)[start + min(lane, count - 1)] + step
        forecast[lane] = linear[rows.inputs]
    for unit in range(rows.inputs):
        lag = int64s(job.lags)[unit]
        if 0 < lag <= step:
            for lane in range(lanes):
                raw[lane] = paths[min(lane, count - 1) * job.horizon + step - lag]
        else:
            read_column(int64s(rows.columns) + 3 * unit, places, lanes, raw)
        for lane in range(lanes):
            forecast[lane] += linear[unit] * raw[lane]
        shape_input(input_at(rows.specs + unit * INPUT_BYTES), raw, lanes, chunk + unit * PITCH)


@task(ROLLOUT)
def roll(job: Record, part: int, scratch: Floats) -> None:
    rows = rows_at(member_at(job.members).rows)
    start = part * CHUNK
    count = min(CHUNK, rows.count - start)
    lanes = padded(count)
    paths = doubles(job.out) + start * job.horizon
    work = scratch + chunk_units(rows) * PITCH
    forecast = chunk_of_doubles()
    fill(scratch + rows.inputs * PITCH, lanes, 1.0)
    for step in range(job.horizon):
        _read_step(job, start, count, step, scratch, forecast)
        for index in range(job.n_members):
            member = member_at(job.members + index * MEMBER_BYTES)
            shape = shape_at(member.shape)
            output = walk.forward(shape, floats(member.weights), scratch, lanes, work, 0.0, walk.NO_KEY)
            for lane in range(count):
                forecast[lane] += job.spread / job.n_members * output[lane]
        for lane in range(count):
            paths[lane * job.horizon + step] = forecast[lane]

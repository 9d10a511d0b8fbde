"""Recursive forecasts: each step's prediction becomes a lag of the next."""

from fastswarm.kernels.batches import chunk_units, padded, read_column, shape_input
from fastswarm.kernels.blocks import passes
from fastswarm.kernels.machine.host import CHUNK, PITCH
from fastswarm.kernels.machine.jit import task
from fastswarm.kernels.machine.pointers import Floats, Record, chunk_of_doubles, doubles, int32s, int64s
from fastswarm.kernels.records import INPUT, NETWORK, input_at, network_at, record, rows_at

# Input u is column u, which must be readable `horizon` rows past the last origin. `lags` is int64 per input: its
# lag of the target, or 0. A step is linear . [inputs, 1] + spread * mean network output. `out` is [origin][step].
ROLLOUT = record("rows members n_members lags linear horizon out", "spread")

_INPUT_BYTES = INPUT.itemsize
_NETWORK_BYTES = NETWORK.itemsize


@task(ROLLOUT)
def roll(job: Record, part: int, scratch: Floats) -> None:
    rows = rows_at(job.rows)
    start = part * CHUNK
    horizon = job.horizon
    linear = doubles(job.linear)
    count = min(CHUNK, rows.count - start)
    lanes = padded(count)
    paths = doubles(job.out) + start * horizon
    places = int64s(chunk_of_doubles())
    raw = chunk_of_doubles()
    forecast = chunk_of_doubles()
    passes.fill(scratch + rows.inputs * PITCH, lanes, 1.0)
    for step in range(horizon):
        for lane in range(lanes):
            places[lane] = int32s(rows.order)[start + min(lane, count - 1)] + step
            forecast[lane] = linear[rows.inputs]
        for unit in range(rows.inputs):
            lag = int64s(job.lags)[unit]
            if 0 < lag <= step:
                for lane in range(lanes):
                    raw[lane] = paths[min(lane, count - 1) * horizon + step - lag]
            else:
                read_column(int64s(rows.columns) + 3 * unit, places, lanes, raw)
            for lane in range(lanes):
                forecast[lane] += linear[unit] * raw[lane]
            shape_input(input_at(rows.specs + unit * _INPUT_BYTES), raw, lanes, scratch + unit * PITCH)
        for member in range(job.n_members):
            net = network_at(job.members + member * _NETWORK_BYTES)
            output = passes.forward(net, scratch, lanes, scratch + chunk_units(rows) * PITCH, passes.NO_DROPOUT)
            for lane in range(count):
                forecast[lane] += job.spread / job.n_members * output[lane]
        for lane in range(count):
            paths[lane * horizon + step] = forecast[lane]

"""Classes: a softmax over one output for each, and the cross-entropy. The target is the class's index."""

from fastswarm.kernels.blocks.elementary import exp, log
from fastswarm.kernels.blocks.measures import LOSS, add_measure
from fastswarm.kernels.machine.host import PITCH, TILE
from fastswarm.kernels.machine.jit import block
from fastswarm.kernels.machine.pointers import Doubles, Floats, Record
from fastswarm.kernels.machine.vector import Vector, at_least, is_equal, load, splat, store


@block
def _softmax(values: Floats, outputs: int, row: int) -> Vector:
    """Turn one tile of logits into probabilities in place; return their log-sum-exp."""
    peak = load(values, row)
    for at in range(row + PITCH, outputs * PITCH, PITCH):
        peak = at_least(load(values, at), peak)
    mass = splat(0.0)
    for at in range(row, outputs * PITCH, PITCH):
        value = exp(load(values, at) - peak)
        store(values, at, value)
        mass += value
    share = 1.0 / mass
    for at in range(row, outputs * PITCH, PITCH):
        store(values, at, load(values, at) * share)
    return peak + log(mass)


@block
def add_loss(head: Record, values: Floats, targets: Floats, deltas: Floats, rows: int, sums: Floats) -> None:
    outputs = head.outputs
    loss = splat(0.0)
    for row in range(0, rows, TILE):
        label = load(targets, row)
        weight = load(targets, PITCH + row)
        true_logit = splat(0.0)
        for unit in range(outputs):
            true_logit += is_equal(label, unit) * load(values, unit * PITCH + row)
        loss += weight * (_softmax(values, outputs, row) - true_logit)
        for unit in range(outputs):
            residual = load(values, unit * PITCH + row) - is_equal(label, unit)
            store(values, unit * PITCH + row, residual)
            store(deltas, unit * PITCH + row, weight * residual)
    add_measure(sums, LOSS, loss)


@block
def wanted(head: Record, targets: Floats, unit: int, row: int) -> Vector:
    return is_equal(load(targets, row), unit)


@block
def link(head: Record, values: Floats, rows: int) -> None:
    for row in range(0, rows, TILE):
        _softmax(values, head.outputs, row)


@block
def combine(head: Record, sums: Floats, members: int, target_scale: Doubles, count: int, out: Doubles) -> None:
    """Dividing by the row's own mass makes it sum to one in float64."""
    outputs = head.outputs
    for row in range(count):
        mass = 0.0
        for unit in range(outputs):
            mass += sums[unit * PITCH + row]
        for unit in range(outputs):
            out[row * outputs + unit] = sums[unit * PITCH + row] * (1 / mass)

"""Output losses on one chunk.

`targets` is a chunk's target units followed by its row weights; a class target is its index.
Weighted sums are added, lane by lane, to the vectors of `sums`.
"""

from fastswarm.kernels.blocks.elementary import exp, log
from fastswarm.kernels.machine.host import PITCH, TILE
from fastswarm.kernels.machine.jit import block
from fastswarm.kernels.machine.pointers import Floats
from fastswarm.kernels.machine.vector import Vector, absolute, at_least, is_equal, is_greater, load, splat, store

# The loss is half the squared error summed over outputs, or the cross-entropy.
LOSS, SQUARED, ABSOLUTE, ERRORS, WEIGHT = range(5)
MEASURES = 5


@block
def _add(sums: Floats, measure: int, value: Vector) -> None:
    store(sums, measure * TILE, load(sums, measure * TILE) + value)


@block
def softmax(values: Floats, outputs: int, row: int) -> Vector:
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
def squared_error(values: Floats, outputs: int, targets: Floats, deltas: Floats, rows: int, sums: Floats) -> None:
    """Write the output deltas, and leave the residuals in `values`."""
    loss = splat(0.0)
    for row in range(0, rows, TILE):
        weight = load(targets, outputs * PITCH + row)
        for at in range(row, outputs * PITCH, PITCH):
            residual = load(values, at) - load(targets, at)
            store(values, at, residual)
            store(deltas, at, weight * residual)
            loss += weight * residual * residual
    _add(sums, LOSS, 0.5 * loss)


@block
def cross_entropy(values: Floats, outputs: int, targets: Floats, deltas: Floats, rows: int, sums: Floats) -> None:
    """Write the output deltas, and leave probability minus one-hot in `values`."""
    loss = splat(0.0)
    for row in range(0, rows, TILE):
        label = load(targets, row)
        weight = load(targets, PITCH + row)
        true_logit = splat(0.0)
        for unit in range(outputs):
            true_logit += is_equal(label, unit) * load(values, unit * PITCH + row)
        loss += weight * (softmax(values, outputs, row) - true_logit)
        for unit in range(outputs):
            residual = load(values, unit * PITCH + row) - is_equal(label, unit)
            store(values, unit * PITCH + row, residual)
            store(deltas, unit * PITCH + row, weight * residual)
    _add(sums, LOSS, loss)


@block
def measure(residuals: Floats, outputs: int, labels: Floats, weights: Floats, rows: int, sums: Floats) -> None:
    """Add the other measures from what a loss left behind. ERRORS has meaning for classes only."""
    for row in range(0, rows, TILE):
        label = load(labels, row)
        weight = load(weights, row)
        squares = sizes = winner = splat(0.0)
        peak = splat(-1.0)
        for unit in range(outputs):
            residual = load(residuals, unit * PITCH + row)
            squares += residual * residual
            sizes += absolute(residual)
            probability = residual + is_equal(label, unit)
            winner += is_greater(probability, peak) * (unit - winner)
            peak = at_least(probability, peak)
        _add(sums, SQUARED, weight * squares)
        _add(sums, ABSOLUTE, weight * sizes)
        _add(sums, ERRORS, weight - weight * is_equal(winner, label))
        _add(sums, WEIGHT, weight)

"""What is summed over rows to score a network. Weighted sums are added, lane by lane, to the vectors of `sums`."""

from fastswarm.kernels.machine.host import PITCH, TILE
from fastswarm.kernels.machine.jit import block
from fastswarm.kernels.machine.pointers import Floats
from fastswarm.kernels.machine.vector import Vector, absolute, at_least, is_equal, is_greater, load, splat, store

LOSS, SQUARED, ABSOLUTE, ERRORS, WEIGHT = range(5)
MEASURES = 5


@block
def add_measure(sums: Floats, measure: int, value: Vector) -> None:
    store(sums, measure * TILE, load(sums, measure * TILE) + value)


@block
def measure(residuals: Floats, outputs: int, labels: Floats, weights: Floats, rows: int, sums: Floats) -> None:
    """Add the other measures from what a loss left behind. ERRORS has meaning for classes only."""
    for row in range(0, rows, TILE):
        label = load(labels, row)
        weight = load(weights, row)
        squares = splat(0.0)
        sizes = splat(0.0)
        winner = splat(0.0)
        peak = splat(-1.0)
        for unit in range(outputs):
            residual = load(residuals, unit * PITCH + row)
            squares += residual * residual
            sizes += absolute(residual)
            probability = residual + is_equal(label, unit)
            winner += is_greater(probability, peak) * (unit - winner)
            peak = at_least(probability, peak)
        add_measure(sums, SQUARED, weight * squares)
        add_measure(sums, ABSOLUTE, weight * sizes)
        add_measure(sums, ERRORS, weight - weight * is_equal(winner, label))
        add_measure(sums, WEIGHT, weight)

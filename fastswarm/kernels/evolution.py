"""The moves of differential evolution and L-SHADE. Random draws come in as arrays."""

import math

from numpy import ndarray

from fastswarm.kernels.machine.jit import block, kernel
from fastswarm.kernels.swarm import POINT, POINTS, WHO

_SPREAD = 0.1  # of F and CR about their means


@block
def _other_than(draw: float, count: int, first: int, second: int) -> int:
    """An index below `count` that is neither of two different ones."""
    index = int(draw * (count - 2))
    index += index >= min(first, second)
    return index + (index >= max(first, second))


@kernel(f"void({POINTS}, float64, float64, {POINTS}, {POINTS})")
def rand_trials(x: ndarray, f: float, cr: float, draws: ndarray, trials: ndarray) -> None:
    """rand/1/bin. `trials` comes as uniform draws."""
    size, dimensions = x.shape
    for i in range(size):
        # The partners are counted on from i, among the others.
        first = int(draws[i, 0] * (size - 1))
        second = (first + 1 + int(draws[i, 1] * (size - 2))) % (size - 1)
        third = _other_than(draws[i, 2], size - 1, first, second)
        base = x[(i + 1 + first) % size]
        plus = x[(i + 1 + second) % size]
        minus = x[(i + 1 + third) % size]
        always = int(draws[i, 3] * dimensions)
        for j in range(dimensions):
            trials[i, j] = base[j] + f * (plus[j] - minus[j]) if trials[i, j] < cr or j == always else x[i, j]


@kernel(f"void({POINTS}, {POINTS}, {WHO}, {POINTS}, {POINT}, {POINT}, {POINTS}, {POINT}, {POINTS}, {POINTS})")
def shade_trials(
    x: ndarray,
    archive: ndarray,
    elite: ndarray,
    memory: ndarray,
    low: ndarray,
    high: ndarray,
    draws: ndarray,
    normals: ndarray,
    rates: ndarray,
    trials: ndarray,
) -> None:
    """current-to-pbest/1/bin. `trials` comes as uniform draws, and `rates` gets each one's F and CR."""
    size, dimensions = x.shape
    for i in range(size):
        slot = int(draws[i, 0] * len(memory))
        lowest = math.atan(-memory[slot, 0] / _SPREAD)  # a Cauchy draw, given that it is positive
        f = min(1.0, memory[slot, 0] + _SPREAD * math.tan(math.pi / 2 - draws[i, 1] * (math.pi / 2 - lowest)))
        cr = min(1.0, max(0.0, memory[slot, 1] + _SPREAD * normals[i]))
        rates[i, 0] = f
        rates[i, 1] = cr
        leader = x[elite[int(draws[i, 2] * len(elite))]]
        r1 = (i + 1 + int(draws[i, 3] * (size - 1))) % size
        r2 = _other_than(draws[i, 4], size + len(archive), i, r1)
        second = x[r2] if r2 < size else archive[r2 - size]
        always = int(draws[i, 5] * dimensions)
        for j in range(dimensions):
            mutant = x[i, j] + f * (leader[j] - x[i, j] + x[r1, j] - second[j])
            inside = min(max(mutant, low[j]), high[j])
            mutant = mutant if inside == mutant else (inside + x[i, j]) / 2
            trials[i, j] = mutant if trials[i, j] < cr or j == always else x[i, j]


@kernel(f"boolean({POINTS}, {POINT}, {POINT}, {POINT})")
def learn_rates(rates: ndarray, before: ndarray, after: ndarray, means: ndarray) -> bool:
    """The Lehmer means of the rates that succeeded, weighted by their gains. False if none did."""
    largest = 0.0
    for i in range(len(rates)):
        if after[i] < before[i] < math.inf:
            largest = max(largest, before[i] - after[i])
    if not 0 < largest < math.inf:
        return False
    for rate in range(2):
        squares = 0.0
        total = 0.0
        for i in range(len(rates)):
            if after[i] < before[i] < math.inf:
                weight = (before[i] - after[i]) / largest
                squares += weight * rates[i, rate] ** 2
                total += weight * rates[i, rate]
        means[rate] = squares / total if total > 0 else 0.0
    return True

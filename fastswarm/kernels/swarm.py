"""The optimisers' moves, and a search's bookkeeping.

Positions are float64 [individual][coordinate]. Random draws come in as arrays, so tests can inject them.
"""

import math

import numpy as np
from numpy import ndarray

from fastswarm.kernels.machine.jit import kernel

POINT = "float64[::1]"
POINTS = "float64[:, ::1]"
WHO = "intp[::1]"
_TINY = 1e-50


@kernel(f"void({POINTS}, {POINTS}, {POINTS}, {POINT}, float32[:, :, ::1], UniTuple(float64, 3), {POINTS})")
def move_particles(
    x: ndarray, v: ndarray, personal: ndarray, best: ndarray, r: ndarray, pulls: tuple[float, ...], limits: ndarray
) -> None:
    """`limits` is [low, high, top speed]. A coordinate that hits a bound loses its velocity, or it would stay there."""
    w, c1, c2 = pulls
    for i in range(x.shape[0]):
        for j in range(x.shape[1]):
            speed = w * v[i, j] + c1 * r[0, i, j] * (personal[i, j] - x[i, j]) + c2 * r[1, i, j] * (best[j] - x[i, j])
            speed = min(max(speed, -limits[2, j]), limits[2, j])
            free = x[i, j] + speed
            x[i, j] = min(max(free, limits[0, j]), limits[1, j])
            v[i, j] = speed if x[i, j] == free else 0.0


@kernel(f"void({POINTS}, {WHO}, boolean, {POINT}, {POINT}, intp, {POINTS})")
def move_producers(
    p: ndarray, who: ndarray, safe: bool, a: ndarray, q: ndarray, generations: int, out: ndarray
) -> None:
    """`who` lists the best birds from rank 1."""
    for k in range(len(who)):
        factor, shift = (math.exp(-(k + 1) / (a[k] * generations)), 0.0) if safe else (1.0, q[k])
        for j in range(p.shape[1]):
            out[k, j] = p[who[k], j] * factor + shift


@kernel(f"void({POINTS}, {WHO}, {POINT}, {POINT}, {POINTS}, {POINT}, {POINTS})")
def move_scroungers(
    p: ndarray, who: ndarray, producer: ndarray, worst: ndarray, coins: ndarray, q: ndarray, out: ndarray
) -> None:
    """`who` lists the remaining birds by rank. A coin below a half is A = -1; only ranks up to N/2 use coins."""
    birds, dimensions = p.shape
    for k in range(len(who)):
        rank = birds - len(who) + k + 1
        if 2 * rank > birds:
            for j in range(dimensions):
                out[k, j] = q[k] * math.exp((worst[j] - p[who[k], j]) / (rank * rank))
        else:
            shift = 0.0
            for j in range(dimensions):
                shift += math.copysign(p[who[k], j] - producer[j], coins[k, j] - 0.5)
            for j in range(dimensions):
                out[k, j] = producer[j] + shift / dimensions


@kernel(f"void({POINTS}, {POINT}, {WHO}, {POINTS}, float64, {POINTS})")
def move_scouts(p: ndarray, fitness: ndarray, who: ndarray, b: ndarray, k_draw: float, out: ndarray) -> None:
    best = worst = 0
    for bird in range(len(fitness)):
        best = bird if fitness[bird] < fitness[best] else best
        worst = bird if fitness[bird] > fitness[worst] else worst
    gap = 0.0 if fitness[best] == fitness[worst] else fitness[best] - fitness[worst]  # both may be infinite
    for k in range(len(who)):
        for j in range(p.shape[1]):
            if who[k] == best:
                out[k, j] = p[best, j] + k_draw * abs(p[best, j] - p[worst, j]) / (gap + _TINY)
            else:
                out[k, j] = p[best, j] + b[k, j] * abs(p[who[k], j] - p[best, j])


@kernel(f"void({POINTS}, {POINT}, {POINT})")
def clip(points: ndarray, low: ndarray, high: ndarray) -> None:
    for i in range(points.shape[0]):
        for j in range(points.shape[1]):
            value = points[i, j] if points[i, j] > low[j] else low[j]  # NaN goes to `low` too
            points[i, j] = min(value, high[j])


@kernel(f"intp({POINT})")
def rank_failures_last(fitness: ndarray) -> int:
    """Turn NaN into infinity, and return the index of the best."""
    best = 0
    for i in range(len(fitness)):
        if math.isnan(fitness[i]):
            fitness[i] = np.inf
        if fitness[i] < fitness[best]:
            best = i
    return best


@kernel(f"void({POINTS}, {POINT}, {WHO}, {POINTS}, {POINT})")
def keep_better(positions: ndarray, fitness: ndarray, who: ndarray, moves: ndarray, scores: ndarray) -> None:
    if len(who) != len(moves) or moves.shape[1] != positions.shape[1]:
        raise ValueError("give one move of the right length for each individual")
    for k in range(len(who)):
        if not 0 <= who[k] < len(fitness):
            raise IndexError("no such individual")
        if scores[k] < fitness[who[k]]:
            fitness[who[k]] = scores[k]
            for j in range(positions.shape[1]):
                positions[who[k], j] = moves[k, j]


@kernel(f"UniTuple(float64, 2)({POINTS}, {POINT}, {POINT}, {POINT}, {POINT})")
def summarise(
    positions: ndarray, fitness: ndarray, span: ndarray, centre: ndarray, squares: ndarray
) -> tuple[float, float]:
    """The mean finite fitness, and the diversity: the RMS distance to the centre, per coordinate and range.

    `centre` and `squares` start as zeros.
    """
    individuals, dimensions = positions.shape
    finite = 0
    mass = 0.0
    spread = 0.0
    for i in range(individuals):
        if math.isfinite(fitness[i]):
            finite = finite + 1
            mass = mass + fitness[i]
        for j in range(dimensions):
            centre[j] += positions[i, j]
    for j in range(dimensions):
        centre[j] /= individuals
    for i in range(individuals):
        for j in range(dimensions):
            squares[j] += (positions[i, j] - centre[j]) * (positions[i, j] - centre[j])
    for j in range(dimensions):
        if span[j] > 0:
            spread += squares[j] / (span[j] * span[j])
    return mass / finite if finite else np.inf, math.sqrt(spread / (individuals * dimensions))

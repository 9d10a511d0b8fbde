"""The moves of grey wolves and whales. Random draws come in as arrays."""

import math

from numpy import ndarray

from fastswarm.kernels.machine.jit import kernel
from fastswarm.kernels.swarm import POINT, POINTS


@kernel(f"void({POINTS}, {POINT}, {POINTS}, {POINT})")
def elect_leaders(x: ndarray, fitness: ndarray, leaders: ndarray, leader_fitness: ndarray) -> None:
    """Each wolf in turn replaces the first leader that it beats, unless it ties with one. Nobody is demoted."""
    for wolf in range(len(x)):
        rank = 0
        while rank < 3 and leader_fitness[rank] < fitness[wolf]:
            rank += 1
        if rank < 3 and fitness[wolf] < leader_fitness[rank]:
            leader_fitness[rank] = fitness[wolf]
            for j in range(x.shape[1]):
                leaders[rank, j] = x[wolf, j]


@kernel(f"void({POINTS}, {POINTS}, float64, float64[:, :, :, ::1])")
def move_wolves(x: ndarray, leaders: ndarray, a: float, r: ndarray) -> None:
    """To the mean over the leaders of X_p - A D. `r` is [r1, r2][leader][wolf][coordinate]."""
    for i in range(x.shape[0]):
        for j in range(x.shape[1]):
            total = 0.0
            for p in range(3):
                distance = abs(2 * r[1, p, i, j] * leaders[p, j] - x[i, j])  # D = |C X_p - X|
                total += leaders[p, j] - a * (2 * r[0, p, i, j] - 1) * distance
            x[i, j] = total / 3


@kernel(f"void({POINTS}, {POINT}, float64, {POINTS}, {POINTS})")
def move_whales(x: ndarray, best: ndarray, elapsed: float, r: ndarray, others: ndarray) -> None:
    """In turn, so that a searching whale finds earlier ones moved. It follows one of `others` in each coordinate."""
    for i in range(x.shape[0]):
        a = 2 * (1 - elapsed) * (2 * r[0, i] - 1)
        c = 2 * r[1, i]
        if r[2, i] < 0.5:
            for j in range(x.shape[1]):
                prey = best[j] if abs(a) < 1 else x[int(others[i, j] * len(x)), j]
                x[i, j] = prey - a * abs(c * prey - x[i, j])
        else:
            turn = 1 - (2 + elapsed) * r[3, i]  # l, whose lower end falls from -1 to -2
            spiral = math.exp(turn) * math.cos(2 * math.pi * turn)
            for j in range(x.shape[1]):
                x[i, j] = abs(best[j] - x[i, j]) * spiral + best[j]

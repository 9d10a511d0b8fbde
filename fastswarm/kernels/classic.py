"""The 23 classic test functions (Yao, Liu and Lin, 1999), with the constants that swarm papers' code uses."""

import math

import numpy as np
from numpy import ndarray

from fastswarm.kernels.machine.jit import block, kernel
from fastswarm.kernels.swarm import POINT, POINTS

_KOWALIK_A = np.array([1957, 1947, 1735, 1600, 844, 627, 456, 342, 323, 235, 246]) / 1e4
_KOWALIK_B = 1 / np.array([0.25, 0.5, 1, 2, 4, 6, 8, 10, 12, 14, 16])
_HARTMANN_C = np.array([1, 1.2, 3, 3.2])
_HARTMANN_3_A = np.array([[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]])
_HARTMANN_3_P = np.array([[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381.5, 5743, 8828]]) / 1e4
_HARTMANN_6_A = np.array(
    [[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14], [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14]]
)
_HARTMANN_6_P = 1e-4 * np.array(
    [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1415, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
)
_SHEKEL_A = np.array(
    [
        [4, 1, 8, 6, 3, 2, 5, 8, 6, 7],
        [4, 1, 8, 6, 7, 9, 5, 1, 2, 3.6],
        [4, 1, 8, 6, 3, 2, 3, 8, 6, 7],
        [4, 1, 8, 6, 7, 9, 3, 1, 2, 3.6],
    ]
)  # [coordinate][well]
_SHEKEL_C = np.array([0.1, 0.2, 0.2, 0.4, 0.4, 0.6, 0.3, 0.7, 0.5, 0.5])


@block
def _unimodal(number: int, x: ndarray) -> float:
    """F1 to F7, without F7's noise."""
    total = 0.0
    running = 1.0 if number == 2 else 0.0
    for j in range(len(x)):
        if number == 1:
            total += x[j] ** 2
        elif number == 2:
            total += abs(x[j])
            running *= abs(x[j])
        elif number == 3:
            running += x[j]
            total += running**2
        elif number == 4:
            total = max(total, abs(x[j]))
        elif number == 5:
            total += 100 * (x[j] - x[j - 1] ** 2) ** 2 + (x[j - 1] - 1) ** 2 if j else 0.0
        elif number == 6:
            total += (x[j] + 0.5) ** 2
        else:
            total += (j + 1) * x[j] ** 4
    return total + running if number == 2 else total


@block
def _schwefel(x: ndarray) -> float:
    total = 0.0
    for value in x:
        total -= value * math.sin(math.sqrt(abs(value)))
    return total


@block
def _waves(x: ndarray) -> float:
    total = 0.0
    for value in x:
        total += math.cos(2 * math.pi * value)
    return total


@block
def _ackley(x: ndarray) -> float:
    return -20 * math.exp(-0.2 * math.sqrt(_unimodal(1, x) / len(x))) - math.exp(_waves(x) / len(x)) + 20 + math.e


@block
def _griewank(x: ndarray) -> float:
    product = 1.0
    for j in range(len(x)):
        product *= math.cos(x[j] / math.sqrt(j + 1))
    return _unimodal(1, x) / 4000 - product + 1


@block
def _penalty(x: ndarray, limit: float) -> float:
    total = 0.0
    for value in x:
        total += 100 * max(0.0, abs(value) - limit) ** 4
    return total


@block
def _penalised_1(x: ndarray) -> float:
    """Its y - 1 is (x + 1) / 4."""
    total = 10 * math.sin(math.pi * (x[0] + 1) / 4) ** 2 + ((x[-1] + 1) / 4) ** 2
    for j in range(len(x) - 1):
        total += ((x[j] + 1) / 4) ** 2 * (1 + 10 * math.sin(math.pi * (x[j + 1] + 1) / 4) ** 2)
    return math.pi / len(x) * total + _penalty(x, 10)


@block
def _penalised_2(x: ndarray) -> float:
    total = math.sin(3 * math.pi * x[0]) ** 2 + (x[-1] - 1) ** 2 * (1 + math.sin(2 * math.pi * x[-1]) ** 2)
    for j in range(len(x) - 1):
        total += (x[j] - 1) ** 2 * (1 + math.sin(3 * math.pi * x[j + 1]) ** 2)
    return 0.1 * total + _penalty(x, 5)


@block
def _multimodal(number: int, x: ndarray) -> float:
    """F8 to F13."""
    if number == 8:
        return _schwefel(x)
    if number == 9:
        return _unimodal(1, x) - 10 * _waves(x) + 10 * len(x)
    if number == 10:
        return _ackley(x)
    if number == 11:
        return _griewank(x)
    return _penalised_1(x) if number == 12 else _penalised_2(x)


@block
def _foxholes(x: ndarray) -> float:
    total = 1 / 500
    for hole in range(25):
        total += 1 / (hole + 1 + (x[0] + 32 - 16 * (hole % 5)) ** 6 + (x[1] + 32 - 16 * (hole // 5)) ** 6)
    return 1 / total


@block
def _kowalik(x: ndarray) -> float:
    total = 0.0
    for k in range(len(_KOWALIK_A)):
        b = _KOWALIK_B[k]
        total += (_KOWALIK_A[k] - x[0] * (b * b + b * x[1]) / (b * b + b * x[2] + x[3])) ** 2
    return total


@block
def _goldstein_price(u: float, v: float) -> float:
    first = 1 + (u + v + 1) ** 2 * (19 - 14 * u + 3 * u * u - 14 * v + 6 * u * v + 3 * v * v)
    return first * (30 + (2 * u - 3 * v) ** 2 * (18 - 32 * u + 12 * u * u + 48 * v - 36 * u * v + 27 * v * v))


@block
def _hartmann(x: ndarray, widths: ndarray, centres: ndarray) -> float:
    total = 0.0
    for well in range(4):
        distance = 0.0
        for j in range(len(x)):
            distance += widths[well, j] * (x[j] - centres[well, j]) ** 2
        total -= _HARTMANN_C[well] * math.exp(-distance)
    return total


@block
def _shekel(x: ndarray, wells: int) -> float:
    total = 0.0
    for well in range(wells):
        distance = _SHEKEL_C[well]
        for j in range(4):
            distance += (x[j] - _SHEKEL_A[j, well]) ** 2
        total -= 1 / distance
    return total


@block
def _of_fixed_size(number: int, x: ndarray) -> float:
    """F14 to F23."""
    u = x[0]
    v = x[1]
    if number == 14:
        return _foxholes(x)
    if number == 15:
        return _kowalik(x)
    if number == 16:
        return 4 * u**2 - 2.1 * u**4 + u**6 / 3 + u * v - 4 * v**2 + 4 * v**4
    if number == 17:
        valley = v - 5.1 * u**2 / (4 * math.pi**2) + 5 * u / math.pi - 6
        return valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(u) + 10
    if number == 18:
        return _goldstein_price(u, v)
    if number == 19:
        return _hartmann(x, _HARTMANN_3_A, _HARTMANN_3_P)
    if number == 20:
        return _hartmann(x, _HARTMANN_6_A, _HARTMANN_6_P)
    return _shekel(x, 5 if number == 21 else 7 if number == 22 else 10)


@kernel(f"void(intp, {POINTS}, {POINT})")
def classic_values(number: int, points: ndarray, values: ndarray) -> None:
    for i in range(len(points)):
        x = points[i]
        values[i] = (
            _unimodal(number, x)
            if number <= 7
            else _multimodal(number, x)
            if number <= 13
            else _of_fixed_size(number, x)
        )

"""Chaotic maps on (0, 1). One whose usual range is (-1, 1) is rescaled."""

import math

from numpy import ndarray

from fastswarm.kernels.machine.jit import block, kernel

_TENT, _LOGISTIC, _CIRCLE, _SINE, _SINGER, _SINUSOIDAL, _CHEBYSHEV, _ITERATIVE, _PIECEWISE, _BERNOULLI, _CUBIC = range(
    11
)
_EDGE = 1e-12  # keeps a sequence off 0 and 1, where it would stay


@block
def _next_value(code: int, z: float) -> float:  # noqa: C901 (a table of formulas)
    if code == _TENT:
        return 2 * min(z, 1 - z)
    if code == _LOGISTIC:
        return 4 * z * (1 - z)
    if code == _CIRCLE:
        return (z + 0.2 - 0.5 / (2 * math.pi) * math.sin(2 * math.pi * z)) % 1
    if code == _SINE:
        return math.sin(math.pi * z)
    if code == _SINGER:
        return 1.07 * z * (7.86 + z * (-23.31 + z * (28.75 - 13.302875 * z)))
    if code == _SINUSOIDAL:
        z = z if 0.45 < z < 0.92 else 0.7  # from anywhere else it dies away to 0
        return 2.3 * z * z * math.sin(math.pi * z)
    if code == _CHEBYSHEV:
        return (1 + math.cos(4 * math.acos(2 * z - 1))) / 2
    if code == _ITERATIVE:
        return (1 + math.sin(0.7 * math.pi / ((2 * z - 1) or _EDGE))) / 2
    if code == _PIECEWISE:
        z = min(z, 1 - z)
        return z / 0.4 if z < 0.4 else (z - 0.4) / 0.1
    if code == _BERNOULLI:
        return z / 0.6 if z <= 0.6 else (z - 0.6) / 0.4
    if code == _CUBIC:
        return 2.595 * z * (1 - z * z)
    return (1 / max(z, _EDGE)) % 1  # Gauss's


@kernel("float64(float64, float64, intp, float64[::1])")
def chaotic_sequence(z: float, noise: float, code: int, draws: ndarray) -> float:
    """Overwrite uniform `draws` with the values that follow `z`; return the last.

    The noise is inside the recurrence, because the bare Tent map loses a bit per step and ends at 0.
    """
    for index in range(len(draws)):  # apart, or the compiler decides whether to round it, and with that the sequence
        draws[index] = noise * (draws[index] - 0.5)
    for index in range(len(draws)):
        z = min(max(_next_value(code, z) + draws[index], _EDGE), 1 - _EDGE)
        draws[index] = z
    return z

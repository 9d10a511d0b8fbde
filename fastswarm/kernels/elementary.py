"""Elementary functions of a Vector, to about float32 precision. Each keeps NaN."""

import math

from fastswarm.kernels.jit import block
from fastswarm.kernels.vector import Vector, absolute, at_least, at_most, copy_sign, exponent, power_of_two, sqrt

_LN2 = math.log(2)
_ROUNDER = 1.5 * 2**23  # adding and subtracting this rounds a float32 to a whole number


@block
def tanh(x: Vector) -> Vector:
    """A least-squares rational fit on [0, 7.9], beyond which tanh is 1 in float32."""
    x = at_least(at_most(x, 7.9), -7.9)
    u = x * x
    p = (((1.55566919e-08 * u + 2.20989859e-05) * u + 0.00358302868) * u + 0.134538621) * u + 1.0
    q = (((8.64601702e-07 * u + 0.000343062362) * u + 0.0262070987) * u + 0.467871875) * u + 1.0
    return x * p / q


@block
def exp(x: Vector) -> Vector:
    """For x <= 80. Results stop falling at exp(-60), so their products are not denormal."""
    x = at_least(x, -60.0)
    whole = (x * (1 / _LN2) + _ROUNDER) - _ROUNDER
    r = x - whole * _LN2
    series = (((((r * (1 / 720) + 1 / 120) * r + 1 / 24) * r + 1 / 6) * r + 0.5) * r + 1.0) * r + 1.0
    return series * power_of_two(whole)


@block
def log(x: Vector) -> Vector:
    """For positive x, by the atanh series of the mantissa."""
    whole = exponent(x * math.sqrt(2))
    mantissa = x * power_of_two(0.0 - whole)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    u = s * s
    return ((((u * (2 / 9) + 2 / 7) * u + 2 / 5) * u + 2 / 3) * u + 2.0) * s + whole * _LN2


@block
def asinh(x: Vector) -> Vector:
    size = at_most(absolute(x), 1e18)  # its square must fit float32
    return copy_sign(log(size + sqrt(size * size + 1.0)), x)

"""Find the floor or ceiling that a target rests on, or take them from the settings."""

from typing import Any

import numpy as np

from fastswarm.model.guard import Guard

_FEWEST_AT_AN_END = 5
_LEAST_SHARE = 0.02
_NEAR = 0.03  # of the range


def fit_guard(targets: np.ndarray, target_range: Any, logarithmic: tuple[int, ...] = ()) -> Guard:
    """`targets` is [row][target]. Those in the `logarithmic` places are never negative."""
    ranges = np.array([targets.min(axis=0), targets.max(axis=0)], float)
    limits = np.empty_like(ranges)
    if target_range == "auto":
        for index, values in enumerate(targets.T):
            limits[:, index] = _floor(values), 0 - _floor(-values)
        limits[0, logarithmic] = np.maximum(limits[0, logarithmic], 0)
    else:
        floor, ceiling = target_range or (None, None)
        limits[0] = -np.inf if floor is None else floor
        limits[1] = np.inf if ceiling is None else ceiling
    return Guard(ranges, limits)


def _floor(values: np.ndarray) -> float:
    low = values.min()
    span = values.max() - low
    if not span > 0:
        return -np.inf
    at_the_end = int(np.count_nonzero(values == low))
    next_to_it = int(np.count_nonzero(values == values.min(where=values > low, initial=values.max())))
    if at_the_end >= max(_FEWEST_AT_AN_END, _LEAST_SHARE * len(values), 2 * next_to_it):
        return float(low)
    return 0.0 if low >= 0 and _stops_at_zero(values, low, span) else -np.inf


def _stops_at_zero(values: np.ndarray, low: float, span: float) -> bool:
    """Counts do, and so does whatever crowds up to zero without ever crossing it."""
    if not (values[:1000] % 1).any():
        return low <= span / 4
    is_near = np.count_nonzero(values < _NEAR * span) >= max(3, _LEAST_SHARE * len(values))
    return bool(is_near and low < _NEAR * span / 3)

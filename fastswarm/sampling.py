"""Fewer rows, where all would take too long."""

import numpy as np


def thinned(count: int, most: int) -> np.ndarray:
    """Evenly spread row numbers, in order."""
    return np.unique(np.linspace(0, count - 1, min(count, most)).round().astype(int))


def spread_out(origins: np.ndarray, most: int) -> np.ndarray:
    """A sorted sample; an even stride could lock onto one phase of a season."""
    return origins if len(origins) <= most else np.sort(np.random.default_rng(0).choice(origins, most, replace=False))

"""How far to believe a gain that was measured on few, overlapping forecasts."""

import numpy as np

FEWEST_STRETCHES = 4
_MOST_STRETCHES = 16


def stretches(origins: np.ndarray, length: float, fewest: int = 1) -> np.ndarray:
    """A number for each of `origins`, which sorts them into runs that hold about `length` different ones or more."""
    distinct, places = np.unique(origins, return_inverse=True)
    count = int(np.clip(len(distinct) / length, fewest, _MOST_STRETCHES))
    return places * count // len(distinct)


def trust(before: np.ndarray, after: np.ndarray, runs: np.ndarray, doubt: float, undoubted: float) -> float:
    """From 0 to 1, by how steadily the losses fall in each of the `runs`: nothing unless t² exceeds the `doubt`.

    The doubt fades as the mean fall of the losses' logarithms nears `undoubted`.
    """
    sums = np.array([np.bincount(runs, losses) for losses in (before, after)])
    gains = -np.diff(np.log(sums + 1e-9 * sums[0].mean() + 1e-300), axis=0)[0]
    if len(gains) < FEWEST_STRETCHES or gains.mean() <= 0:
        return 0.0
    doubt *= max(0, 1 - gains.mean() / undoubted)
    return max(0.0, 1 - doubt * gains.var(ddof=1) / len(gains) / gains.mean() ** 2)

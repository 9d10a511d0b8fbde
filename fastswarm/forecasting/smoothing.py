"""A first backbone that needs hardly any data: a blend of exponential smoothers, each of which is linear in a window.

A smoother has a season, a level and a trend. As with Akaike's weights, those that forecast best get most of the blend.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fastswarm.sampling import thinned

_SEASON_MEMORIES = 1.0, 0.85, 0.6, 0.0  # the weight of each season against the next one's
_HARMONICS = 2, 6  # that a smooth season keeps
_LEVEL_RATES = 1.0, 0.6, 0.35, 0.2, 0.1, 0.03, 0.01, 0.0
_DRIFT_SHARES = 0.0, 0.5, 1.0  # the Theta method takes a half
_REVERTING_RATES = 1.0, 0.6, 0.2
_REVERSIONS = 0.7, 0.93  # how much of the distance from the window's mean is left after a step
_SLOPES = (0.7, 0.8), (0.15, 0.9)  # a local slope's rate, and its damping
_MOST_EVIDENCE = 60  # in independent errors
_SCORED_STEPS = 24
WILD = 3  # an origin whose errors are this many times the usual counts for less


class _Smoother(NamedTuple):
    """Without its season, it forecasts window @ level + (window @ trend) * path."""

    level: np.ndarray
    trend: np.ndarray
    path: np.ndarray


def fit_smoothers(windows: np.ndarray, truth: np.ndarray, season: int, origins: int) -> np.ndarray:
    """Weights [window][step] from a sample of all the `origins`. Both arrays are in scales, from the last value."""
    depth = windows.shape[1]
    horizon = truth.shape[1]
    steps = thinned(horizon, _SCORED_STEPS)
    truth = truth[:, steps]
    drift = _drift(depth, season)
    families = []
    squares = []
    for seasonal in _seasonals(depth, season, drift):
        smoothers = list(_smoothers(seasonal, drift, horizon))
        families.append((seasonal, smoothers))
        unseasoned = truth - windows @ seasonal[:, steps % season]
        for level, trend, path in smoothers:
            errors = (windows @ level)[:, None] + np.outer(windows @ trend, path[steps]) - unseasoned
            squares.append(np.nansum(errors**2, axis=1))
    usual = np.median(squares, axis=0)
    losses = (
        np.array(squares) @ (1 / np.maximum(usual, WILD**2 * np.median(usual if len(usual) else 0) + 1e-18)) + 1e-30
    )
    evidence = min(origins / np.sqrt(horizon), _MOST_EVIDENCE)
    shares = (losses.min() / losses) ** (evidence / 4)
    weights = np.zeros((depth, horizon))
    for (seasonal, smoothers), own in zip(families, (shares / shares.sum()).reshape(len(families), -1), strict=True):
        levels, trends, paths = map(np.array, zip(*smoothers, strict=True))
        weights += own.sum() * seasonal[:, np.arange(horizon) % season]
        weights += (own @ levels)[:, None] + (own * trends.T) @ paths
    return weights


def _lags(depth: int) -> np.ndarray:
    """Of each place in a window, from 0 for the last."""
    return np.arange(depth)[::-1]


def _fading(memory: float, lags: np.ndarray) -> np.ndarray:
    return (weights := memory**lags) / weights.sum()


def _drift(depth: int, season: int) -> np.ndarray:
    """The slope over the last few seasons."""
    of_changes = _fading(0.5 ** (1 / max(3 * season, 12)), _lags(depth - season)) / season
    return np.pad(of_changes, (season, 0)) - np.pad(of_changes, (0, season))


def _seasonals(depth: int, season: int, drift: np.ndarray) -> Iterator[np.ndarray]:
    """[window][step of the season], for a window of whole seasons. The first is of no season."""
    yield np.zeros((depth, season))
    is_at = np.arange(depth)[:, None] % season == np.arange(season)
    for memory in _SEASON_MEMORIES if season > 1 else ():
        seasonal = season * _fading(memory, _lags(depth) // season)[:, None] * is_at
        if memory:  # without one it is the seasonal naive forecast
            seasonal -= np.outer(drift, np.arange(season))
        seasonal -= seasonal.mean(axis=1, keepdims=True)
        yield seasonal
        for harmonics in _HARMONICS if memory > 0.8 else ():
            if 4 * harmonics <= season:
                yield np.fft.irfft(np.fft.rfft(seasonal)[:, : harmonics + 1], season)


def _smoothers(seasonal: np.ndarray, drift: np.ndarray, horizon: int) -> Iterator[_Smoother]:
    depth, season = seasonal.shape
    lags = _lags(depth)
    ahead = np.arange(1, horizon + 1)

    def unseasoned(weights: np.ndarray) -> np.ndarray:
        return weights - seasonal @ weights.reshape(-1, season).sum(axis=0)

    for rate in _LEVEL_RATES:
        fading = _fading(1 - rate, lags)
        level = unseasoned(fading)
        for share in _DRIFT_SHARES:
            yield _Smoother(level, share * drift, ahead + fading @ lags)
        for left in _REVERSIONS if rate in _REVERTING_RATES else ():
            yield _Smoother(level, 1 / depth - level, 1 - left**ahead)
        for slope_rate, damping in _SLOPES if rate > 0.5 else ():
            slope = -np.diff(_fading(1 - slope_rate, lags[1:]), prepend=0, append=0)
            yield _Smoother(level, unseasoned(slope), np.cumsum(damping**ahead))

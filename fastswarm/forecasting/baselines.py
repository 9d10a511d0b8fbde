"""What a forecaster has to beat."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fastswarm.blas import one_blas_thread
from fastswarm.model.series.shape import WindowShape
from fastswarm.model.series.windows import Track, Windows
from fastswarm.ridge import solve_ridge
from fastswarm.sampling import spread_out
from fastswarm.tables.series.timeline import Timeline

BASELINES = "naive", "seasonal naive", "ridge autoregression"
_LAGS = 24, 200  # of the ridge: a sixth of the training steps, within these
_MOST_ORIGINS = 30_000


def baseline_forecasts(
    name: str, timeline: Timeline, shape: WindowShape, test_steps: int, origins: np.ndarray
) -> np.ndarray:
    """[origin][step][target]. The ridge has not seen the last `test_steps` of any series."""
    length = int(np.median(timeline.lengths)) - test_steps
    lags = max(min(int(np.clip(length // 6, *_LAGS)), length // 3), 1)
    depth = {"naive": 1, "seasonal naive": shape.season, "ridge autoregression": lags}[name]
    windows = Windows(timeline, replace(shape, depth=depth, lags=(1,), reads=(), cycles=(), fill_lag=1))
    forecasts = np.empty((len(origins), shape.horizon, shape.targets))
    for target in range(shape.targets):
        track = Track(windows, target)
        history = np.concatenate([track.excerpt(some).history for some in windows.blocks(origins)])
        if name == "ridge autoregression":
            forecasts[..., target] = _ridge(track, test_steps, origins, history)
        else:
            forecasts[..., target] = history[:, np.arange(shape.horizon) % depth]
    return forecasts


def _ridge(track: Track, test_steps: int, origins: np.ndarray, history: np.ndarray) -> np.ndarray:
    """One for all the series, each standardised on its training steps; a new one, on the window itself."""
    windows = track.windows
    shape = windows.shape
    filled = windows.filled[track.target]
    steps = np.arange(len(filled))
    by_series = pd.Series(filled).where(windows.remaining(steps) > test_steps).groupby(windows.series)
    centres, spreads = (by_series.transform(way).to_numpy()[:, None] for way in ("mean", "std"))
    is_whole = windows.remaining(steps) >= test_steps + shape.horizon
    train = steps[is_whole & (windows.ages >= shape.depth) & (spreads[:, 0] > 0)]
    if not len(train):
        return history[:, -1:]
    train = spread_out(train, min(_MOST_ORIGINS, 10**7 // shape.horizon))
    rows = (filled[windows.places(train)] - centres[train]) / spreads[train]
    inputs, answers = np.hsplit(rows, [shape.depth])
    is_known = spreads[origins] > 0
    centre = np.where(is_known, centres[origins], history.mean(axis=1, keepdims=True))
    spread = np.where(is_known, spreads[origins], history.std(axis=1, keepdims=True) + 1e-300)
    with one_blas_thread():
        weights, intercept = solve_ridge(inputs, answers)
        return centre + spread * ((history - centre) / spread @ weights + intercept)

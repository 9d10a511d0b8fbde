"""Choose what a forecaster's windows hold, on origins split in time order."""

from dataclasses import replace

import numpy as np

from fastswarm.forecasting.backbone import Moments
from fastswarm.forecasting.seasons import find_season, usable_cycles
from fastswarm.model.series_model import Stepping
from fastswarm.model.windows import Windows, WindowShape
from fastswarm.settings.variants import ForecastSettings
from fastswarm.tables.timeline import Timeline

_LONGEST_AUTOMATIC_LAG = 200
_FEWEST_ORIGINS = 10


def split_origins(windows: Windows, validation_fraction: float) -> tuple[np.ndarray, np.ndarray]:
    """Earlier and later origins that share no target."""
    origins = windows.complete_origins()
    horizon = windows.shape.horizon
    valid = origins[len(origins) - max(5, round(validation_fraction * len(origins))) :]
    train = origins[origins <= valid[0] - horizon] if len(valid) else valid
    if len(train) < _FEWEST_ORIGINS:
        needed = windows.shape.depth + 2 * horizon + 2 * _FEWEST_ORIGINS
        raise ValueError(f"too few unbroken steps: these lags and this horizon need about {needed} for training")
    return train, valid


def choose_stepping(timeline: Timeline, settings: ForecastSettings) -> Stepping:
    season = find_season(timeline) if settings.season == "auto" else settings.season
    shape = WindowShape(
        lags=_allowed_lags(timeline, settings),
        horizon=settings.horizon,
        recursive=settings.strategy == "recursive",
        past_inputs=timeline.frame.shape[1] - 1 - len(settings.known_inputs),
        known_inputs=len(settings.known_inputs),
        cycles=usable_cycles(timeline),
    )
    if settings.lags == "auto":
        shape = replace(shape, lags=shape.lags[: _enough_lags(timeline, shape, season, settings.validation_fraction)])
    return Stepping(shape, season, timeline.step)


def _allowed_lags(timeline: Timeline, settings: ForecastSettings) -> tuple[int, ...]:
    if isinstance(settings.lags, tuple):
        return tuple(sorted(set(settings.lags)))
    longest = settings.lags
    if longest == "auto":
        longest = int(np.clip((len(timeline.target) - 2 * settings.horizon) // 6, 1, _LONGEST_AUTOMATIC_LAG))
    return tuple(range(1, longest + 1))


def _enough_lags(timeline: Timeline, shape: WindowShape, season: int, validation_fraction: float) -> int:
    """The fewest whose ridge is within 1% of the best, over the whole horizon, also for a recursive model."""
    windows = Windows(timeline, replace(shape, recursive=False))
    early, late = (Moments.of(windows, origins) for origins in split_origins(windows, validation_fraction))
    counts = {2, 4, 8, 16, 32, 64, 128, len(shape.lags), *(season * times + 2 for times in (1, 2, 7))}
    errors = {
        count: late.squared_error(early.ridge(windows.input_lags <= count, 1.0))
        for count in sorted(counts)
        if count <= len(shape.lags)
    }
    least = min(errors.values())
    return next(count for count, error in errors.items() if error <= least + 0.01 * abs(least))

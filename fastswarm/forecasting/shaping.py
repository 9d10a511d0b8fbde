"""Choose what a forecaster reads of its series."""

from dataclasses import replace

import numpy as np

from fastswarm.forecasting.seasons import Seasons, usable_cycles, usual_length
from fastswarm.limits import MAX_SERIES_INPUTS, MAX_SERIES_TARGETS, require_at_most
from fastswarm.model.series.history import History
from fastswarm.model.series.shape import Clock, WindowShape
from fastswarm.model.series.windows import Windows
from fastswarm.settings.variants import ForecastSettings
from fastswarm.tables.series.timeline import Timeline

PAST_INPUT_LAGS = 6
_SEASONS = 28  # in a window, within the depths below
_FEWEST_LONG_SEASONS = 14
_DEPTHS = 48, 750
_MOST_DEPTH = 3000
_RECURSIVE_DEPTH = 200  # every step of every path takes a new window
_FEWEST_FOR_A_SCALE = 8
_FEWEST_STEPS = 8


def choose_shape(history: History, settings: ForecastSettings, seasons: Seasons) -> WindowShape:
    timeline, schema = history
    roles = timeline.roles
    _require_enough(timeline, settings)
    require_at_most(len(roles.targets), MAX_SERIES_TARGETS, "targets", "stack them, and name their column as the group")
    require_at_most(schema.n_inputs - len(roles.targets), MAX_SERIES_INPUTS, "inputs after encoding", "name fewer")
    is_recursive = settings.strategy == "recursive"
    if is_recursive and roles.past_inputs and settings.horizon > 1:
        raise ValueError("a recursive forecast would need the future of past_inputs; use strategy='direct'")
    lags = _lags(timeline, settings, seasons.steps)
    numeric_past = [past for past in range(len(roles.past_inputs)) if not schema.levels[len(roles.targets) + past]]
    shape = WindowShape(
        depth=max(*lags, _FEWEST_FOR_A_SCALE) if roles.group else max(lags),
        lags=lags,
        horizon=settings.horizon,
        recursive=is_recursive,
        season=seasons.steps,
        targets=len(roles.targets),
        past_inputs=len(roles.past_inputs),
        known_inputs=len(roles.known_inputs),
        cycles=usable_cycles(timeline),
        reads=tuple((channel, -lag) for channel in numeric_past for lag in lags[:PAST_INPUT_LAGS]),
        fill_lag=min((1, seasons.steps), key=lambda lag: _mean_change(timeline, lag)),
    )
    return replace(shape, clock=_clock(timeline, shape))


def _require_enough(timeline: Timeline, settings: ForecastSettings) -> None:
    needed = max(_FEWEST_STEPS, settings.horizon + _FEWEST_STEPS // 2)
    counts = timeline.counts.max(axis=0)[: len(timeline.roles.targets)]
    if counts.min() < needed:
        raise ValueError(
            f"too few steps: a horizon of {settings.horizon} needs {needed} values of "
            f"{timeline.roles.targets[counts.argmin()]!r} for training, and there are {counts.min()}"
        )


def _lags(timeline: Timeline, settings: ForecastSettings, season: int) -> tuple[int, ...]:
    if settings.lags != "auto":
        lags = settings.lags if isinstance(settings.lags, tuple) else range(1, settings.lags + 1)
        if max(lags) >= timeline.lengths.max():
            raise ValueError(f"the lags need more than {max(lags)} steps, but there are {timeline.lengths.max()}")
        return tuple(sorted(set(lags)))
    depth = int(np.clip(max(_SEASONS * season, 2 * settings.horizon), *_DEPTHS))
    depth = max(depth, min(_FEWEST_LONG_SEASONS * season, _MOST_DEPTH))
    depth = min(depth, max(usual_length(timeline) * 3 // 4, _FEWEST_FOR_A_SCALE))
    if settings.strategy == "recursive":
        depth = min(depth, _RECURSIVE_DEPTH)
    return tuple(range(1, max(depth // season, 2) * season + 1))


def _mean_change(timeline: Timeline, lag: int) -> float:
    """Of each target against its deviation."""
    values = timeline.targets / (np.nanstd(timeline.targets, axis=0) + 1e-300)
    changes = np.abs(values[lag:] - values[:-lag])[timeline.ages[lag:] >= lag]
    return float(np.nansum(changes) / np.count_nonzero(~np.isnan(changes))) if np.isfinite(changes).any() else np.inf


def _clock(timeline: Timeline, shape: WindowShape) -> Clock:
    """The one by which a season repeats better across the clock changes. Without any, the local one."""
    dating = timeline.dating
    if dating is None or dating.zone is None or shape.season == 1:
        return Clock.LOCAL
    windows = Windows(timeline, replace(shape, depth=shape.season, lags=(1,), horizon=1, reads=(), cycles=()))
    origins = windows.origins(0, shape.season + 1)
    local = np.concatenate([windows.places(some)[:, 0] for some in windows.blocks(origins)] or [origins])
    steady = origins - shape.season
    values = windows.filled[0]
    by_local, by_steady = (np.abs(values[origins] - values[own])[local != steady].sum() for own in (local, steady))
    return Clock.STEADY if by_steady < 0.9 * by_local else Clock.LOCAL

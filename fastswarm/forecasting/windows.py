"""Lag windows as offset views of the series, so that memory does not grow with the number of lags."""

import copy
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fastswarm.networks.columns import Columns
from fastswarm.tables.timeline import Timeline, step_seconds

CYCLES = {"day": 86_400, "week": 7 * 86_400, "year": 365.2425 * 86_400}  # seconds
_PAST_INPUT_LAGS = 6


@dataclass(frozen=True)
class WindowShape:
    lags: tuple[int, ...]
    horizon: int
    recursive: bool
    past_inputs: int
    known_inputs: int
    cycles: tuple[str, ...]

    def __post_init__(self) -> None:
        """The rollout kernel trusts these, and they may come from a file."""
        counts = *self.lags, self.horizon, self.past_inputs + 1, self.known_inputs + 1
        if not (self.lags and all(type(n) is int and n > 0 for n in counts) and set(self.cycles) <= CYCLES.keys()):
            raise ValueError("the lags, the horizon or the calendar are not valid")

    @property
    def depth(self) -> int:
        return max(self.lags)

    @property
    def outputs(self) -> int:
        return 1 if self.recursive else self.horizon


class Windows:
    """Origin `o` forecasts steps o + depth to o + depth + horizon - 1. The last origin forecasts the future."""

    def __init__(self, timeline: Timeline, shape: WindowShape) -> None:
        self.shape = shape
        observed = timeline.target
        depth = shape.depth
        self.count = len(observed) - depth + 1
        length = len(observed) + shape.horizon
        if self.count < 1:
            raise ValueError(f"the lags need {depth} steps of history, but there are only {len(observed)}")
        self.truth = np.pad(observed, (0, shape.horizon), constant_values=np.nan)
        # Only forward filling is causal. Before an input's first value there is nothing else to use.
        frame = timeline.frame.reset_index(drop=True).reindex(range(length)).ffill().bfill()
        target, *others = (column.to_numpy() for _, column in frame.items())
        self.filled = target
        if shape.recursive and shape.past_inputs and shape.horizon > 1:
            raise ValueError("a recursive forecast would need the future of past_inputs; use strategy='direct'")
        offsets = [(target, depth - lag) for lag in shape.lags]
        offsets += [(v, depth - lag) for v in others[: shape.past_inputs] for lag in shape.lags[:_PAST_INPUT_LAGS]]
        offsets += [(v, depth + step) for v in others[shape.past_inputs :] for step in range(shape.outputs)]
        if shape.cycles:
            offsets += [(wave, depth) for wave in _calendar(timeline.index(length), shape.cycles)]
        # Each view's buffer runs on for the horizon, which the recursive kernel reads.
        self.columns = Columns([values[offset : offset + self.count] for values, offset in offsets])
        self.input_lags = np.array([*shape.lags, *[0] * (len(offsets) - len(shape.lags))], np.int64)

    def between(self, first: int, stop: int) -> "Windows":
        """These origins alone, numbered from 0."""
        part = copy.copy(self)
        part.count = stop - first
        part.truth = self.truth[first:]
        part.filled = self.filled[first:]
        part.columns = Columns([vector[first:stop] for vector in self.columns.vectors])
        return part

    def targets(self, origins: np.ndarray, steps: int) -> np.ndarray:
        return self.truth[origins[:, None] + self.shape.depth + np.arange(steps)]

    def complete_origins(self) -> np.ndarray:
        """Origins whose whole horizon was observed."""
        missing = np.concatenate([[0], np.isnan(self.truth[self.shape.depth :]).cumsum()])
        return np.flatnonzero(missing[self.shape.horizon :] == missing[: -self.shape.horizon]).astype(np.int32)


def usable_cycles(timeline: Timeline) -> tuple[str, ...]:
    """Calendar cycles that the steps resolve and the series covers at least twice."""
    if timeline.step is None:
        return ()
    seconds = step_seconds(timeline.step)
    return tuple(name for name, cycle in CYCLES.items() if 3 <= cycle / seconds <= len(timeline.target) / 2)


def _calendar(index: pd.DatetimeIndex, cycles: tuple[str, ...]) -> list[np.ndarray]:
    seconds = ((index.tz_localize(None) - pd.Timestamp("2001-01-01")) / pd.Timedelta(seconds=1)).to_numpy()
    angles = (2 * np.pi * harmonic * (seconds / CYCLES[name] % 1) for name in cycles for harmonic in (1, 2))
    return [wave(angle).round(6).astype(np.float32) for angle in angles for wave in (np.sin, np.cos)]


def find_season(timeline: Timeline) -> int:
    """The calendar cycle, or else the autocorrelation peak, after which values repeat best; 1 if none."""
    values = pd.Series(timeline.target[-100_000:]).ffill().bfill().to_numpy()
    seasons = [round(CYCLES[name] / step_seconds(timeline.step or "")) for name in usable_cycles(timeline)]
    if not seasons and len(values) >= 12:
        detrended = values - np.polyval(np.polyfit(np.arange(len(values)), values, 1), np.arange(len(values)))
        power = np.abs(np.fft.rfft(detrended, 2 * len(values))) ** 2
        correlation = np.fft.irfft(power)[: min(len(values) // 3, 1000)]
        rise = correlation - np.minimum.accumulate(correlation)  # a season comes back up after a dip
        seasons = [int(rise.argmax())] if rise.max() > 0.1 * correlation[0] else []
    seasons = [season for season in seasons if season < len(values)]
    return min(seasons, key=lambda season: np.mean((values[season:] - values[:-season]) ** 2), default=1)

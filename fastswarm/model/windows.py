"""Lag windows as offset views of the series, so that memory does not grow with the number of lags."""

import copy
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fastswarm.model.columns import Columns
from fastswarm.tables.timeline import Timeline

CYCLES = {"day": 86_400, "week": 7 * 86_400, "year": 365.2425 * 86_400}  # seconds
_PAST_INPUT_LAGS = 6
_BLOCK_CELLS = 500_000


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
        too_small = min(*self.lags, self.horizon, self.past_inputs + 1, self.known_inputs + 1) < 1
        if not self.lags or too_small or set(self.cycles) - CYCLES.keys():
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

    def blocks(self, origins: np.ndarray) -> list[np.ndarray]:
        """`origins` in parts whose windows are small enough to copy."""
        cells = len(origins) * (len(self.columns) + self.shape.horizon)
        return np.array_split(origins, 1 + cells // _BLOCK_CELLS)

    def targets(self, origins: np.ndarray, steps: int) -> np.ndarray:
        return self.truth[origins[:, None] + self.shape.depth + np.arange(steps)]

    def complete_origins(self) -> np.ndarray:
        """Origins whose whole horizon was observed."""
        missing = np.concatenate([[0], np.isnan(self.truth[self.shape.depth :]).cumsum()])
        return np.flatnonzero(missing[self.shape.horizon :] == missing[: -self.shape.horizon]).astype(np.int32)


def _calendar(index: pd.DatetimeIndex, cycles: tuple[str, ...]) -> list[np.ndarray]:
    seconds = ((index.tz_localize(None) - pd.Timestamp("2001-01-01")) / pd.Timedelta(seconds=1)).to_numpy()
    angles = (2 * np.pi * harmonic * (seconds / CYCLES[name] % 1) for name in cycles for harmonic in (1, 2))
    return [wave(angle).round(6).astype(np.float32) for angle in angles for wave in (np.sin, np.cos)]

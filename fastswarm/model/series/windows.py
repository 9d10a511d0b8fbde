"""A timeline's values around any origin. Only a block of windows is ever copied at a time."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.columns import Columns
from fastswarm.model.committee import Committee
from fastswarm.model.series.shape import CYCLES, WAVES, Clock, WindowShape
from fastswarm.tables.series.calendar import SECOND
from fastswarm.tables.series.timeline import Dating, Timeline

WAVE_EPOCH = pd.Timestamp("2001-01-01").value // 10**9  # seconds since 1970
_BLOCK_CELLS = 200_000


class Windows:
    """Each series is followed by a horizon of future steps. An origin is the number of the first step to forecast."""

    def __init__(self, timeline: Timeline, shape: WindowShape) -> None:
        self.timeline = timeline
        self.shape = shape
        sizes = timeline.lengths + shape.horizon
        self.starts = sizes.cumsum() - sizes
        self.ends = self.starts + timeline.lengths  # the origins of the future
        self.series = np.arange(len(sizes)).repeat(sizes)
        self.ages = np.arange(sizes.sum()) - self.starts[self.series]
        is_given = self.ages < np.diff(timeline.starts)[self.series]
        given = np.full((len(self.ages), timeline.values.shape[1]), np.nan)
        given[is_given] = timeline.values[(timeline.starts[self.series] + self.ages)[is_given]]
        self.given = given.T
        self.filled = np.array([self._filled(values, shape.fill_lag) for values in self.given[: shape.targets]])
        self.channels = [self._filled(values, 1) for values in self.given[shape.targets :]]
        self.seconds = None  # since 1970, on the clock that the series keeps to
        self._shifts = None
        if timeline.dating:
            self._read_clock(timeline.dating)

    def _filled(self, values: np.ndarray, lag: int) -> np.ndarray:
        """From earlier steps. Only before a column's first value is there nothing else but to use that one."""
        column = pd.Series(values)
        if not np.isnan(values[self.ages < self.timeline.lengths[self.series]]).any():
            return column.ffill().to_numpy()
        if lag > 1:
            column = column.groupby(self.series * lag + self.ages % lag).ffill()
        column = column.groupby(self.series).ffill().groupby(self.series).bfill()
        if column.hasnans:  # a series has no value at all
            column = column.fillna(column.quantile(0.5, "lower")).fillna(0)
        return column.to_numpy()

    def _read_clock(self, dating: Dating) -> None:
        positions = self.timeline.firsts[self.series] + self.ages
        steady = dating.steady(positions, self.series)
        local = dating.local(positions, self.series)
        was_converted = self.shape.clock is Clock.AS_READ and dating.offsets is not None and len(dating.offsets) > 1
        self.seconds = (steady if was_converted or self.shape.clock is Clock.STEADY else local) / SECOND
        shifts = (local - steady) // dating.calendar.stride
        if self.shape.clock is Clock.LOCAL and np.ptp(shifts):
            self._shifts = shifts
        for name in self.shape.cycles:
            shares = (self.seconds - WAVE_EPOCH) / (CYCLES[name] / SECOND) % 1
            waves = (np.sin(2 * np.pi * (harmonic * shares + turn)) for harmonic, turn in WAVES)
            self.channels += [wave.round(6).astype(np.float32) for wave in waves]

    def origins(self, target: int, least_age: int = 1) -> np.ndarray:
        """Those with so many steps before them, and with a value of the target within their horizon."""
        is_observed = ~np.isnan(self.given[target])
        before = np.append(0, is_observed.cumsum())
        steps = np.flatnonzero((self.ages >= least_age) & (self.ages < self.timeline.lengths[self.series]))
        has_history = before[steps] > before[self.starts[self.series[steps]]]
        return steps[has_history & (before[steps + self.shape.horizon] > before[steps])]

    def remaining(self, origins: np.ndarray) -> np.ndarray:
        """The steps from each to its series' end."""
        return self.ends[self.series[origins]] - origins

    def truth(self, target: int, origins: np.ndarray) -> np.ndarray:
        """[origin][step]; NaN where it was not observed."""
        return self.given[target][origins[:, None] + np.arange(self.shape.horizon)]

    def places(self, origins: np.ndarray) -> np.ndarray:
        """The steps [origin][window and horizon]. Before a series' start, its first season repeats."""
        shape = self.shape
        places = origins[:, None] + np.arange(-shape.depth, shape.horizon)
        past = places[:, : shape.depth]
        ages = self.ages[origins]
        if self._shifts is not None:  # take the same hours of the local day
            past += self._shifts[origins, None] - self._shifts[np.maximum(past, (origins - ages)[:, None])]
            np.minimum(past, origins[:, None] - 1, out=past)
        if len(young := np.flatnonzero(past.min(axis=1) < origins - ages)):
            starts = (origins - ages)[young, None]
            period = np.minimum(ages[young, None], shape.season)
            past[young] = np.where(past[young] < starts, starts + (past[young] - starts) % period, past[young])
        return places

    def blocks(self, origins: np.ndarray, features: int = 1) -> list[np.ndarray]:
        """`origins` in parts whose windows, and `features` for each step, are small enough to copy."""
        size = max(1, _BLOCK_CELLS // (self.shape.depth + self.shape.horizon * features // 4 + 1))
        return np.split(origins, range(size, len(origins), size))


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Some origins' windows of one target."""

    target: int
    history: np.ndarray  # [origin][window]
    places: np.ndarray  # [origin][window and future]
    effects: np.ndarray | None  # likewise
    channels: list[np.ndarray]

    def read(self, channel: int, offsets: np.ndarray) -> np.ndarray:
        """`offsets` are steps after the origin, [origin or 1][any]."""
        return self.channels[channel][np.take_along_axis(self.places, self.history.shape[1] + offsets, axis=1)]

    def advanced(self, values: np.ndarray) -> Self:
        """After `values` [origin][step] have come."""
        steps = values.shape[1]
        history = np.hstack([self.history, values])[:, steps:]
        effects = None if self.effects is None else self.effects[:, steps:]
        return replace(self, history=history, places=self.places[:, steps:], effects=effects)


@dataclass(frozen=True, eq=False)
class Track:
    """One target through all the series, with what its known inputs add to each step."""

    windows: Windows
    target: int
    effects: np.ndarray | None = None

    @classmethod
    def of(cls, windows: Windows, target: int, effects: Committee | None, team: Team) -> Self:
        return cls(windows, target, effects.predict(Columns(windows.channels), team)[:, 0] if effects else None)

    def excerpt(self, origins: np.ndarray) -> Excerpt:
        windows = self.windows
        places = windows.places(origins)
        history = windows.filled[self.target][places[:, : windows.shape.depth]]
        effects = None if self.effects is None else self.effects[places]
        return Excerpt(self.target, history, places, effects, windows.channels)

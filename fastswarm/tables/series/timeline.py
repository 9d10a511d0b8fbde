"""One series or many, on regular steps."""

from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from fastswarm.notes import DatesStayText, Note
from fastswarm.tables.frames import beside
from fastswarm.tables.series.calendar import Calendar
from fastswarm.tables.series.roles import Roles
from fastswarm.tables.series.stamps import microseconds


@dataclass(frozen=True, eq=False)
class Dating:
    """What gives a timeline's positions their dates."""

    calendar: Calendar
    phases: np.ndarray  # for each series
    name: str | None
    columns: tuple[str, ...]  # that the dates came from
    unit: str
    has_year: bool
    zone: tzinfo | None
    offsets: pd.Series | None  # of the local clock, from each of these UTC times on, unless the zone knows them

    def local(self, positions: np.ndarray, series: np.ndarray) -> np.ndarray:
        """Microseconds since 1970 on the local clock."""
        times = self.steady(positions, series)
        if self.calendar.is_local or self.zone is None:
            return times
        if self.offsets is None:
            return microseconds(self.index(positions, series).tz_localize(None))
        return times + self.offsets.to_numpy()[np.maximum(self.offsets.index.searchsorted(times, "right") - 1, 0)]

    def steady(self, positions: np.ndarray, series: np.ndarray) -> np.ndarray:
        """The same in UTC, if the steps keep to that."""
        return self.calendar.times(positions, self.phases[series])

    def index(self, positions: np.ndarray, series: np.ndarray) -> pd.DatetimeIndex:
        index = pd.DatetimeIndex(self.steady(positions, series).view("datetime64[us]"), name=self.name)
        if self.calendar.is_local:
            index = index.tz_localize(self.zone, np.ones(len(index), bool), "shift_forward")
        elif self.zone:
            index = index.tz_localize("UTC").tz_convert(self.zone)
        return index.as_unit(self.unit) if (index == index.as_unit(self.unit)).all() else index


@dataclass(frozen=True, eq=False)
class Timeline:
    """The series lie one after another, each from its first value. Steps after its last only carry known inputs."""

    roles: Roles
    values: np.ndarray  # [step][column of the roles]; NaN where missing, and codes for categories
    starts: np.ndarray  # each series' first step, and then the number of steps
    firsts: np.ndarray  # the position of each series' first step: in the calendar, or among its rows
    labels: pd.Index | None  # of the series, if they have a group column
    dating: Dating | None
    notes: tuple[Note, ...] = ()

    @property
    def n_series(self) -> int:
        return len(self.firsts)

    @property
    def targets(self) -> np.ndarray:
        return self.values[:, : len(self.roles.targets)]

    @cached_property
    def series(self) -> np.ndarray:
        """Each step's."""
        return np.arange(self.n_series).repeat(np.diff(self.starts))

    @cached_property
    def ages(self) -> np.ndarray:
        """Each step's number in its series, from 0."""
        return np.arange(len(self.values)) - self.starts[self.series]

    @cached_property
    def lengths(self) -> np.ndarray:
        """Of each series, up to its last observed value."""
        is_observed = ~np.isnan(self.targets).all(axis=1)
        return np.maximum.reduceat((self.ages + 1) * is_observed, self.starts[:-1])

    @property
    def counts(self) -> np.ndarray:
        """Of the values [series][column]."""
        return np.add.reduceat(~np.isnan(self.values), self.starts[:-1])

    def notes_after(self, of_reading: list[Note]) -> list[Note]:
        """Those of its file, and then its own. Dates that the reader left as text have been read or are not used."""
        return [*(note for note in of_reading if not isinstance(note, DatesStayText)), *self.notes]

    def times(self, series: np.ndarray, ages: np.ndarray) -> pd.Index:
        """Dates, or else rows from 1; also past the end."""
        positions = self.firsts[series] + ages
        return self.dating.index(positions, series) if self.dating else pd.Index(positions + 1)

    def keys(self, series: np.ndarray, ages: np.ndarray) -> pd.DataFrame:
        """The columns that name these steps in a table: the group if there is one, and the date or the row."""
        name = (self.dating.name or "date") if self.dating else "row"
        times = pd.DataFrame({name: self.times(series, ages)})
        return times if self.labels is None else beside(self.labels[series].to_frame(), times)

    def future_keys(self, horizon: int) -> pd.DataFrame:
        ages = self.lengths[:, None] + np.arange(horizon)
        return self.keys(np.arange(self.n_series).repeat(horizon), ages.ravel())

    def without_last(self, steps: int) -> Self:
        """A series that is no longer than that is left out."""
        lengths = self.lengths - steps
        kept = np.flatnonzero(lengths > 0)
        if not len(kept):
            raise ValueError("no steps are left to train on; lower --test-fraction")
        return replace(
            self,
            values=self.values[self.ages < lengths[self.series]],
            starts=np.append(0, lengths[kept].cumsum()),
            firsts=self.firsts[kept],
            labels=None if self.labels is None else self.labels[kept],
            dating=self.dating and replace(self.dating, phases=self.dating.phases[kept]),
        )

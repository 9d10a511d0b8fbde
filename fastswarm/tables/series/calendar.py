"""The steps that a series takes through time, without its regular gaps.

A tick is a microsecond, or for monthly steps a month. A slot is one step of the clock, and a position is the number of
a slot among those that are open.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from pandas.tseries import offsets
from pandas.tseries.frequencies import to_offset

from fastswarm.language import listed, marked, tr
from fastswarm.tables.series.stamps import Stamps, microseconds

SECOND = 10**6
DAY = 86_400 * SECOND
WEEK = 7 * DAY
YEAR = round(365.2425 * DAY)
_MONDAY = 4 * DAY  # the first after 1970 began
_MONTH_OFFSETS = offsets.MonthBegin, offsets.MonthEnd, offsets.BusinessMonthBegin, offsets.BusinessMonthEnd
_UNITS = {
    "D": marked("d"),
    "MS": marked("mo"),
    "ME": marked("mo, ends"),
    "BMS": marked("mo, first working days"),
    "BME": marked("mo, last working days"),
}
_WEEKDAYS = [
    marked("Monday"),
    marked("Tuesday"),
    marked("Wednesday"),
    marked("Thursday"),
    marked("Friday"),
    marked("Saturday"),
    marked("Sunday"),
]


@dataclass(frozen=True)
class Calendar:
    step: str  # a pandas frequency: a fixed length, or months
    on_local_clock: bool = False  # whether steps of less than a day keep their times of day when the clocks change
    open_times: tuple[int, ...] = ()  # the slots of a day that have values, unless all do
    open_days: tuple[int, ...] = ()  # likewise of a week, from Monday as 0
    day_of_month: int = 1  # for steps from a month's start
    resamples: bool = False  # whether rows are averaged over each step

    def __post_init__(self) -> None:
        """These may come from a file."""
        has_gaps = self.open_times or self.open_days
        if self.stride < 1 or (has_gaps and not (self.slots_in_a_day and len(self._open_slots))):
            raise ValueError("the step and its gaps make no calendar")

    @classmethod
    def of_length(cls, step: str) -> Self:
        """For the `step` setting."""
        offset = to_offset(step)
        for kind, size, unit in (offsets.Week, 7, "D"), (offsets.QuarterBegin, 3, "MS"), (offsets.YearBegin, 12, "MS"):
            if isinstance(offset, kind):
                step = f"{size * offset.n}{unit}"
        return cls(step, resamples=True)

    @cached_property
    def months(self) -> int:
        offset = to_offset(self.step)
        return offset.n if isinstance(offset, _MONTH_OFFSETS) else 0

    @cached_property
    def stride(self) -> int:
        """Ticks in a step."""
        return self.months or to_offset(self.step).nanos // 1000

    @property
    def duration(self) -> float:
        """Of a step, in microseconds."""
        return self.months * YEAR / 12 or self.stride

    @property
    def slots_in_a_day(self) -> int:
        """0 unless that is a whole number."""
        return 0 if self.months or DAY % self.stride else DAY // self.stride

    @property
    def is_local(self) -> bool:
        return self.on_local_clock or self.duration >= DAY or bool(self.open_times or self.open_days)

    def steps_in(self, cycle: int) -> float:
        """The open steps of a DAY, a WEEK or a YEAR."""
        share = len(self.open_times) / self.slots_in_a_day if self.open_times else 1
        if self.open_days and cycle > DAY:
            share *= len(self.open_days) / 7
        return round(share * cycle / self.duration, 6)

    def ticks(self, stamps: Stamps) -> np.ndarray:
        if self.months:
            return stamps.local.view("datetime64[us]").astype("datetime64[M]").view(np.int64)
        return (stamps.local if self.is_local else stamps.steady) - _MONDAY

    def positions(self, slots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """With whether each slot is open."""
        if not (self.open_times or self.open_days):
            return slots, np.ones(len(slots), bool)
        weeks, own = np.divmod(slots, 7 * self.slots_in_a_day)
        return weeks * len(self._open_slots) + np.searchsorted(self._open_slots, own), np.isin(own, self._open_slots)

    def times(self, positions: np.ndarray, phases: np.ndarray) -> np.ndarray:
        """Microseconds since 1970 on its clock. `phases` are ticks into the slots."""
        slots = positions
        if self.open_times or self.open_days:
            weeks, own = np.divmod(positions, len(self._open_slots))
            slots = weeks * 7 * self.slots_in_a_day + self._open_slots[own]
        ticks = slots * self.stride + phases
        if not self.months:
            return ticks + _MONDAY
        months, places = np.unique(ticks, return_inverse=True)
        starts = pd.DatetimeIndex(months.view("datetime64[M]").astype("datetime64[us]"))
        days = starts + type(to_offset(self.step))(0) + pd.Timedelta(days=self.day_of_month - 1)
        return microseconds(days)[places]

    def text(self) -> str:
        count, unit = re.findall(r"(\d*)(.*)", self.step)[0]
        parts = [f"{count or 1} {tr(_UNITS.get(unit, unit))}"]
        if self.open_times:
            parts.append(tr("{count} a day", count=len(self.open_times)))
        if self.open_days:
            closed = (tr(name) for day, name in enumerate(_WEEKDAYS) if day not in self.open_days)
            parts.append(tr("no {days}", days=tr(" or ").join(closed)))
        return listed(parts)

    @cached_property
    def _open_slots(self) -> np.ndarray:
        """Of a week."""
        days, times = np.divmod(np.arange(7 * self.slots_in_a_day), self.slots_in_a_day)
        return np.flatnonzero(np.isin(days, self.open_days or days) & np.isin(times, self.open_times or times))

"""Which machine each row of a log belongs to, and when it was taken."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from fastswarm.tables.cells import label_text
from fastswarm.tables.columns import TEMPORAL_KINDS, ColumnKind
from fastswarm.tables.cycles import DAY, as_seconds
from fastswarm.tables.labels import label_key

_MOST_TIES = 0.2  # of the rows; more are several machines, or a clock too coarse to order them


@dataclass(frozen=True, eq=False)
class Machines:
    """For each row."""

    numbers: np.ndarray  # from 0, as they first appear
    times: np.ndarray  # in the order's units, days for dates, or rows from 1

    @classmethod
    def of(
        cls, frame: pd.DataFrame, group: str | None, order: str | None, kind: ColumnKind, files: pd.Series | None
    ) -> Self:
        """A machine may go on in another file. Where it would then have two rows at one time, it is another machine."""
        own_files = np.zeros(len(frame), int) if files is None else pd.factorize(files)[0]
        numbers = own_files if group is None else _numbers(frame[group])
        times = None if order is None else _times(frame[order], kind)
        if times is None or _ties(numbers, times) > 0:
            numbers = pd.factorize(numbers * (own_files.max() + 1) + own_files)[0]
        if times is None:
            return cls(numbers, pd.Series(numbers).groupby(numbers).cumcount().to_numpy(float) + 1)
        if (ties := _ties(numbers, times)) > _MOST_TIES * len(frame):
            advice = "name the column that tells the machines apart with --group"
            if group is not None:
                advice = f"check that {group!r} tells the machines apart, or leave out --order to keep the rows' order"
            raise ValueError(f"{ties:,} rows repeat the {order!r} of another row of their machine; {advice}")
        return cls(numbers, times)

    @property
    def count(self) -> int:
        return int(self.numbers.max()) + 1

    @cached_property
    def sorted(self) -> np.ndarray:
        """The rows by machine, and then by time."""
        return np.lexsort((self.times, self.numbers))

    @cached_property
    def first_rows(self) -> np.ndarray:
        return self.sorted[self.numbers[self.sorted].searchsorted(np.arange(self.count))]

    @cached_property
    def last_rows(self) -> np.ndarray:
        return self.sorted[self.numbers[self.sorted].searchsorted(np.arange(self.count), "right") - 1]

    @property
    def elapsed(self) -> np.ndarray:
        return self.times - self.times[self.first_rows][self.numbers]

    @property
    def remaining(self) -> np.ndarray:
        return self.times[self.last_rows][self.numbers] - self.times

    @cached_property
    def usual_step(self) -> float:
        steps = np.diff(self.times[self.sorted])[np.diff(self.numbers[self.sorted]) == 0]
        return float(np.median(steps[steps > 0])) if (steps > 0).any() else 1.0


def _numbers(column: pd.Series) -> np.ndarray:
    """Another letter case, or 1.0 for 1, is the same machine."""
    _require_filled(column, "its machine")
    codes, labels = pd.factorize(column)
    return pd.factorize(np.array([label_key(label_text(label)) for label in labels], object)[codes])[0]


def _times(column: pd.Series, kind: ColumnKind) -> np.ndarray:
    _require_filled(column, "its place in time")
    if kind is ColumnKind.NUMBER:
        return column.to_numpy(float)
    days = as_seconds(column, kind) / DAY if kind in TEMPORAL_KINDS else None
    if days is None or np.isnan(days).any():
        raise ValueError(f"the order {column.name!r} holds neither numbers nor readable dates; see --day-first")
    return days


def _require_filled(column: pd.Series, what: str) -> None:
    if (missing := column.isna()).any():
        raise ValueError(f"row {missing.idxmax()} has no {column.name!r}, so {what} is unknown")


def _ties(numbers: np.ndarray, times: np.ndarray) -> int:
    return int(pd.DataFrame({"machine": numbers, "time": times}).duplicated().sum())

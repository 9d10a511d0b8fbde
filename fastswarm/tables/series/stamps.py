"""Find the time of each row of a series, however it was logged."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta, timezone, tzinfo
from typing import Self

import numpy as np
import pandas as pd

from fastswarm.notes import ClosingMidnights, Note, NoYear
from fastswarm.tables.columns import ColumnKind
from fastswarm.tables.dates import (
    LEAP_YEAR,
    is_date_name,
    names_year,
    numbers_as_dates,
    parse_dates,
    since_midnight,
    with_leap_year,
)
from fastswarm.tables.names import mentions
from fastswarm.tables.series import date_parts
from fastswarm.tables.spelling import Spelling

_TIME_WORDS = set("date datetime timestamp time t ts ds period day week month quarter year ym ymd".split())
_TIMES_IN_CHINESE = re.compile("日期|时间|时刻|年月|月份|年份")
_DIGIT_FORMATS = {4: "%Y", 6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_SAMPLE_ROWS = 1000
_DAY = pd.Timedelta(days=1)


@dataclass(frozen=True, eq=False)
class Stamps:
    """Times are microseconds since 1970."""

    local: np.ndarray  # on the clock where they were logged
    offsets: np.ndarray | None  # of that clock from UTC, if the table tells
    zone: tzinfo | None  # in which to write them
    unit: str  # pandas' resolution for them
    name: str | None
    columns: tuple[str, ...]  # that they came from
    has_year: bool = True
    notes: tuple[Note, ...] = ()

    @property
    def steady(self) -> np.ndarray:
        """On a clock that never jumps."""
        return self.local if self.offsets is None else self.local - self.offsets

    def text(self, row: int) -> str:
        return str(pd.Timestamp(int(self.local[row]), unit="us"))

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, local=self.local[rows], offsets=None if self.offsets is None else self.offsets[rows])


@dataclass(frozen=True, eq=False)
class TypedFrame:
    """A table whose dates and numbers have been read."""

    frame: pd.DataFrame
    kinds: Mapping[str, ColumnKind]
    spelling: Spelling
    day_first: bool | str
    series: np.ndarray  # the number of each row's series


@dataclass(frozen=True, eq=False)
class _Found:
    dates: pd.Series
    columns: tuple[str, ...]
    has_year: bool = True


def names_time(name: str) -> bool:
    return mentions(name, _TIME_WORDS, _TIMES_IN_CHINESE)


def microseconds(dates: pd.Series | pd.DatetimeIndex) -> np.ndarray:
    return np.asarray(dates, "datetime64[us]").view(np.int64)


def find_stamps(table: TypedFrame, named: Sequence[str], spared: Collection[str]) -> Stamps | None:
    """From the `named` columns, or else the index or any that are not `spared`. None if nothing tells the time."""
    frame = table.frame
    if isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex) and not named:
        index = frame.index.to_timestamp() if isinstance(frame.index, pd.PeriodIndex) else frame.index
        return _stamps(_Found(index.to_series(frame.index, index.name), ()), table)
    names = list(named) or [name for name in frame.columns if name not in spared]
    found = _in_one_column(table, names, bool(named)) or _in_parts(table, names) or _in_clock(table, names)
    if found is None:
        for name in names:
            _require_no_time(name, table)
        return None
    if clock := date_parts.time_of_day(frame, table.kinds, found.dates, table.series, set(names) - {*found.columns}):
        found = _Found(
            (found.dates + clock.since_midnight).rename(found.dates.name), found.columns + clock.columns, found.has_year
        )
    return _stamps(replace(found, dates=found.dates.rename(found.dates.name or found.columns[0])), table)


def _in_one_column(table: TypedFrame, names: Sequence[str], is_named: bool) -> _Found | None:
    """Of several, such as the day of a forecast and the hour that it is for, the one that tells most rows apart."""
    readings = (_as_dates(name, table, is_named and len(names) == 1) for name in names)
    found = [own for own in readings if own]
    if len(found) > 1:
        return max(found, key=lambda own: own.dates.nunique())
    return found[0] if found else None


def _as_dates(name: str, table: TypedFrame, is_named: bool) -> _Found | None:
    column = table.frame[name]
    kind = table.kinds[name]
    if kind is ColumnKind.NUMBER and column.dtype.kind in "fiu" and (is_named or not _is_year_of_dates(name, table)):
        dates = _numbers_as_dates(name, column, is_named)
        return None if dates is None else _Found(dates.rename(name), (name,))
    if kind is ColumnKind.TEXT and (is_named or names_time(name) or _looks_like_time(column)):
        return _without_year(name, column.astype("string"), table)
    if kind is not ColumnKind.DATE:
        return None
    if isinstance(column.dtype, pd.PeriodDtype):
        return _Found(column.dt.to_timestamp(), (name,))
    if isinstance(column.dtype, pd.StringDtype):  # the reader could not read them
        return _without_year(name, column, table) or _Found(_parsed(name, column, table), (name,))
    date_format = table.spelling.date_format
    return _Found(pd.to_datetime(column), (name,), date_format is None or names_year(date_format))


def _is_year_of_dates(name: str, table: TypedFrame) -> bool:
    """Rather than of yearly values."""
    if date_parts.part_of(name) != "year":
        return False
    return bool(pd.DataFrame({"year": table.frame[name].array, "series": table.series}).duplicated().mean() > 0.4)


def _without_year(name: str, texts: pd.Series, table: TypedFrame) -> _Found | None:
    if (months := date_parts.counted_months(texts)) is not None:
        return _Found(months.rename(name), (name,), has_year=False)
    completed = with_leap_year(texts)
    return None if completed is None else _Found(_parsed(name, completed, table).rename(name), (name,), has_year=False)


def _parsed(name: str, texts: pd.Series, table: TypedFrame) -> pd.Series:
    try:
        return parse_dates(texts, table.day_first, table.spelling.day_first)[0]
    except ValueError as error:
        raise ValueError(f"column {name!r}: {error}, or give its --date-format") from None


def _numbers_as_dates(name: str, column: pd.Series, is_named: bool) -> pd.Series | None:
    """Digits such as 202401 have to rise or fall with the rows, unless the column's name says that they are dates."""
    is_called_time = is_named or names_time(name) or name.lower() == "年"
    hundreds = 100 * column.astype(float)
    if is_called_time and (column % 1).any() and (hundreds - hundreds.round()).abs().max() < 1e-6:  # 2024.01
        return _by_digits(hundreds.round(), 6) if hundreds.max() < 10**6 else numbers_as_dates(name, column, is_named)
    whole = column.dropna()
    if len(whole) and not (whole % 1).any() and 0 < whole.min() <= whole.max() < 1e14:
        digits = len(str(int(whole.max())))
        is_year = digits == 4 and (is_named or date_parts.part_of(name) == "year")
        is_likely = is_year or (digits > 4 and (is_called_time or is_in_order(whole)))
        if is_likely and digits in _DIGIT_FORMATS and (dates := _by_digits(column, digits)) is not None:
            return dates
    return numbers_as_dates(name, column, is_named or _steps_like_serials(whole))


def _steps_like_serials(values: pd.Series) -> bool:
    """Excel's days from 1982 to 2050, in even steps or in months. A meter's readings rise unevenly."""
    steps = values.diff().abs().round(3).dropna()
    if len(steps) < 8 or not 30_000 <= values.min() <= values.max() <= 55_000 or not is_in_order(values):
        return False
    return bool(max(steps.value_counts(normalize=True).iloc[0], steps.between(28, 31).mean()) > 0.7)


def _by_digits(column: pd.Series, digits: int) -> pd.Series | None:
    if not 1700 <= column.min() / 10 ** (digits - 4) <= column.max() / 10 ** (digits - 4) < 2200:
        return None
    numbers = column.astype("Int64")
    hour = 10 ** max(digits - 10, 0)
    ends_day = (numbers % (100 * hour) == 24 * hour).fillna(False) & (digits >= 10)
    texts = (numbers - 24 * hour * ends_day).astype("string")
    dates = pd.to_datetime(texts, format=_DIGIT_FORMATS[digits], errors="coerce")
    return dates.mask(ends_day, dates + _DAY) if dates.count() == column.count() else None


def is_in_order(values: pd.Series) -> bool:
    steps = np.diff(values.to_numpy(float))
    return len(steps) > 0 and max(np.mean(steps > 0), np.mean(steps < 0)) > 0.8


def _in_parts(table: TypedFrame, names: Sequence[str]) -> _Found | None:
    if not (parts := date_parts.date_columns(names)):
        return None
    dates = date_parts.assemble(table.frame, parts)
    return None if dates is None else _Found(dates.rename("date"), tuple(parts.values()), "year" in parts)


def _in_clock(table: TypedFrame, names: Sequence[str]) -> _Found | None:
    """Times of day alone: a new day begins where they start over."""
    for name in names:
        if table.kinds[name] is ColumnKind.TIME:
            times = since_midnight(table.frame[name])
            days = _turns(times, table.series, pd.Timedelta(hours=1))  # a clock change goes back by no more
            return _Found((pd.Timestamp(LEAP_YEAR, 1, 1) + times + days * _DAY).rename(name), (name,), has_year=False)
    return None


def _direction(jumps: pd.Series) -> int:
    """1 if the rows mostly go forward in time, and -1 if the newest come first."""
    return 1 if (jumps > 0).sum() >= (jumps < 0).sum() else -1


def _turns(times: pd.Series, series: np.ndarray, least: pd.Timedelta) -> np.ndarray:
    """How often a cycle has started over by each row: a jump against the rows' direction by more than `least`."""
    jumps = times.groupby(series).diff()
    direction = _direction(jumps / _DAY)
    is_turn = direction * jumps < -least
    turns = (direction * is_turn).groupby(series).cumsum()
    return (turns - turns.groupby(series).transform("min")).to_numpy()


def _looks_like_time(column: pd.Series) -> bool:
    """Many different texts that have three groups of digits, a clock, or a year and more digits."""
    texts = pd.Series(column.head(50 * _SAMPLE_ROWS).dropna().unique()[:_SAMPLE_ROWS]).astype("string")
    pattern = r"\d{1,4}\D{1,5}\d{1,2}\D{1,5}\d{1,4}|\d:\d\d|^(?:19|20)\d\d\D{1,3}\d"
    return len(texts) > 12 and texts.str.contains(pattern).mean() > 0.7


def _require_no_time(name: str, table: TypedFrame) -> None:
    """Numbers that are called a time may still count the steps; `log.py` sees to that."""
    column = table.frame[name]
    if table.kinds[name] is not ColumnKind.TEXT:
        return
    if is_date_name(name) or _looks_like_time(column) or (names_time(name) and column.nunique() > 12):
        raise not_understood(name, column)


def not_understood(name: str, column: pd.Series) -> ValueError:
    return ValueError(
        f"column {name!r} looks like time, but {str(column.dropna().iloc[0])[:40]!r} was not understood; "
        f"give its --date-format, or take the rows in order with --drop {name!r}"
    )


def _stamps(found: _Found, table: TypedFrame) -> Stamps:
    dates = found.dates
    if dates.isna().any():
        place = ", ".join(map(repr, found.columns)) or "its index"
        raise ValueError(f"row {dates.index[dates.isna()][0]} has no date that can be read in {place}")
    notes: list[Note] = []
    written = dates.dt.tz_localize(None)
    if not found.has_year:
        written = _with_years(written, table.series)
        notes.append(NoYear(found.columns[0], written.min().year))
    local = microseconds(written)
    zone = dates.dt.tz
    offsets = local - microseconds(dates.dt.tz_convert(None)) if zone else None
    if changes := table.spelling.utc_offsets.get(found.columns[0] if found.columns else ""):
        since, seconds = np.array(changes).T
        offsets = seconds[np.maximum(np.searchsorted(since, local / 1e6, "right") - 1, 0)].astype(np.int64) * 10**6
        local = local + offsets if found.columns[0] in table.spelling.in_utc else local
        zone = timezone(timedelta(seconds=seconds[-1]))
    if (closing := _closing_midnights(local, table.series)).any():
        local = local + closing * (_DAY // pd.Timedelta(microseconds=1))
        notes.append(ClosingMidnights(int(closing.sum())))
    return Stamps(local, offsets, zone, dates.dt.unit, dates.name, found.columns, found.has_year, tuple(notes))


def _with_years(dates: pd.Series, series: np.ndarray) -> pd.Series:
    """For dates in `LEAP_YEAR`. The years are chosen so that the rows have a 29 February just where those do."""
    if dates.max() > pd.Timestamp(LEAP_YEAR + 1, 1, 1):  # they were counted
        return dates
    years = _turns(dates, series, 183 * _DAY) + dates.dt.year - LEAP_YEAR
    leap_days = years[(dates.dt.month == 2) & (dates.dt.day == 29)]
    first = LEAP_YEAR + 4 - leap_days.iloc[0] % 4 if len(leap_days) else LEAP_YEAR + 1
    days = pd.to_datetime(pd.DataFrame({"year": first + years, "month": dates.dt.month, "day": dates.dt.day}))
    return days + (dates - dates.dt.normalize())


def _closing_midnights(local: np.ndarray, series: np.ndarray) -> np.ndarray:
    """The rows at 00:00, if those come at the end of their days."""
    day = _DAY // pd.Timedelta(microseconds=1)
    is_midnight = local % day == 0
    if is_midnight.all() or not is_midnight.any():
        return np.zeros(len(local), bool)
    times = pd.Series(local).groupby(series)
    jumps = times.diff()
    direction = _direction(jumps)
    is_sorted = (direction * jumps[~is_midnight] < 0).mean() < 0.05
    row_before = (times.shift(direction) - local)[is_midnight].dropna()
    return is_midnight & bool(is_sorted and row_before.between(day / 2, day - 1).mean() > 0.8)

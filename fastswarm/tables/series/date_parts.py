"""Dates and times of day whose parts stand in separate columns."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from fastswarm.tables.columns import ColumnKind
from fastswarm.tables.dates import LEAP_YEAR, since_midnight
from fastswarm.tables.names import name_key

_SPELLINGS = {
    "year": "year yr yyyy yy 年 年份 年度",
    "quarter": "quarter qtr 季度",
    "month": "month mon mo mm mnth 月 月份",
    "week": "week wk weekofyear 周 周次",
    "day": "day dd dy dayofmonth 日",
    "day_of_year": "doy dayofyear",
    "hour": "hour hr hh hourending he 时 小时 时刻 时间 time",
    "minute": "minute min mi mn 分 分钟",
    "second": "second sec ss 秒",
    "slot": "period slot interval tradingperiod settlementperiod 时段 点位",
}
_PARTS = {spelling: part for part, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_SLOTS_IN_A_DAY = 24, 48, 96, 144, 288


class TimeOfDay(NamedTuple):
    since_midnight: pd.Series
    columns: tuple[str, ...]


def part_of(name: str) -> str | None:
    return _PARTS.get(name_key(name).lstrip("#"))


def _by_part(names: Collection[str]) -> dict[str, str]:
    return {part: name for name in reversed(list(names)) if (part := part_of(name))}


def date_columns(names: Sequence[str]) -> dict[str, str]:
    """By part, those that together make a date; none if that would not take two."""
    found = _by_part(names)
    for parts in "year month day", "year day_of_year", "year week", "year month", "year quarter", "month day":
        if found.keys() >= set(parts.split()):
            return {part: found[part] for part in parts.split()}
    return {}


def assemble(frame: pd.DataFrame, columns: Mapping[str, str]) -> pd.Series | None:
    """Missing where the parts make no date; None if they mostly do not."""
    parts = pd.DataFrame({part: _whole_numbers(frame[name]) for part, name in columns.items()})
    year = parts.get("year", LEAP_YEAR)
    year = np.where(year < 69, year + 2000, np.where(year < 100, year + 1900, year))  # as strptime's %y
    month = 3 * parts["quarter"] - 2 if "quarter" in parts else parts.get("month", 1)
    days = pd.DataFrame({"year": year, "month": month, "day": parts.get("day", 1)}, frame.index)
    dates = pd.to_datetime(days, errors="coerce")
    if "day_of_year" in parts:
        dates += pd.to_timedelta(parts["day_of_year"] - 1, "D")
    if "week" in parts:  # its Monday, as in ISO 8601: the first week has 4 January
        dates += pd.to_timedelta(7 * parts["week"] - 4 - (dates.dt.day_of_week + 3) % 7, "D")
    return dates if dates.notna().mean() > 0.7 else None


def _whole_numbers(column: pd.Series) -> pd.Series:
    """Also of "March", "Q1" and "3月"."""
    if column.dtype.kind in "fiu":
        return column.astype(float)
    texts = column.astype("string").str.strip().str.lower()
    months = texts.str[:3].map({name: number for number, name in enumerate(_MONTHS, 1)})
    return pd.to_numeric(texts.str.extract(r"^\D?(\d+)\D{0,2}$")[0]).astype(float).fillna(months.astype(float))


def counted_months(texts: pd.Series) -> pd.Series | None:
    """For texts such as 1-12 and then 2-01, which count years and months; None for any others."""
    if not all(re.fullmatch(r"\d\d?-\d\d", text) for text in texts.dropna().head(200)):
        return None
    years, months = texts.str.extract(r"(\d+)-(\d+)").astype(float).to_numpy().T
    if len(texts) <= 12 or not (np.diff(12 * years + months) == 1).all():
        return None
    parts = {"year": LEAP_YEAR + 1 + years - years[0], "month": months, "day": 1}
    return pd.to_datetime(pd.DataFrame(parts, texts.index))


def time_of_day(
    frame: pd.DataFrame, kinds: Mapping[str, ColumnKind], dates: pd.Series, series: np.ndarray, free: Collection[str]
) -> TimeOfDay | None:
    """What the `free` columns add to `dates`, if those are days that come more than once."""
    names = [name for name in frame.columns if name in free]
    is_days = (dates == dates.dt.normalize()).all()
    if not (names and is_days and pd.DataFrame({"day": dates.array, "series": series}).duplicated().any()):
        return None
    for name in names:
        if kinds[name] is ColumnKind.TIME:
            return TimeOfDay(since_midnight(frame[name]), (name,))
    found = _by_part(names)
    if "hour" in found:
        columns = {part: found[part] for part in ("hour", "minute", "second") if part in found}
        parts = {part: _whole_numbers(frame[name]) for part, name in columns.items()}
        hours = parts["hour"]
        if hours.max() > 24:
            return _hours_and_minutes(hours, found["hour"])
        seconds = 3600 * hours + 60 * parts.get("minute", 0) + parts.get("second", 0)
        return TimeOfDay(pd.to_timedelta(seconds.round(), "s"), tuple(columns.values()))
    if "slot" in found and (slots := _whole_numbers(frame[found["slot"]])).nunique() in _SLOTS_IN_A_DAY:
        return TimeOfDay(pd.to_timedelta((slots - slots.min()) * 86_400 / slots.nunique(), "s"), (found["slot"],))
    return None


def _hours_and_minutes(digits: pd.Series, name: str) -> TimeOfDay | None:
    """Such as 930 and 1415."""
    hours, minutes = divmod(digits, 100)
    if hours.max() > 24 or minutes.max() > 59 or not hours.any():
        return None
    return TimeOfDay(pd.to_timedelta(60 * hours + minutes, "min"), (name,))

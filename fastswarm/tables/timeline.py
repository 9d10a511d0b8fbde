"""Put a user's series on evenly spaced steps."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.settings.variants import ForecastSettings
from fastswarm.tables.cells import is_temporal
from fastswarm.tables.dates import numbers_as_dates, parse_dates, temporal_kind
from fastswarm.tables.names import find_columns

_MOST_REPEATS = 0.02  # more than this share of repeated timestamps is several series, not a clock change


@dataclass
class Timeline:
    """One row per step. Rows after the last target only carry dates and known inputs."""

    frame: pd.DataFrame  # the target, then the other inputs; NaN where missing. Indexed by date, if dated.
    step: str | None  # a pandas frequency
    notes: list[str] = field(default_factory=list)

    @property
    def target(self) -> np.ndarray:
        """Up to the last observed value."""
        values = self.frame.iloc[:, 0].to_numpy()
        return values[: len(values) - int(np.isnan(values[::-1]).argmin())]

    def index(self, length: int) -> pd.Index:
        """The first `length` steps, also past the end."""
        if self.step is None:
            return pd.RangeIndex(length)
        return pd.date_range(self.frame.index[0], periods=length, freq=self.step, name=self.frame.index.name)


def as_frame(series: Any) -> pd.DataFrame:
    if isinstance(series, pd.Series):
        series = series.to_frame("y" if series.name is None else series.name)
    frame = series if isinstance(series, pd.DataFrame) else pd.DataFrame(np.asarray(series, float))
    if frame.empty:
        raise ValueError("the series is empty")
    return frame.rename(columns=str)


def make_timeline(series: Any, settings: ForecastSettings, step: str | None = None, fitted: bool = False) -> Timeline:
    """A `fitted` model knows its `step`, and takes a lone column under any name."""
    frame = as_frame(series)
    dates, date_columns = _find_dates(frame, settings)
    others = [name for name in frame.columns if name not in date_columns]
    if not others:
        raise ValueError("the series has dates but no values")
    only = len(others) == 1 and fitted
    target = find_columns([settings.target], list(frame.columns)) if settings.target and not only else others[-1:]
    inputs = [find_columns(names, list(frame.columns)) for names in (settings.past_inputs, settings.known_inputs)]
    names = target + inputs[0] + inputs[1]
    if len(target) != 1 or len(set(names)) < len(names):
        raise ValueError("name one target; and a column can be only one of target, past input and known input")
    if wrong := [name for name in names if frame[name].dtype.kind not in "fiub"]:
        raise ValueError(f"column {wrong[0]!r} is not numeric, so it cannot be forecast or used as an input")
    values = frame[names].astype(float)
    if np.isinf(values.to_numpy()).any() or values.isna().all().any():
        raise ValueError("a column of the series is infinite somewhere, or has no values")
    timeline = Timeline(values.reset_index(drop=True), None) if dates is None else _on_dates(values, dates, step)
    timeline.frame = timeline.frame.iloc[int(timeline.frame.iloc[:, 0].notna().to_numpy().argmax()) :]
    if missing := int(np.isnan(timeline.target).sum()):
        timeline.notes.append(
            f"{missing:,} steps have no value: as inputs they repeat the last one, and are not scored"
        )
    return timeline


def _find_dates(frame: pd.DataFrame, settings: ForecastSettings) -> tuple[pd.Series | None, list[str]]:
    if isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex) and settings.date not in frame.columns:
        index = frame.index.to_timestamp() if isinstance(frame.index, pd.PeriodIndex) else frame.index
        return index.to_series(index=frame.index, name=index.name), []
    kinds = {name: _temporal_kind(column) for name, column in frame.items()}
    for name in find_columns([settings.date], list(frame.columns)) if settings.date else frame.columns:
        column = frame[name]
        dates = None
        if is_temporal(column) and kinds[name] == "date":
            dates = column.dt.to_timestamp() if isinstance(column.dtype, pd.PeriodDtype) else pd.to_datetime(column)
        elif column.dtype.kind in "fiu" and frame.shape[1] > 1 and name != (settings.target or frame.columns[-1]):
            dates = numbers_as_dates(name, column, named_as_date=bool(settings.date))
            is_yearly = name.lower() in {"year", "年", "年份"} or bool(settings.date)
            if is_yearly and column.is_unique and column.isin(range(1700, 2200)).all():
                dates = pd.to_datetime(column.astype(int).astype(str), format="%Y")
        elif kinds[name] == "date":
            dates = parse_dates(column.astype("string"), settings.day_first)
        if dates is not None:
            clocks = [other for other, kind in kinds.items() if kind == "time"][:1]
            if clocks and (dates == dates.dt.normalize()).all():
                clock = frame[clocks[0]].astype("string").str.replace(r"^(\d\d)\.(\d\d)\.", r"\1:\2:", regex=True)
                dates = dates + (pd.to_datetime("2000-01-01 " + clock, format="mixed") - pd.Timestamp("2000-01-01"))
            return dates.rename(name), [name, *clocks]
    if settings.date:
        raise ValueError(f"column {settings.date!r} does not hold dates; leave it out to take the rows in order")
    return None, []


def _temporal_kind(column: pd.Series) -> str | None:
    if column.dtype.kind in "fiub":
        return None
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return "date"
    return temporal_kind([str(value) for value in column.dropna().head(200)])


def _on_dates(values: pd.DataFrame, dates: pd.Series, step: str | None) -> Timeline:
    if dates.isna().any():
        raise ValueError(f"row {dates.isna().idxmax()} has no date")
    values = values.set_axis(pd.DatetimeIndex(dates))
    notes = []
    if not values.index.is_monotonic_increasing:
        values = values.sort_index(kind="stable")
        notes.append("the rows were not in time order, and were sorted")
    if (repeated := values.index.duplicated()).any():
        distinct = values[~values.reset_index(names="\0").duplicated().to_numpy()]
        if distinct.index.duplicated().sum() > max(1, _MOST_REPEATS * len(values)):
            first = distinct.index[distinct.index.duplicated()][0]
            raise ValueError(f"{first} and many more times occur twice with different values; is this several series?")
        notes.append(f"{repeated.sum():,} repeated timestamps were averaged, the first at {values.index[repeated][0]}")
        values = distinct.groupby(level=0).mean()
    step = step or _find_step(values.index)
    if step[-1] not in "BSE" and (values.index[-1] - values.index[0]) / _duration(step) > 3 * len(values):
        raise ValueError(f"most steps of {step} are missing; resample the series, or keep one unbroken stretch")
    grid = pd.date_range(values.index[0], values.index[-1] + _duration(step) / 4, freq=step, name=dates.name)
    places = (
        grid.get_indexer(values.index, method="nearest", tolerance=_duration(step) / 4) if len(grid) else np.array([-1])
    )
    if (astray := (places < 0) | (np.diff(places, prepend=-2) == 0)).any():
        raise ValueError(f"{values.index[astray.argmax()]} does not fit the step of {step}; resample the series")
    return Timeline(values.set_axis(grid[places]).reindex(grid), step, notes)


def _duration(step: str) -> pd.Timedelta:
    return pd.date_range("2001-01-01", periods=13, freq=step).diff()[1:].min()


def _find_step(index: pd.DatetimeIndex) -> str:
    if len(index) < 3:
        raise ValueError("the series is too short")
    gaps = pd.Series(index[1:] - index[:-1])
    usual = gaps.mode().iloc[0] if (gaps == gaps.mode().iloc[0]).mean() > 0.3 else gaps.median()
    if usual >= pd.Timedelta(days=28) and (index.is_month_start.all() or index.is_month_end.all()):
        return f"{round(usual.days / 30.44)}M{'S' if index.is_month_start.all() else 'E'}"
    if usual >= pd.Timedelta(days=28) and index.day.nunique() == 1:
        raise ValueError("monthly dates must be the first or the last day of the month")
    if usual == pd.Timedelta(days=1) and len(index) > 10 and (index.day_of_week < 5).all():
        return "B"
    if usual % pd.Timedelta(days=1) == pd.Timedelta(0) and (index == index.normalize()).all():
        return f"{usual.days}D"
    # A logger's clock jitters: take a round step if that is all but the usual one.
    rounded = next((r for unit in ("h", "min", "s") if abs((r := usual.round(unit)) - usual) < usual / 50), usual)
    return pd.tseries.frequencies.to_offset(rounded).freqstr


def step_seconds(step: str) -> float:
    index = pd.date_range("2001-01-01", periods=61, freq=step)
    return (index[-1] - index[0]).total_seconds() / 60

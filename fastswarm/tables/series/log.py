"""A table as a log of one series or many: its rows' times and series, and its columns' roles."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.flaws import flaw_in_frame
from fastswarm.notes import DayRows, Note, Unused
from fastswarm.settings.reading import ReadSettings
from fastswarm.settings.variants import ForecastSettings
from fastswarm.tables.cells import unmasked
from fastswarm.tables.columns import ColumnKind, ColumnTyper, KnownColumn, spelling_of
from fastswarm.tables.counters import is_id_name
from fastswarm.tables.dates import is_date_name
from fastswarm.tables.frames import Provenance, as_pandas, column_names
from fastswarm.tables.names import find_columns, match_name
from fastswarm.tables.series.calendar import DAY, SECOND
from fastswarm.tables.series.date_parts import part_of
from fastswarm.tables.series.day_rows import minutes_of_columns
from fastswarm.tables.series.roles import Roles, default_target, require_numbers, why_no_target
from fastswarm.tables.series.stamps import Stamps, TypedFrame, find_stamps, is_in_order, names_time, not_understood
from fastswarm.tables.series.steps import counted_positions
from fastswarm.tables.spelling import Spelling

_DAY_ROWS_TARGET = "value"
_FLAGS = {"b": KnownColumn(ColumnKind.NUMBER)}  # true and false can be forecast as numbers


@dataclass(frozen=True, eq=False)
class Log:
    table: TypedFrame
    roles: Roles
    labels: pd.Index | None  # of the series
    stamps: Stamps | None
    counts: np.ndarray | None  # each row's position, if it has no stamp
    notes: list[Note]


def as_frame(series: Any) -> pd.DataFrame:
    series = as_pandas(series)
    if isinstance(series, pd.Series):
        series = series.to_frame("y" if series.name is None else series.name)
    frame = series if isinstance(series, pd.DataFrame) else pd.DataFrame(np.asarray(unmasked(series), float))
    if frame.empty:
        raise ValueError("the series is empty")
    if isinstance(frame.index, pd.MultiIndex):
        frame = frame.reset_index()
    return frame.set_axis(column_names(frame), axis=1)


def with_future(history: Any, future: Any, targets: Sequence[str]) -> tuple[pd.DataFrame, Spelling]:
    """As one frame, with its spelling. Dates that were read from text with UTC offsets are put on one clock."""
    frames = [as_frame(history), as_frame(future).drop(columns=list(targets), errors="ignore")]
    own, other = (Provenance.of(table).spelling for table in (history, future))
    shared = own.utc_offsets.keys() & other.utc_offsets.keys() & set(frames[0].columns) & set(frames[1].columns)
    for name in shared:
        changes = []
        for frame, spelling in zip(frames, (own, other), strict=True):
            shift = 0 if name in spelling.in_utc else spelling.utc_offsets[name][0][1]
            frame[name] = frame[name] - pd.Timedelta(seconds=shift)
            changes += [(since - shift, offset) for since, offset in spelling.utc_offsets[name]]
        own = replace(own, in_utc=(*own.in_utc, name), utc_offsets={**own.utc_offsets, name: tuple(sorted(changes))})
    return pd.concat(frames), own


def read_log(
    frame: pd.DataFrame, settings: ForecastSettings, roles: Roles, spelling: Spelling, is_fitted: bool = False
) -> Log:
    """`spelling` is that of the frame's file. A fitted model takes a lone column of values under any name."""
    names = list(frame.columns)
    lost_target = len(roles.targets) == 1 and not find_columns(roles.targets, names, strict=False)
    wanted = roles.targets
    roles = (replace(roles, targets=()) if lost_target else roles).among(names)
    series, labels = _series(frame, roles.group)
    table = _typed(frame, settings, roles, spelling, series)
    has_dated_index = isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex)
    named = find_columns([settings.date] if settings.date else [], names, strict=not has_dated_index)
    steps_of_a_day = minutes_of_columns([name for name in names if name not in roles.values])
    stamps = find_stamps(table, named, _spared(table, roles) | steps_of_a_day.keys())
    notes = list(stamps.notes) if stamps else []
    if stamps and steps_of_a_day and not roles.targets and not (stamps.local % DAY).any():
        roles = replace(roles, targets=wanted or (_DAY_ROWS_TARGET,))
        first, *_, last = steps_of_a_day
        table, stamps = _by_steps(table, stamps, steps_of_a_day, roles)
        notes.append(DayRows(first, last))

    taken = {*roles.values, roles.group, *(stamps.columns if stamps else named)}
    free = [name for name in table.frame.columns if name not in taken]
    if not roles.targets:
        if lost_target and not (is_fitted and sum(table.kinds[name] is ColumnKind.NUMBER for name in free) == 1):
            find_columns(wanted, names)  # raises, with the likely names
        target, passed_over = default_target(table, free)
        roles = replace(roles, targets=(target,))
        notes += passed_over
        free.remove(target)
    require_numbers(table, roles.targets)
    return Log(table, roles, labels, stamps, None if stamps else _counts(table, named, free), notes)


def _series(frame: pd.DataFrame, group: str | None) -> tuple[np.ndarray, pd.Index | None]:
    if group is None:
        return np.zeros(len(frame), np.int64), None
    series, labels = pd.factorize(frame[group])
    if (series < 0).any():
        raise ValueError(f"row {frame.index[series.argmin()]} has no {group!r}, so its series is unknown")
    return series, pd.Index(labels, name=group)


def _typed(
    frame: pd.DataFrame, settings: ForecastSettings, roles: Roles, spelling: Spelling, series: np.ndarray
) -> TypedFrame:
    """Dates are converted. Other text stays as it is, for a schema to read."""
    given = ReadSettings(day_first=settings.day_first, date_format=settings.date_format)
    typer = ColumnTyper(given, spelling)
    plain = ColumnTyper(ReadSettings(day_first=settings.day_first), replace(spelling, date_format=None))
    parsed = {
        name: (plain if name in roles.values else typer).read_series(name, column, _FLAGS.get(column.dtype.kind))
        for name, column in frame.items()
        if name != roles.group
    }
    dates = {name: column for name, column in parsed.items() if column.kind is ColumnKind.DATE}
    for column in dates.values():
        if column.flaw:
            raise ValueError(flaw_in_frame(column.flaw))
    typed = pd.DataFrame(frame).assign(**{name: column.values for name, column in dates.items()})
    kinds = {name: parsed[name].kind if name in parsed else ColumnKind.LABELS for name in frame.columns}
    spelling = spelling_of(parsed, replace(spelling, date_format=typer.spelling.date_format))
    return TypedFrame(typed, kinds, spelling, settings.day_first, series)


def _spared(table: TypedFrame, roles: Roles) -> set[str]:
    """The columns that cannot be the dates. An input may be a part of them, and the last column may be the target."""
    spared = {*roles.targets, *(name for name in roles.inputs if not part_of(name))}
    if roles.group:
        spared.add(roles.group)
    last = table.frame.columns[-1]
    is_called_time = names_time(last) or part_of(last)
    if not roles.targets and table.kinds[last] is ColumnKind.NUMBER and (len(table.kinds) == 1 or not is_called_time):
        spared.add(last)
    return spared


def _by_steps(table: TypedFrame, stamps: Stamps, minutes: dict[str, int], roles: Roles) -> tuple[TypedFrame, Stamps]:
    """A row for each step, from a row for each day."""
    require_numbers(table, [name for name in minutes if table.kinds[name] is not ColumnKind.EMPTY])
    (target,) = roles.targets
    days = np.arange(len(table.frame)).repeat(len(minutes))
    frame = table.frame[list(roles.inputs)].iloc[days].assign(**{target: table.frame[list(minutes)].to_numpy().ravel()})
    stamps = stamps.take(days)
    times = np.tile(list(minutes.values()), len(table.frame)) * 60 * SECOND
    kinds = {**table.kinds, target: ColumnKind.NUMBER}
    by_steps = replace(table, frame=frame, kinds=kinds, series=table.series[days])
    return by_steps, replace(stamps, local=stamps.local + times)


def _counts(table: TypedFrame, named: Sequence[str], free: Sequence[str]) -> np.ndarray:
    """Rows follow a column that counts their steps, or else their own order."""
    for name in named or free:
        column = table.frame[name]
        is_called_time = bool(named) or names_time(name) or bool(match_name(name, ["step", "cycle"]))
        if column.dtype.kind not in "fiu":
            continue
        is_counter = why_no_target(name, column, table.kinds[name], table.series) is Unused.COUNTER
        if is_called_time or (is_counter and is_id_name(name)):
            if (positions := counted_positions(column.to_numpy(float), table.series)) is not None:
                return positions
            if is_date_name(name) or (is_in_order(column) and column.nunique() > len(column) / 2):
                raise not_understood(name, column)
    if named:
        raise not_understood(named[0], table.frame[named[0]])
    return pd.Series(table.series).groupby(table.series).cumcount().to_numpy()

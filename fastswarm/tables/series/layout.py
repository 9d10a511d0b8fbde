"""Lay a log's rows out on their steps."""

from collections.abc import Collection
from dataclasses import replace
from datetime import timezone

import numpy as np
import pandas as pd

from fastswarm.notes import AveragedTimes, EmptySeries, MissingSteps, Note, SortedByTime
from fastswarm.settings.variants import MAX_HORIZON
from fastswarm.tables.cells import label_text
from fastswarm.tables.columns import ColumnKind
from fastswarm.tables.series.calendar import Calendar
from fastswarm.tables.series.log import Log
from fastswarm.tables.series.stamps import Stamps
from fastswarm.tables.series.steps import Placed, find_calendar, place
from fastswarm.tables.series.timeline import Dating, Timeline

_MOST_REPEATS = 0.02  # more than this share of repeated timestamps is several series, not a clock change
_MOST_STEPS_PER_ROW = 3


def lay_out(
    log: Log, values: np.ndarray, coded: Collection[int], calendar: Calendar | None, step: str | None
) -> Timeline:
    """`values` is [row][column of the roles], with categories in the `coded` columns.

    A model gives its `calendar`. Else it is found, with the user's `step` if there is one.
    """
    series = log.table.series
    has_value = _has_value(values, log)
    if not has_value.any():
        raise ValueError(f"column {log.roles.targets[0]!r} has no values")
    dating = None
    if log.stamps:
        calendar = calendar or find_calendar(log.stamps.take(has_value), series[has_value], step)
        placed = place(calendar, log.stamps, series, has_value)
        dating = _dating(log.stamps, calendar, placed.phases)
    elif step:
        raise ValueError("a step needs dates, and none were found; name their column with --date")
    else:
        assert log.counts is not None
        placed = Placed(np.arange(len(series)), log.counts, np.zeros(0), [])

    notes = log.notes + placed.notes
    rows = pd.DataFrame(values[placed.rows], pd.MultiIndex.from_arrays([series[placed.rows], placed.positions]))
    if (pd.Series(placed.positions).groupby(series[placed.rows]).diff() < 0).any():
        notes.append(SortedByTime())
    if not rows.index.is_unique:
        if not (dating and dating.calendar.resamples):
            rows, note = _without_copies(rows, log, placed.rows)
            notes.append(note)
        ways = {column: "last" if column in coded else "mean" for column in rows.columns}
        rows = rows.groupby(level=[0, 1]).agg(ways)
    return _on_steps(rows, log, dating, notes)


def _has_value(values: np.ndarray, log: Log) -> np.ndarray:
    """For each row, of any target."""
    return ~np.isnan(values[:, : len(log.roles.targets)]).all(axis=1)


def _dating(stamps: Stamps, calendar: Calendar, phases: np.ndarray) -> Dating:
    offsets = None
    if isinstance(stamps.zone, timezone):
        offsets = pd.Series(stamps.offsets, stamps.steady).sort_index()
        offsets = offsets[offsets.diff() != 0]
    return Dating(calendar, phases, stamps.name, stamps.columns, stamps.unit, stamps.has_year, stamps.zone, offsets)


def _without_copies(rows: pd.DataFrame, log: Log, sources: np.ndarray) -> tuple[pd.DataFrame, Note]:
    """What still repeats then has different values. `sources` are the rows' numbers in the log."""
    assert log.stamps
    repeats = rows.index.duplicated()
    is_distinct = ~rows.reset_index(names=["series", "position"]).duplicated().to_numpy()
    has_value = _has_value(rows.to_numpy(), log)
    clashes = rows.index[is_distinct & has_value].duplicated()
    if clashes.sum() > max(1, _MOST_REPEATS * len(rows)):
        first = log.stamps.text(sources[is_distinct & has_value][clashes.argmax()])
        raise ValueError(
            f"{first} and many more times occur twice with different values; if this is several series, "
            f"{_group_advice(log)}, or else average them with --step"
        )
    return rows[is_distinct], AveragedTimes(int(repeats.sum()), log.stamps.text(sources[repeats.argmax()]))


def _group_advice(log: Log) -> str:
    assert log.stamps
    frame = log.table.frame
    busiest = pd.Series(log.stamps.local).value_counts().iloc[0]
    for name in frame.columns:
        is_free = name not in (*log.roles.values, *log.stamps.columns) and log.table.kinds[name] is not ColumnKind.EMPTY
        if is_free and frame[name].nunique() <= 2 * busiest:
            keys = pd.DataFrame({"time": log.stamps.local, "label": frame[name].to_numpy()})
            if keys.duplicated().mean() <= _MOST_REPEATS:
                return f"pass --group {name!r}"
    return "name their column with --group"


def _on_steps(rows: pd.DataFrame, log: Log, dating: Dating | None, notes: list[Note]) -> Timeline:
    series, positions = (rows.index.get_level_values(level).to_numpy() for level in range(2))
    has_value = _has_value(rows.to_numpy(), log)
    observed = pd.Series(positions[has_value]).groupby(series[has_value]).agg(["min", "max", "size"])
    if (observed["max"] - observed["min"]).sum() > _MOST_STEPS_PER_ROW * observed["size"].sum():
        step = f" of {dating.calendar.step}" if dating else ""
        raise ValueError(f"most steps{step} have no value; pass a longer --step, or keep one unbroken stretch")
    labels = log.labels
    if labels is not None:
        if len(empty := labels.delete(observed.index)):
            notes.append(EmptySeries([label_text(label) for label in empty]))
        labels = labels[observed.index]

    series = observed.index.get_indexer(series)
    firsts = observed["min"].to_numpy()
    ages = positions - firsts[series]
    lengths = observed["max"].to_numpy() - firsts + 1
    is_kept = (series >= 0) & (ages >= 0) & (ages < lengths[series] + MAX_HORIZON)
    starts = np.append(0, (pd.Series(ages[is_kept]).groupby(series[is_kept]).max() + 1).cumsum())
    values = np.full((starts[-1], rows.shape[1]), np.nan)
    values[(starts[series] + ages)[is_kept]] = rows.to_numpy()[is_kept]
    if missing := int(lengths.sum() - observed["size"].sum()):
        notes.append(MissingSteps(missing))
    dating = dating and replace(dating, phases=dating.phases[observed.index])
    return Timeline(log.roles, values, starts, firsts, labels, dating, tuple(notes))

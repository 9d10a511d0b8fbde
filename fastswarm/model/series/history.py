"""From a user's table to a timeline, with the schema that turned its cells into numbers."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from fastswarm.model.schema import Feature, FeatureKind, Schema
from fastswarm.settings.variants import ForecastSettings
from fastswarm.tables.cells import label_text
from fastswarm.tables.columns import ColumnKind
from fastswarm.tables.series.calendar import Calendar
from fastswarm.tables.series.layout import lay_out
from fastswarm.tables.series.log import Log, read_log
from fastswarm.tables.series.roles import Roles
from fastswarm.tables.series.timeline import Timeline
from fastswarm.tables.spelling import Spelling

_INPUT_KINDS = FeatureKind.NUMBER, FeatureKind.FLAG, FeatureKind.CATEGORY


class History(NamedTuple):
    timeline: Timeline
    schema: Schema  # the targets, the past inputs and the known inputs, in that order


def read_history(
    frame: pd.DataFrame,
    settings: ForecastSettings,
    spelling: Spelling,
    check: Callable[[Iterable[str]], None] | None = None,
) -> History:
    """For training. `spelling` is that of the frame's file, and `check` is given the columns that will be used."""
    log = read_log(frame, settings, Roles.of(settings), spelling)
    if check:
        check([*log.roles.values, *(log.stamps.columns if log.stamps else ())])
    features = [*map(Feature, log.roles.targets), *(_input(name, log) for name in log.roles.inputs)]
    schema = Schema(tuple(features), spelling=replace(log.table.spelling, utc_offsets={}, in_utc=()))
    timeline = encoded_timeline(log, schema, None, settings.step)
    require_values(timeline, len(log.roles.targets))
    return History(timeline, schema)


def require_values(timeline: Timeline, columns: int) -> None:
    """In every series, of its first `columns`."""
    for series, column in np.argwhere(timeline.counts[:, :columns] == 0):
        raise ValueError(f"column {timeline.roles.values[column]!r} has no values{in_series(timeline, series)}")


def in_series(timeline: Timeline, series: int) -> str:
    return "" if timeline.labels is None else f" for {label_text(timeline.labels[series])!r}"


def _input(name: str, log: Log) -> Feature:
    column = log.table.frame[name].dropna()
    kind = log.table.kinds[name]
    if kind is ColumnKind.EMPTY:
        raise ValueError(f"column {name!r} has no values, so it cannot be an input")
    if kind is ColumnKind.NUMBER:
        return Feature(name)
    feature = Schema.fit(pd.DataFrame({name: column, "": 0.0})).features[0]
    if feature.kind not in _INPUT_KINDS:
        raise ValueError(f"column {name!r} holds dates or identifiers; an input has to be numbers or categories")
    return feature


def encoded_timeline(log: Log, schema: Schema, calendar: Calendar | None, step: str | None) -> Timeline:
    """The log's columns of values are the schema's features, whatever their names."""
    cells = log.table.frame[list(log.roles.values)].set_axis([feature.name for feature in schema.features], axis=1)
    encoded = schema.encode(cells)
    values = encoded.columns.take(slice(None))
    if (infinite := np.isinf(values)).any():
        row, column = np.argwhere(infinite)[0]
        raise ValueError(f"column {cells.columns[column]!r} is infinite in row {cells.index[row]}")
    is_blank = cells.isna().to_numpy()
    values[is_blank] = np.nan
    if encoded.unseen:
        labels = {name: [text for text in texts if text] for name, texts in encoded.unseen.labels.items()}
        if rows := int((values[:, list(schema.missing_codes)] < 0).any(axis=1).sum()):
            log = replace(log, notes=[*log.notes, replace(encoded.unseen, rows=rows, labels=labels)])
    return lay_out(log, values, schema.missing_codes, calendar, step)

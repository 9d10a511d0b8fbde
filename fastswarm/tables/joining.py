"""Join the tables of several files or sheets, each perhaps one class."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fastswarm.notes import Note, OfFile, Unused, WholeFiles
from fastswarm.settings.reading import DataSettings, ReadSettings
from fastswarm.tables.columns import ColumnKind
from fastswarm.tables.expectation import Expectation
from fastswarm.tables.frames import free_name
from fastswarm.tables.gathered import CLASS, FILE, LINE, Gathered
from fastswarm.tables.names import find_columns
from fastswarm.tables.parts import Part
from fastswarm.tables.reading.source import Reading, Source
from fastswarm.tables.roles import with_number_dates

_FEWEST_ROWS_PER_CLASS = 5  # in fewer, a measurement may be constant by chance


def join_tables(parts: Sequence[Part], settings: DataSettings, expected: Expectation | None = None) -> Gathered:
    """Each is read as `expected`, or else as the first one is written."""
    first = Source(parts[0].data, parts[0].settings(settings), expected).read()
    if expected is None:
        first = with_number_dates(first, settings, has_target=parts[0].label is None)
    if len(parts) == 1 and parts[0].label is None:
        return Gathered(first)
    needed = list(expected.kinds) if expected else _needed_columns(first, settings)
    filled = [name for name in needed if first.kinds[name] is not ColumnKind.EMPTY]
    like_first = expected or replace(first.expectation(filled), owner=parts[0].name)
    readings = [first, *(Source(part.data, part.settings(settings), like_first).read() for part in parts[1:])]
    for part, reading in zip(parts, readings, strict=True):
        reading.require_sound(needed)
        if not (expected or settings.features):
            _require_no_other_columns(part, reading, parts[0], first, settings)
    gathered = _joined(parts, readings, settings)
    return gathered if parts[0].label is None else _with_classes(gathered, parts, readings, settings)


def _needed_columns(first: Reading, settings: DataSettings) -> list[str]:
    names = list(first.frame.columns)
    dropped = find_columns(settings.drop, names, strict=False)
    kept = [name for name in names if name not in dropped]
    if not settings.features:
        return kept
    roles = [*settings.features, *settings.target, *filter(None, [settings.group, settings.order])]
    return list(dict.fromkeys(find_columns(roles, names) + ([] if settings.target else kept[-1:])))


def _require_no_other_columns(
    part: Part, reading: Reading, first_part: Part, first: Reading, settings: DataSettings
) -> None:
    names = list(reading.frame.columns)
    spared = {*first.frame.columns, *find_columns(settings.drop, names, strict=False)}
    if others := [name for name in names if name not in spared and reading.kinds[name] is not ColumnKind.EMPTY]:
        raise ValueError(
            f"{part.name} has columns that {first_part.name} lacks: {', '.join(others[:20])}; "
            "leave them out with --drop"
        )


def _joined(parts: Sequence[Part], readings: Sequence[Reading], settings: DataSettings) -> Gathered:
    """Under the first one's columns, with the rows numbered through from 1."""
    first = readings[0]
    frames = [reading.frame for reading in readings]
    kinds = {name: kind for reading in readings[::-1] for name, kind in reading.kinds.items()}
    named = [entry for entry in settings.drop if not entry.lstrip("-")[:1].isdigit()]  # perhaps in a later file only
    names = list(dict.fromkeys([*first.frame.columns, *find_columns(named, list(kinds), strict=False)]))
    frame = pd.concat([own[own.columns.intersection(names)] for own in frames], ignore_index=True)
    frame.index += 1
    categories = [name for name, kind in first.frame.dtypes.items() if isinstance(kind, pd.CategoricalDtype)]
    frame = frame.astype(dict.fromkeys(categories, "category"))
    kinds = {name: kinds[name] for name in names}
    notes: list[Note] = [
        OfFile(part.name, note) for part, own in zip(parts, readings, strict=True) for note in own.notes
    ]
    unsettled = [name for name, kind in kinds.items() if kind in {ColumnKind.TEXT, ColumnKind.EMPTY}]
    if unsettled:  # so that one file's spelling of a label gives way to the usual one
        retyped = Source(frame[unsettled], ReadSettings(na_values=settings.na_values)).read()
        frame[unsettled] = retyped.frame
        kinds |= retyped.kinds
        notes += retyped.notes
    files = np.repeat(np.arange(len(parts)), [len(own) for own in frames])
    keys = {
        FILE: pd.Categorical.from_codes(files, [part.name for part in parts]),
        LINE: np.concatenate([own.index for own in frames]),
    }
    facts = {name: value for name, value in first.facts.items() if name not in {"file", "sheet"}}
    reading = replace(
        first, label="the data", frame=frame, kinds=kinds, facts=facts | {"parts": len(parts)}, notes=notes
    )
    return Gathered(reading, pd.DataFrame(keys, frame.index))


def _with_classes(
    gathered: Gathered, parts: Sequence[Part], readings: Sequence[Reading], settings: DataSettings
) -> Gathered:
    keys = gathered.keys
    assert keys is not None
    frame = gathered.reading.frame
    of_parts = labels_of(parts, settings)
    labels = pd.Series(np.repeat(of_parts, [len(reading.frame) for reading in readings]), frame.index)
    if labels.value_counts().median() >= _FEWEST_ROWS_PER_CLASS and not settings.features:
        is_label = (frame.groupby(labels).nunique() == 1).all() & (frame.nunique() > 1)
        gathered = replace(gathered, unused=dict.fromkeys(frame.columns[is_label], Unused.CLASS_AGAIN))
    if settings.split == "auto" and not settings.group and pd.Series(of_parts).value_counts().min() > 1:
        gathered = replace(gathered, units=keys[FILE]).noting(WholeFiles())
    return gathered.with_columns({free_name(CLASS, frame.columns): labels}, are_targets=True)


def labels_of(parts: Sequence[Part], settings: DataSettings) -> np.ndarray:
    """Texts, or for a regression the numbers that they spell."""
    labels = np.array([part.label for part in parts], object)
    if settings.task != "regression":
        return labels
    numbers = pd.to_numeric(labels, errors="coerce").astype(float)
    if not np.isfinite(numbers).all():
        raise ValueError(
            f"the name {labels[~np.isfinite(numbers)][0]!r} is no number, so it cannot be a regression's target"
        )
    return numbers

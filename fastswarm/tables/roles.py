"""Give a table's columns their roles: features, targets and groups."""

import re

import numpy as np
import pandas as pd

from fastswarm.notes import Unused, UnusedColumns
from fastswarm.settings.reading import DataSettings
from fastswarm.tables.cells import holds_flags, is_identifier
from fastswarm.tables.columns import ColumnKind
from fastswarm.tables.dataset import Dataset
from fastswarm.tables.dates import numbers_as_dates
from fastswarm.tables.frames import is_made_up
from fastswarm.tables.names import find_columns
from fastswarm.tables.reading.source import Reading
from fastswarm.tables.targets import as_answers, infer_task, with_targets
from fastswarm.wording import UNUSED, reasons_text

_ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|uid|udi|idx|index)|#|no\.|s/?n|row|serial|(sample|row|serial|test|case)[ _]?(no\.?|number|#)"
    r"|unnamed: \d+|.*(序号|编号|序列号))|.*[a-z](Id|ID)|No"
)
_FEWEST_ROWS = 5
_UNUSABLE = {ColumnKind.DATE: Unused.DATE, ColumnKind.TIME: Unused.TIME, ColumnKind.EMPTY: Unused.EMPTY}


def assign_roles(reading: Reading, settings: DataSettings) -> Dataset:
    names = list(reading.frame.columns)
    group = find_columns([settings.group] if settings.group else [], names)
    chosen = find_columns(settings.features, names)
    targets = find_columns(settings.target, names)
    unused = dict.fromkeys(find_columns(settings.drop, names), Unused.DROPPED) | dict.fromkeys(group, Unused.GROUP)
    unused |= dict.fromkeys(_side_notes(reading, {*targets, *chosen}), Unused.SIDE_NOTE)
    targets = targets or reading.targets or [name for name in names if name not in unused][-1:]
    _require_usable(reading, targets, chosen, unused)
    for name in names:
        if name not in targets and name not in unused and (reason := _why_unused(reading, name, chosen)):
            unused[name] = reason
    features = [name for name in names if name not in targets and name not in unused]
    if not features:
        advice = "for one series use `fastswarm forecast`"
        if unused:
            advice = f"{reasons_text(list(unused.items())[:5])}; name features with --features"
        raise ValueError(f"{reading.label} has no feature column: {advice}")

    frame, notes = with_targets(reading.frame, targets)
    if len(frame) < _FEWEST_ROWS:
        raise ValueError(f"{reading.label} has {len(frame)} usable rows; at least {_FEWEST_ROWS} are needed")
    if guessed := {name: reason for name, reason in unused.items() if not reason.was_asked_for}:
        notes.append(UnusedColumns(guessed))
    task = infer_task(frame[targets]) if settings.task == "auto" else settings.task
    texts = [name for name in features if reading.kinds[name] is ColumnKind.TEXT]
    return Dataset(
        features=frame[features].astype({name: "category" for name in texts if not holds_flags(frame[name])}),
        targets=as_answers(frame[targets], task),
        task=task,
        settings=settings,
        groups=frame.groupby(group, dropna=False, observed=True).ngroup().to_numpy() if group else None,
        unused=unused,
        notes=reading.notes + notes,
        named=reading.named,
        file_columns=tuple(names),
        spelling=reading.spelling,
        facts=reading.facts,
    )


def _side_notes(reading: Reading, wanted: set[str]) -> list[str]:
    """All but empty columns without a name, beside columns that have one."""
    frame = reading.frame
    unnamed = [name for name in frame.columns if is_made_up(name)]
    if len(unnamed) == frame.shape[1]:
        return []
    return [name for name in unnamed if name not in wanted and frame[name].count() < len(frame) / 10]


def _require_usable(reading: Reading, targets: list[str], chosen: list[str], unused: dict[str, Unused]) -> None:
    if clash := set(targets) & {*unused, *chosen}:
        raise ValueError(f"column {min(clash)!r} is the target, so it cannot also be dropped, a feature or the group")
    for name in targets:
        if reason := _UNUSABLE.get(reading.kinds[name]):
            raise ValueError(f"the target {name!r} is {UNUSED[reason]}; name another with --target")
    for name in chosen:
        if name not in unused and (reason := _UNUSABLE.get(reading.kinds[name])):
            raise ValueError(f"column {name!r} is {UNUSED[reason]}, so it cannot be a feature")


def _why_unused(reading: Reading, name: str, chosen: list[str]) -> Unused | None:
    if chosen:
        return None if name in chosen else Unused.NOT_CHOSEN
    column = reading.frame[name]
    kind = reading.kinds[name]
    if kind is ColumnKind.NUMBER:
        return _why_numbers_unused(name, column)
    if kind is ColumnKind.TEXT and not isinstance(column.dtype, pd.CategoricalDtype):
        return Unused.IDENTIFIER if is_identifier(column.nunique(), column.count()) else None
    return _UNUSABLE.get(kind)


def _why_numbers_unused(name: str, column: pd.Series) -> Unused | None:
    if numbers_as_dates(name, column) is not None:
        return Unused.DATE
    values = column.to_numpy()
    if (values[:1000] % 1 > 0).any() or (values % 1 > 0).any():  # the first test spares most columns the second
        return None
    # A counter rises by one, apart from where rows were deleted or the count restarts.
    rises = len(values) >= 8 and np.mean(np.diff(values) == 1) > 0.95 and column.nunique() > len(values) / 2
    shuffled = len(values) >= 30 and np.ptp(values) == len(values) - 1 and column.is_unique
    if rises or shuffled:
        return Unused.COUNTER
    return Unused.IDENTIFIER if _ID_NAME.fullmatch(name) else None

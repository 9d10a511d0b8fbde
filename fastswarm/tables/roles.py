"""Give a table's columns their roles: features, targets and groups."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from fastswarm.notes import Unused, UnusedColumns
from fastswarm.settings.reading import DataSettings
from fastswarm.tables.cells import holds_flags, is_identifier
from fastswarm.tables.columns import TEMPORAL_KINDS, ColumnKind
from fastswarm.tables.counters import counts_up, is_id_name, is_row_counter, is_whole
from fastswarm.tables.cycles import as_seconds, explains, periods_of
from fastswarm.tables.dataset import Dataset
from fastswarm.tables.dates import numbers_as_dates
from fastswarm.tables.frames import is_made_up
from fastswarm.tables.names import find_columns
from fastswarm.tables.probe import Probe
from fastswarm.tables.reading.source import Reading
from fastswarm.tables.targets import as_answers, with_targets
from fastswarm.tables.task import infer_task
from fastswarm.wording import UNUSED, reasons_text

_FEWEST_ROWS = 5
_UNUSABLE = {ColumnKind.DATE: Unused.DATE, ColumnKind.TIME: Unused.TIME, ColumnKind.EMPTY: Unused.EMPTY}


def with_number_dates(reading: Reading, settings: DataSettings, has_target: bool = True) -> Reading:
    """Dates that are written as numbers become dates, unless they are the target or were named as features."""
    names = list(reading.frame.columns)
    targets = find_columns(settings.target, names) or reading.targets or (names[-1:] if has_target else [])
    spared = {*targets, *find_columns(settings.features, names)}
    numeric = (name for name in names if reading.kinds[name] is ColumnKind.NUMBER and name not in spared)
    dates = {name: own for name in numeric if (own := numbers_as_dates(name, reading.frame[name])) is not None}
    if not dates:
        return reading
    frame = reading.frame.copy(deep=False)
    for name, column in dates.items():
        frame[name] = column
    return replace(reading, frame=frame, kinds=reading.kinds | dict.fromkeys(dates, ColumnKind.DATE))


def assign_roles(reading: Reading, settings: DataSettings, set_aside: Mapping[str, Unused]) -> Dataset:
    """The columns `set_aside` have been found to be no features. Those that were added to the file's are."""
    names = reading.own_names
    group = find_columns([settings.group] if settings.group else [], names)
    chosen = find_columns(settings.features, names)
    targets = find_columns(settings.target, names)
    unused = dict.fromkeys(find_columns(settings.drop, names), Unused.DROPPED) | dict.fromkeys(group, Unused.GROUP)
    unused |= dict.fromkeys(_side_notes(reading, {*targets, *chosen}), Unused.SIDE_NOTE)
    unused = {**set_aside, **unused}
    targets = targets or reading.targets or [name for name in names if name not in unused][-1:]
    _require_usable(reading, targets, chosen, unused)
    frame, notes = with_targets(reading.frame, targets)
    candidates = [name for name in names if name not in targets and name not in unused]
    if chosen:
        unused |= {name: Unused.NOT_CHOSEN for name in candidates if name not in chosen}
        candidates = [name for name in candidates if name in chosen]
    suspects = {name: why for name in candidates if not chosen and (why := _suspicion(reading, name))}
    candidates += [name for name in reading.added if name not in targets]
    _require_features(reading, candidates, unused)
    if len(frame) < _FEWEST_ROWS:
        raise ValueError(f"{reading.label} has {len(frame)} usable rows; at least {_FEWEST_ROWS} are needed")

    if settings.task != "regression" and (frame[targets] == frame[targets].iloc[0]).all(axis=None):
        raise ValueError(f"the target {targets[0]!r} is constant; name another with --target")

    plain = frame[[name for name in candidates if name not in suspects]]
    task = infer_task(frame[targets], plain) if settings.task == "auto" else settings.task
    answers = as_answers(frame[targets], task)
    probe = Probe(plain, answers, task == "classification")
    unused |= {
        name: why for name, why in suspects.items() if _is_confirmed(why, reading.kinds[name], frame[name], probe)
    }
    features = [name for name in candidates if name not in unused]
    _require_features(reading, features, unused)
    if guessed := {name: reason for name, reason in unused.items() if not reason.was_asked_for}:
        notes.append(UnusedColumns(guessed))
    texts = [name for name in features if reading.kinds[name] is ColumnKind.TEXT]
    return Dataset(
        features=frame[features].astype({name: "category" for name in texts if not holds_flags(frame[name])}),
        targets=answers,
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
    unnamed = [name for name in reading.own_names if is_made_up(name)]
    if len(unnamed) == len(reading.own_names):
        return []
    return [name for name in unnamed if name not in wanted and frame[name].count() < len(frame) / 10]


def _require_usable(reading: Reading, targets: list[str], chosen: list[str], unused: dict[str, Unused]) -> None:
    if clash := set(targets) & {*unused, *chosen}:
        raise ValueError(f"column {min(clash)!r} is the target, so it cannot also be dropped, a feature or the group")
    for name in targets:
        if reason := _UNUSABLE.get(reading.kinds[name]):
            raise ValueError(f"the target {name!r} is {UNUSED[reason]}; name another with --target")
    for name in chosen:
        kind = reading.kinds[name]
        if name not in unused and kind is ColumnKind.EMPTY:
            raise ValueError(f"column {name!r} is empty, so it cannot be a feature")
        if name not in unused and kind in TEMPORAL_KINDS and not periods_of(as_seconds(reading.frame[name], kind)):
            raise ValueError(
                f"column {name!r} cannot be a feature: its dates are unread (see --day-first), "
                "or vary neither within the day nor over two weeks"
            )


def _require_features(reading: Reading, features: list[str], unused: dict[str, Unused]) -> None:
    if not features:
        advice = "for one series use `fastswarm forecast`"
        if unused:
            advice = f"{reasons_text(list(unused.items())[:5])}; name features with --features"
        raise ValueError(f"{reading.label} has no feature column: {advice}")


def _suspicion(reading: Reading, name: str) -> Unused | None:
    """Why the column, seen alone, may be no feature."""
    column = reading.frame[name]
    kind = reading.kinds[name]
    if kind is ColumnKind.TEXT and not isinstance(column.dtype, pd.CategoricalDtype):
        return Unused.IDENTIFIER if is_identifier(column.nunique(), column.count()) else None
    if kind is not ColumnKind.NUMBER:
        return _UNUSABLE.get(kind)
    if not is_whole(column):
        return None
    if counts_up(column):
        return Unused.COUNTER
    return Unused.IDENTIFIER if is_id_name(name) else None


def _is_confirmed(suspicion: Unused, kind: ColumnKind, column: pd.Series, probe: Probe) -> bool:
    if suspicion is Unused.COUNTER:
        return is_row_counter(column, probe)
    return kind not in TEMPORAL_KINDS or not explains(as_seconds(column, kind), probe)

"""Add to a log of machines what their past says, and their remaining life."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fastswarm.notes import EndOfEachLog, LateStarts, NoGroup, OperatingConditions, RunToFailure, Unused
from fastswarm.settings.reading import DataSettings
from fastswarm.tables.columns import ColumnKind
from fastswarm.tables.counters import counts_up, is_id_name, is_whole
from fastswarm.tables.frames import free_name
from fastswarm.tables.gathered import Gathered
from fastswarm.tables.names import find_columns, match_name
from fastswarm.tables.reading.source import Reading
from fastswarm.tables.sensors.conditions import find_conditions
from fastswarm.tables.sensors.history import History
from fastswarm.tables.sensors.late_starts import late_start_features
from fastswarm.tables.sensors.machines import Machines

REMAINING_LIFE = "remaining_life"
_HALF_LIVES = 3.0, 12.0, 48.0
_SHARES_OF_THE_CAP = 1 / 40, 1 / 10
_FEWEST_MACHINES = 3  # one to test on, one to validate on, and one to train on


def with_history(gathered: Gathered, settings: DataSettings, has_target: bool) -> Gathered:
    """Without `has_target`, the last column is not taken for one."""
    reading = gathered.reading
    frame = reading.frame
    names = reading.own_names
    group, order = (find_columns([name], names)[0] if name else None for name in (settings.group, settings.order))
    reading.require_sound(filter(None, [group, order]))
    kind = reading.kinds[order] if order else ColumnKind.NUMBER
    machines = Machines.of(frame, group, order, kind, gathered.files)
    unused = gathered.unused | ({order: Unused.ORDER} if order else {})
    free = [name for name in names if name not in {group, *unused, *find_columns(settings.drop, names)}]
    targets = find_columns(settings.target, names) or reading.targets
    if settings.remaining_life:
        targets = []
    elif has_target and not targets:
        targets = free[-1:]
    chosen = find_columns(settings.features, names)
    free = [name for name in chosen or free if name not in {group, order, *targets}]
    if not chosen:
        unused |= {name: why for name in free if (why := _why_no_sensor(reading, name, machines, settings))}
    free = [name for name in free if name not in unused]
    history = _plan(reading, free, machines, settings, History((), (), group, order, kind))
    if settings.remaining_life:  # their noise only blurs a slow wear
        unused |= dict.fromkeys(history.sensors, Unused.BY_ITS_HISTORY)
    gathered = replace(gathered, reading=replace(reading, targets=targets), unused=unused)
    if history.conditions:
        gathered = gathered.noting(OperatingConditions(history.conditions.column, len(history.conditions.values)))
    gathered = with_features(gathered, history, machines)
    if not has_target:
        return gathered
    gathered = replace(gathered, late_starts=late_start_features(history, frame, machines))
    return _with_split(gathered, machines, settings)


def _why_no_sensor(reading: Reading, name: str, machines: Machines, settings: DataSettings) -> Unused | None:
    column = reading.frame[name]
    if reading.kinds[name] is not ColumnKind.NUMBER:
        return None
    if not column.min() < column.max():
        return Unused.CONSTANT
    if settings.remaining_life and _tells_the_life(column, machines.remaining):
        return Unused.LIFE_AGAIN
    if is_whole(column) and (is_id_name(name) or (machines.count > 1 and counts_up(column))):
        return Unused.IDENTIFIER
    return None


def _tells_the_life(column: pd.Series, lives: np.ndarray) -> bool:
    """Whether, up to some cap, it is the remaining life or ranks as that does."""
    below_the_cap = (column < column.max()).to_numpy()
    ranks = pd.DataFrame({"own": column.to_numpy(float), "life": lives})[below_the_cap].corr("spearman")
    return bool(abs(ranks.iloc[0, 1]) > 0.9999)


def _plan(reading: Reading, free: Sequence[str], machines: Machines, settings: DataSettings, roles: History) -> History:
    frame = reading.frame
    sensors = tuple(name for name in free if reading.kinds[name] is ColumnKind.NUMBER)
    if not sensors:
        raise ValueError(f"{reading.label} has no sensor: a column of numbers that varies")
    reading.require_sound(sensors)
    cap = settings.remaining_life
    half_lives = settings.half_lives
    if half_lives == "auto":
        rows = cap and cap / machines.usual_step
        half_lives = [max(rows, 40) * share for share in _SHARES_OF_THE_CAP] if rows else _HALF_LIVES
    starts = machines.times[machines.first_rows]
    has_count = roles.order is not None and roles.order_kind is ColumnKind.NUMBER
    counts_from_new = has_count and np.median(abs(starts)) <= 2 * machines.usual_step
    has_fleet = machines.count >= _FEWEST_MACHINES
    candidates = [name for name in free if reading.kinds[name] in {ColumnKind.NUMBER, ColumnKind.TEXT}]
    history = replace(
        roles,
        sensors=sensors,
        half_lives=tuple(sorted(half_lives)),
        age=free_name("age", frame.columns) if has_fleet else None,
        usual_start=float(np.median(starts)) if has_fleet and counts_from_new else None,
        conditions=find_conditions(frame, candidates, sensors, machines),
        life_cap=cap,
    )
    if taken := frame.columns.intersection(history.names).tolist():
        raise ValueError(f"{reading.label} already has a column {taken[0]!r}; give the raw log, or rename that column")
    return history


def machines_of(gathered: Gathered, history: History) -> Machines:
    """Of a new log. Without the group's column, each file is one machine."""
    frame = gathered.reading.frame
    return Machines.of(frame, _group_in(frame, history), history.order, history.order_kind, gathered.files)


def _group_in(frame: pd.DataFrame, history: History) -> str | None:
    return match_name(history.group, list(frame.columns)) if history.group else None


def with_features(gathered: Gathered, history: History, machines: Machines, has_life: bool = True) -> Gathered:
    frame = gathered.reading.frame
    group = _group_in(frame, history)
    if history.group and not group:
        gathered = gathered.noting(NoGroup(history.group))
    gathered = replace(gathered, derivation=history, naming=tuple(filter(None, [group, history.order])))
    gathered = gathered.with_columns(history.table(frame, machines))
    if history.usual_start is not None:
        delays = machines.times[machines.first_rows] - history.usual_start
        if late := np.count_nonzero(delays > history.half_lives[0] * machines.usual_step):
            gathered = gathered.noting(LateStarts(int(late)))
    if not (history.life_cap and has_life):
        return gathered
    lives = {free_name(REMAINING_LIFE, frame.columns): np.minimum(machines.remaining, history.life_cap)}
    note = RunToFailure(machines.count, history.order, in_days=history.order_kind is not ColumnKind.NUMBER)
    gathered = gathered.with_columns(lives, are_targets=True).noting(note)
    return replace(gathered, task="regression")


def _with_split(gathered: Gathered, machines: Machines, settings: DataSettings) -> Gathered:
    """Running features make neighbouring rows alike, so they are never shuffled apart unasked."""
    index = gathered.reading.frame.index
    if machines.count >= _FEWEST_MACHINES:
        return replace(gathered, units=pd.Series(machines.numbers, index))
    if settings.remaining_life:
        raise ValueError(
            f"a remaining life needs at least {_FEWEST_MACHINES} machines that ran until they failed, "
            f"not {machines.count}; name the column that tells them apart with --group, or give a file for each"
        )
    if settings.split == "random":
        return gathered
    places = pd.Series(machines.times, index).groupby(machines.numbers).rank(method="first", pct=True)
    return replace(gathered, times=places).noting(EndOfEachLog())

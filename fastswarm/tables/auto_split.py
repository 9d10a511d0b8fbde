"""`--split auto`: hold out whole units or the last rows, where rows are related and shuffling flatters the score."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from fastswarm.notes import Flattery, LastRows, Unused, WholeUnits
from fastswarm.tables import flattery
from fastswarm.tables.cells import as_numbers
from fastswarm.tables.columns import TEMPORAL_KINDS, ColumnKind
from fastswarm.tables.counters import is_id_name, is_whole, names_a_quantity
from fastswarm.tables.cycles import as_seconds, periods_of
from fastswarm.tables.dataset import Dataset
from fastswarm.tables.gathered import FILE
from fastswarm.tables.names import name_words
from fastswarm.tables.probe import answer_columns, come_in_turn, sample_rows
from fastswarm.tables.reading.source import Reading

_UNIT_WORDS = set(
    "unit machine engine motor pump bearing turbine device asset tool cell battery batch lot wafer run specimen "
    "subject patient participant person animal well vehicle station".split()
)
_UNITS_IN_CHINESE = re.compile("设备|机器|机组|电池|电芯|批次|批号|炉次|炉号|试件|试样|患者|受试|井号")
_FEWEST_ROWS = 40
_FEWEST_UNITS = 5
_FEWEST_FILES = 3
_FEWEST_MIXED_UNITS = 10  # of a feature whose rows do not come in runs; fewer are more likely a fixed set
_MOST_CANDIDATES = 3
_CLEARLY_WORSE = 1.2
_CLEARLY_WORSE_UNDATED = 1.4  # where no column backs the guess
_BLOCKS = 12  # of undated rows
_FAR_SHARE = 1 / 24  # of the rows; two that lie so far apart are no neighbours
_SMOOTH = 0.5  # neighbouring rows' squared distance, against that of others


def with_auto_split(dataset: Dataset, reading: Reading) -> Dataset:
    is_settled = dataset.settings.split != "auto" or dataset.groups is not None or dataset.has_windows
    if is_settled or len(dataset.targets) < _FEWEST_ROWS:
        return dataset
    table = _Table(dataset, reading)
    return _by_unit(table) or _by_time(table) or dataset


class _Table:
    """A dataset with its unused columns, and a sample of its rows as numbers."""

    def __init__(self, dataset: Dataset, reading: Reading) -> None:
        self.dataset = dataset
        self.kinds = reading.kinds
        self.frame = reading.frame
        if len(self.frame) > len(dataset.targets):
            self.frame = self.frame.loc[dataset.targets.index]
        self.rows = sample_rows(len(self.frame))
        self.classifies = dataset.task == "classification"
        self.names = [*dataset.unused, *dataset.features.columns]

    @cached_property
    def answers(self) -> np.ndarray:
        return answer_columns(self.dataset.targets.iloc[self.rows], self.classifies)

    def inputs(self, without: str = "") -> np.ndarray:
        """Ranks, which trees treat as they do the values."""
        columns = []
        for name, column in self.dataset.features.iloc[self.rows].items():
            if name != without and self.kinds[name] in TEMPORAL_KINDS:
                seconds = as_seconds(column, self.kinds[name])
                columns += [seconds % period for period in periods_of(seconds)]
            elif name != without:
                columns.append(as_numbers(column))
        return pd.DataFrame(np.transpose(columns)).rank().fillna(0).to_numpy(np.float32)

    def flatters(self, found: Flattery, factor: float = _CLEARLY_WORSE) -> bool:
        """Whether the honest squared error is higher by that factor, and by more than chance."""
        return 1 - found.honest > (factor + 3 / np.sqrt(len(self.rows))) * (1 - found.shuffled) + 1e-6


def _by_unit(table: _Table) -> Dataset | None:
    dataset = table.dataset
    found = []
    for name, units in itertools.islice(_unit_columns(table), _MOST_CANDIDATES):
        scores = flattery.of_units(table.inputs(without=name), table.answers, units[table.rows])
        if table.flatters(scores):
            found.append((WholeUnits(name, int(units.max()) + 1, scores), units))
    if not found:
        return None
    choice, units = min(found, key=lambda pair: pair[0].flattery.honest)
    features = dataset.features.drop(columns=choice.column, errors="ignore")
    unused = dataset.unused | {choice.column: Unused.GROUP}
    return replace(dataset, features=features, unused=unused, groups=units, auto_split=choice)


def _unit_columns(table: _Table) -> Iterator[tuple[str, np.ndarray]]:
    """Those that name machines, batches or the like, each with its rows' unit numbers."""
    dataset = table.dataset
    if dataset.keys is not None and FILE not in table.names:
        files = pd.factorize(dataset.keys[FILE])[0]
        if _FEWEST_FILES <= files.max() + 1 <= len(files) / 2 and not _gives_the_class(table, files):
            yield FILE, files
    for name in table.names:
        is_feature = name in dataset.features
        if is_feature and (dataset.settings.features or dataset.features.shape[1] == 1):
            continue
        column = table.frame[name]
        if table.kinds[name] is ColumnKind.TEXT or (table.kinds[name] is ColumnKind.NUMBER and is_whole(column)):
            units = pd.factorize(column, use_na_sentinel=False)[0]
            if _names_units(column, units, is_feature) and not _gives_the_class(table, units):
                yield name, units


def _names_units(column: pd.Series, units: np.ndarray, is_feature: bool) -> bool:
    name = str(column.name)
    count = units.max() + 1
    if not _FEWEST_UNITS <= count <= len(units) / 2:
        return False
    come_in_runs = np.count_nonzero(np.diff(units)) < 1.2 * count
    words = [word for word in name_words(name) if word not in {"id", "no", "nr", "number", "index", "name", "code"}]
    is_named_so = is_id_name(name) or bool(_UNIT_WORDS.intersection(words[-1:]) or _UNITS_IN_CHINESE.search(name))
    if is_named_so:
        return bool(come_in_runs or not is_feature or count >= _FEWEST_MIXED_UNITS)
    return bool(come_in_runs and not names_a_quantity(name) and _is_serial(column.dropna().unique()))


def _is_serial(labels: np.ndarray) -> bool:
    """Whether they are 1, 2, 3 and so on, or codes such as B0005 and B0018."""
    if labels.dtype.kind in "fiu":
        return bool(labels.min() in {0, 1} and labels.max() < 1.2 * len(labels))
    stems = {re.sub(r"\d+", "0", str(label)) for label in labels}
    return len(stems) == 1 and bool(re.fullmatch(r"\D.*0", stems.pop()))


def _gives_the_class(table: _Table, units: np.ndarray) -> bool:
    """With hardly more units than classes, a held-out unit would take its class with it."""
    if not table.classifies:
        return False
    pairs = pd.DataFrame({"unit": units, "label": table.dataset.y.to_numpy()}).drop_duplicates()
    return bool(pairs["label"].value_counts().median() < 2)


def _by_time(table: _Table) -> Dataset | None:
    column, times = next(_date_columns(table), (None, np.arange(len(table.frame))))
    order = np.argsort(times, kind="stable")
    if _is_sorted_by_target(table, order, is_dated=column is not None) or not (column or _drifts(table)):
        return None
    places = np.argsort(order)
    blocks = flattery.FOLDS if column else _BLOCKS
    folds = places[table.rows] * blocks // len(places) % flattery.FOLDS
    scores = flattery.of_stretches(table.inputs(), table.answers, folds)
    if not table.flatters(scores, _CLEARLY_WORSE if column else _CLEARLY_WORSE_UNDATED):
        return None
    return replace(table.dataset, times=places if column else None, auto_split=LastRows(column, scores))


def _date_columns(table: _Table) -> Iterator[tuple[str, np.ndarray]]:
    for name in table.names:
        if table.kinds[name] is ColumnKind.DATE:
            seconds = pd.Series(as_seconds(table.frame[name], ColumnKind.DATE))
            if seconds.count() > 0.9 * len(seconds) and seconds.nunique() >= _FEWEST_UNITS:
                yield name, seconds.ffill().bfill().to_numpy()


def _is_sorted_by_target(table: _Table, order: np.ndarray, is_dated: bool) -> bool:
    """The last rows would then be one class, or the largest targets. With dates, that is a real trend."""
    target = table.dataset.targets.iloc[order, 0]
    if table.classifies:
        return come_in_turn(target)
    return not is_dated and (target.is_monotonic_increasing or target.is_monotonic_decreasing)


def _drifts(table: _Table) -> bool:
    """Whether measured features are much nearer their last value than an earlier one, which mere sorting never gives.

    The settings of a designed experiment, which repeat exactly, do not count.
    """
    lag = max(4, int(_FAR_SHARE * len(table.frame)))
    later = table.rows[table.rows >= lag]
    numbers = table.dataset.features.select_dtypes("number")
    ranks = numbers.iloc[np.concatenate([later, later - 1, later - lag])].rank().to_numpy()
    now, before, earlier = np.split(ranks, 3)
    near, far = (np.nan_to_num(now - other) for other in (before, earlier))
    is_measured = ((near != 0).mean(axis=0) > 0.75) & (np.abs(np.sign(near).mean(axis=0)) < 0.7)
    smooth = np.count_nonzero(is_measured & ((near**2).sum(axis=0) < _SMOOTH * (far**2).sum(axis=0)))
    return bool(smooth >= 2 or (smooth == 1 and numbers.shape[1] <= 5))

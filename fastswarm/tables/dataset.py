"""A table whose columns have their roles, ready to be split."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.notes import Copies, LastRows, Note, Unused, WholeUnits, WindowsHeldOut
from fastswarm.settings.reading import DataSettings
from fastswarm.tables.cells import as_numbers, label_text
from fastswarm.tables.copies import copy_groups, joined
from fastswarm.tables.gathered import LINE
from fastswarm.tables.sensors.derivation import Derivation
from fastswarm.tables.sensors.windowing import PLACE_COLUMNS, ClassSignal
from fastswarm.tables.spelling import Spelling
from fastswarm.tables.splits import Split, SplitKind, Splitter
from fastswarm.tables.suspects import leaks, look_alikes, sentinels
from fastswarm.tables.window_splits import WindowPlaces, WindowSplitter, window_places
from fastswarm.tables.words import CODES_LIKE_MARKS


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows are indexed by their line in the file, or numbered through. Rows of a user's own test file come last."""

    features: pd.DataFrame  # categories have that type, so that no part of the rows is typed afresh
    targets: pd.DataFrame
    task: str
    settings: DataSettings
    groups: np.ndarray | None
    unused: dict[str, Unused]
    notes: list[Note]
    # Of its file
    named: bool
    file_columns: tuple[str, ...]
    spelling: Spelling
    facts: dict[str, Any]  # how it was read
    own_test_rows: int = 0
    auto_split: WholeUnits | LastRows | None = None
    times: np.ndarray | None = None  # each row's place in time, if the split follows a date column
    keys: pd.DataFrame | None = None  # what tells the user which row this is, if its line does not
    derivation: Derivation | None = None
    signals: Sequence[ClassSignal] = ()
    late_starts: pd.DataFrame | None = None  # history features that replace some rows' in a fit, by their place

    @property
    def y(self) -> pd.Series | pd.DataFrame:
        return self.targets.iloc[:, 0] if self.targets.shape[1] == 1 else self.targets

    def keys_of(self, rows: np.ndarray | slice) -> pd.DataFrame:
        """What tells the user which rows these are."""
        return pd.DataFrame({LINE: self.targets.index[rows]}) if self.keys is None else self.keys.iloc[rows]

    @property
    def missing_cells(self) -> int:
        return int(self.features.size - self.features.count().sum())

    @cached_property
    def class_counts(self) -> dict[str, int]:
        if self.task != "classification":
            return {}
        return {label_text(label): int(count) for label, count in self.y.value_counts().sort_index().items()}

    @cached_property
    def suspicions(self) -> list[Note]:
        """What a user should check before trusting a model of it."""
        return [
            *look_alikes(self.class_counts),
            *leaks(self.features, self.targets, self.task == "classification"),
            *sentinels(self.features, self.targets),
        ]

    @property
    def is_ordered(self) -> bool:
        return not self.has_windows and (self.settings.split == "ordered" or isinstance(self.auto_split, LastRows))

    @property
    def has_windows(self) -> bool:
        return self.keys is not None and list(self.keys.columns) == PLACE_COLUMNS

    @cached_property
    def _places(self) -> WindowPlaces:
        """A recording and its copy are one."""
        places = window_places(self.keys, self._labels(slice(None)), self.groups)
        return replace(places, units=joined(places.units, self._copies))  # type: ignore[arg-type]

    def _labels(self, rows: np.ndarray | slice) -> np.ndarray | None:
        return pd.factorize(self.y.iloc[rows], sort=True)[0] if self.task == "classification" else None

    @property
    def split_kind(self) -> SplitKind:
        if self.own_test_rows:
            return SplitKind.OWN
        if self.has_windows:
            return SplitKind.WINDOWS
        if self.is_ordered:
            return SplitKind.ORDERED
        return SplitKind.RANDOM if self.groups is None else SplitKind.GROUPED

    @cached_property
    def split_notes(self) -> list[Note]:
        """How its splits differ from a plain shuffle without being asked to."""
        notes: list[Note] = [self.auto_split] if self.auto_split else []
        if self.split_kind is SplitKind.WINDOWS:
            notes.append(WindowsHeldOut(*self._window_splitter(self._places, 0).counts))
        if self._copies is not None:
            notes.append(Copies(int(np.count_nonzero(self._copies != np.arange(len(self._copies))))))
        return notes

    @cached_property
    def _copies(self) -> np.ndarray | None:
        features, targets = (
            [as_numbers(column) for _, column in part.items()] for part in (self.features, self.targets)
        )
        return copy_groups(features, targets)

    @cached_property
    def _kept_together(self) -> np.ndarray | None:
        return joined(self.groups, self._copies)

    @cached_property
    def fingerprint(self) -> str:
        return self._hash(self.features)

    @property
    def identity(self) -> tuple[Any, ...]:
        """All of it that decides a trial's result."""
        return self.fingerprint, self.task, (self.settings.split, self.settings.test_fraction)

    def hashes_to(self, recorded: str) -> bool:
        """Runs before 0.3.0 hashed a category such as NA as missing, and with pandas 2 a missing one as "nan"."""
        if recorded == self.fingerprint:
            return True
        masked = self.features.mask(self.features.isin(list(CODES_LIKE_MARKS)))
        words = masked.select_dtypes(exclude=["number", "bool"])
        spelled = masked.astype(dict.fromkeys(words, object)).fillna(dict.fromkeys(words, "nan"))
        return recorded in (self._hash(masked), self._hash(spelled))

    def _hash(self, features: pd.DataFrame) -> str:
        places = [self.keys] if self.has_windows else []
        return fingerprint(
            features, self.targets, pd.DataFrame(self.groups), pd.DataFrame([self.own_test_rows]), *places
        )

    def splitter(self, seed: int, rows: np.ndarray | None = None) -> Splitter | WindowSplitter:
        rows = np.arange(len(self.targets)) if rows is None else rows
        if self.has_windows:
            return self._window_splitter(self._places.among(rows), seed)
        groups = None if self._kept_together is None else self._kept_together[rows]
        times = None if self.times is None else self.times[rows]
        return Splitter(len(rows), _split_stream(seed), self._labels(rows), groups, self.is_ordered, times)

    def _window_splitter(self, places: WindowPlaces, seed: int) -> WindowSplitter:
        return WindowSplitter(places, _split_stream(seed), by_ends=self.settings.split == "ordered")

    def for_a_fit(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Training rows as an estimator should get them, with the groups that its validation must keep whole."""
        if self.has_windows:
            kept, groups = self._places.among(rows).apart()
            return rows[kept], groups
        if self.times is not None:
            rows = rows[np.argsort(self.times[rows], kind="stable")]
        return rows, None if self.groups is None else self.groups[rows]

    def training_features(self, rows: np.ndarray) -> pd.DataFrame:
        features = self.features.iloc[rows]
        if self.late_starts is None:
            return features
        places = self.late_starts.index.get_indexer(rows)
        is_late = places >= 0
        columns = features.columns.get_indexer(self.late_starts.columns)
        features = features.copy()
        features.iloc[is_late, columns] = self.late_starts.to_numpy()[places[is_late]]
        return features

    def split(self, seed: int) -> Split:
        """Training and test rows, each in file order."""
        if self.own_test_rows:
            train, test = np.split(np.arange(len(self.targets)), [-self.own_test_rows])
        elif not self.settings.test_fraction:
            train, test = np.arange(len(self.targets)), np.arange(0)
        else:
            train, test = self.splitter(seed).holdout(self.settings.test_fraction)
        return np.sort(train), np.sort(test)

    def folds(self, seed: int, count: int) -> list[Split]:
        """Every row is tested once. Ordered rows are tested in stretches."""
        if self.own_test_rows:
            raise ValueError("k_fold cannot be combined with your own test rows")
        folds = self.splitter(seed).folds(count, every_row=True)
        if len(folds) < count:
            raise ValueError(f"there are too few rows or groups for {count} folds")
        return [(np.sort(train), np.sort(test)) for train, test in folds]


def _split_stream(seed: int) -> np.random.Generator:
    """Its own, so that the split and the search do not share random numbers."""
    return np.random.default_rng([seed, 1])


def fingerprint(*frames: pd.DataFrame) -> str:
    """A hash of names and values that ignores how the file spelled them."""
    digest = hashlib.sha256()
    for frame in frames:
        for name, column in frame.items():
            if column.dtype.kind in "fiub":
                values = column.to_numpy(float)
            else:
                texts = column.astype(str).where(column.notna())  # pandas 2 spells a missing cell out
                values = pd.util.hash_array(texts.to_numpy(object))
            digest.update(f"{name!r} {len(values)}".encode())
            digest.update(np.ascontiguousarray(values).data)
    return digest.hexdigest()

"""A table whose columns have their roles, ready to be split."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.notes import Note, Unused
from fastswarm.settings.reading import DataSettings
from fastswarm.tables.cells import label_text
from fastswarm.tables.spelling import Spelling
from fastswarm.tables.splits import Split, Splitter
from fastswarm.tables.suspects import leaks, look_alikes, sentinels
from fastswarm.tables.words import CODES_LIKE_MARKS


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows are indexed by their line in the file. Rows of a user's own test file come last."""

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

    @property
    def y(self) -> pd.Series | pd.DataFrame:
        return self.targets.iloc[:, 0] if self.targets.shape[1] == 1 else self.targets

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

    @cached_property
    def fingerprint(self) -> str:
        return self._hash(self.features)

    def hashes_to(self, recorded: str) -> bool:
        """Runs before 0.3.0 hashed a category such as NA as missing, and with pandas 2 a missing one as "nan"."""
        if recorded == self.fingerprint:
            return True
        masked = self.features.mask(self.features.isin(list(CODES_LIKE_MARKS)))
        words = masked.select_dtypes(exclude=["number", "bool"])
        spelled = masked.astype(dict.fromkeys(words, object)).fillna(dict.fromkeys(words, "nan"))
        return recorded in (self._hash(masked), self._hash(spelled))

    def _hash(self, features: pd.DataFrame) -> str:
        return fingerprint(features, self.targets, pd.DataFrame(self.groups), pd.DataFrame([self.own_test_rows]))

    def splitter(self, seed: int, rows: np.ndarray | None = None) -> Splitter:
        rows = np.arange(len(self.targets)) if rows is None else rows
        labels = pd.factorize(self.y.iloc[rows], sort=True)[0] if self.task == "classification" else None
        groups = None if self.groups is None else self.groups[rows]
        # Its own stream, so that the split and the search do not share random numbers.
        return Splitter(len(rows), np.random.default_rng([seed, 1]), labels, groups, self.settings.split == "ordered")

    def split(self, seed: int) -> Split:
        """Training and test rows, each in file order."""
        if self.own_test_rows:
            train, test = np.split(np.arange(len(self.targets)), [-self.own_test_rows])
        else:
            train, test = self.splitter(seed).holdout(self.settings.test_fraction)
        return np.sort(train), np.sort(test)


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

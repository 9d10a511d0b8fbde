"""Turn a table's features into numeric columns: text becomes category codes, learnt from training rows."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.limits import MAX_CATEGORIES, MAX_COLUMNS, require_at_most
from fastswarm.networks.columns import Columns
from fastswarm.tables.cells import MISSING_AMONG_NUMBERS, holds_numbers, is_identifier, is_temporal, label_text
from fastswarm.tables.dates import temporal_kind

UNSEEN = -2.0  # a code that matches no category


@dataclass(frozen=True)
class Feature:
    name: str
    kind: str = "number"  # or "category", or why it is not used: "date", "identifier"
    categories: tuple[str, ...] = ()  # "" stands for a missing cell

    @property
    def used(self) -> bool:
        return self.kind in {"number", "category"}


@dataclass(frozen=True)
class Encoder:
    features: tuple[Feature, ...]

    @classmethod
    def fit(cls, table: np.ndarray | pd.DataFrame) -> "Encoder":
        require_at_most(table.shape[1], MAX_COLUMNS, "features", "pass fewer columns")
        if isinstance(table, np.ndarray):
            return cls(tuple(Feature(f"x{index}") for index in range(table.shape[1])))
        encoder = cls(tuple(_describe(str(name), column) for name, column in table.items()))
        if not encoder.used:
            raise ValueError("no feature is usable: every column is a date or an identifier")
        inputs = sum(max(1, count) for count in encoder.levels)
        require_at_most(inputs, MAX_COLUMNS, "inputs after encoding text", "drop a text column with many values")
        return encoder

    @cached_property
    def used(self) -> list[Feature]:
        return [feature for feature in self.features if feature.used]

    @cached_property
    def levels(self) -> list[int]:
        """For each used feature, its number of categories, or 0 for a number."""
        return [len(feature.categories) for feature in self.used]

    @cached_property
    def _all_numbers(self) -> bool:
        return all(feature.kind == "number" for feature in self.features)

    def encode(self, table: np.ndarray | pd.DataFrame, by_name: bool = False) -> Columns:
        """One column for each used feature. Unless `by_name`, `table` has all the features, in order."""
        if isinstance(table, np.ndarray) and self._all_numbers:
            return Columns(table)
        frame = pd.DataFrame(table) if isinstance(table, np.ndarray) else table
        if by_name:
            pairs = [(feature, frame[feature.name]) for feature in self.used]
        else:
            pairs = [(feature, column) for feature, (_, column) in zip(self.features, frame.items(), strict=True)]
        return Columns([_codes(f, c) if f.categories else _numbers(f.name, c) for f, c in pairs if f.used])

    def unseen(self, frame: pd.DataFrame) -> np.ndarray:
        """For each row, whether it has a category that no training row had."""
        flags = (_codes(feature, frame[feature.name]) == UNSEEN for feature in self.used if feature.categories)
        return np.any([np.zeros(len(frame), bool), *flags], axis=0)


def _is_numeric(column: pd.Series) -> bool:
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: column {column.name!r}")
    return column.dtype.kind in "fiubm"


def _distinct(name: str, column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each cell's index into the column's distinct texts, of which the last is "" for missing cells."""
    try:
        codes, values = pd.factorize(column)
    except TypeError:
        odd = next(type(cell).__name__ for cell in column if not isinstance(cell, str | Number | None))
        raise TypeError(f"column {name!r}: each argument must be a string or a number, not {odd}") from None
    return np.where(codes < 0, len(values), codes), [*map(label_text, values), ""]


def _parse(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each text's number, and whether it is neither a number nor missing."""
    numbers: Any = pd.to_numeric(np.array(texts, object), errors="coerce")
    missing = np.array([text.lower() in MISSING_AMONG_NUMBERS for text in texts])
    return numbers.astype(float), np.isnan(numbers) & ~missing


def _describe(name: str, column: pd.Series) -> Feature:
    if _is_numeric(column):
        return Feature(name)
    if is_temporal(column):
        return Feature(name, "date")
    codes, texts = _distinct(name, column)
    counts = np.bincount(codes, minlength=len(texts))
    if not isinstance(column.dtype, pd.CategoricalDtype):
        numbers, is_text = _parse(texts)
        present = is_text | ~np.isnan(numbers)
        if holds_numbers(~is_text[present], counts[present]):
            return Feature(name)
        if temporal_kind(texts[:-1]):
            return Feature(name, "date")
        if is_identifier(len(texts) - 1, counts[:-1].sum()):
            return Feature(name, "identifier")
    categories = sorted({text for text, count in zip(texts, counts, strict=True) if count})
    require_at_most(len(categories), MAX_CATEGORIES, f"categories in {name!r}", "drop it or group its rare values")
    return Feature(name, "category", tuple(categories))


def _numbers(name: str, column: pd.Series) -> np.ndarray:
    if column.dtype in (np.float64, np.float32):
        return column.to_numpy()
    if _is_numeric(column):
        return (column.dt.total_seconds() if column.dtype.kind == "m" else column).to_numpy(float, na_value=np.nan)
    codes, texts = _distinct(name, column)
    numbers, is_text = _parse(texts)
    if is_text.any():
        row = int(is_text[codes].argmax())
        raise ValueError(
            f"column {name!r} holds numbers, but row {column.index[row]} has {texts[codes[row]]!r}; "
            "correct it, make it missing, or give the column the category type"
        )
    return numbers[codes]


def _codes(feature: Feature, column: pd.Series) -> np.ndarray:
    codes, texts = _distinct(feature.name, column)
    exact = {category: float(code) for code, category in enumerate(feature.categories)}
    folded: dict[str, float] = {}
    for category, code in exact.items():
        folded[category.casefold()] = UNSEEN if category.casefold() in folded else code
    return np.array([exact.get(text, folded.get(text.casefold(), UNSEEN)) for text in texts], np.float32)[codes]

"""How a table writes its values. A model remembers this, and reads new rows the same way."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Spelling:
    """None, or no entry, means that the table did not show it."""

    decimal: str | None = None
    day_first: bool | None = None
    na_values: tuple[str, ...] = ()  # the user's own marks for missing; an entry may be a comma list
    column_decimals: Mapping[str, str] = field(default_factory=dict)  # where they differ from `decimal`
    units: Mapping[str, str] = field(default_factory=dict)
    in_utc: tuple[str, ...] = ()  # date columns that had several UTC offsets, and were converted
    utc_offsets: Mapping[str, tuple[tuple[float, int], ...]] = field(default_factory=dict)  # as `utc_offsets` gives
    date_format: str | None = None  # the user's own

    @cached_property
    def na_texts(self) -> frozenset[str]:
        return frozenset(text.strip().lower() for entry in self.na_values for text in [entry, *entry.split(",")])

    @cached_property
    def na_numbers(self) -> np.ndarray:
        return pd.to_numeric(pd.Series(sorted(self.na_texts), dtype=object), errors="coerce").dropna().to_numpy(float)

    def decimal_of(self, column: str) -> str | None:
        return self.column_decimals.get(column, self.decimal)

    def marks_missing(self, values: np.ndarray) -> np.ndarray:
        """Compared in the values' own precision, since float32 cannot hold -99.9."""
        return np.isin(values, self.na_numbers.astype(np.result_type(values, np.float32)))

    def without_marks(self, values: np.ndarray) -> np.ndarray:
        """`values` with NaN for the numbers that mean missing; the same array if it has none."""
        if self.na_values and (marked := self.marks_missing(values)).any():
            return np.where(marked, np.nan, values)
        return values

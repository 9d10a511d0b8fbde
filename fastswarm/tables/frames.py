"""What a DataFrame says of itself: its column names, and how `read_table` read it."""

import re
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any, Self

import msgspec
import pandas as pd

from fastswarm.tables.cells import label_text
from fastswarm.tables.expectation import Naming
from fastswarm.tables.spelling import Spelling

_KEY = "reading"
_MADE_UP_NAME = re.compile(r"column\d+")


@dataclass(frozen=True)
class Provenance:
    """The part of `frame.attrs["reading"]` that a model looks at. pandas copies it often, so it stays small."""

    named: bool = True
    spelling: Spelling = field(default_factory=Spelling)
    guessed_decimals: tuple[str, ...] = ()  # columns with numbers such as 1.234, where nothing showed the mark
    has_roles: bool = False  # whether its columns are the features that a command has settled on

    @classmethod
    def of(cls, table: Any) -> Self:
        try:
            return msgspec.convert(getattr(table, "attrs", {}).get(_KEY, {}), cls)
        except msgspec.ValidationError:  # someone else's use of that key
            return cls()

    def attach(self, frame: pd.DataFrame, facts: dict[str, Any]) -> None:
        frame.attrs[_KEY] = facts | msgspec.to_builtins(self)


def as_pandas(data: Any) -> Any:
    """A frame or series of polars or Arrow as one of pandas; anything else as it is."""
    is_foreign = not isinstance(data, pd.DataFrame | pd.Series) and hasattr(data, "to_pandas")
    return data.to_pandas() if is_foreign else data


def made_up_name(position: int) -> str:
    return f"column{position + 1}"


def is_made_up(name: str) -> bool:
    return bool(_MADE_UP_NAME.fullmatch(name))


def column_names(frame: pd.DataFrame) -> list[str]:
    """As text, so that 450 and "450" are one name."""
    names = pd.Index([name if isinstance(name, str) else label_text(name) for name in frame.columns], object)
    if names.has_duplicates:
        raise ValueError(f"two columns have the same name, {names[names.duplicated()][0]!r}")
    return list(names)


def naming_of(frame: pd.DataFrame) -> Naming:
    has_default_names = frame.columns.dtype.kind in "iu" and list(frame.columns) == list(range(frame.shape[1]))
    # The user may have named the columns since the file was read.
    still_has_none = not Provenance.of(frame).named and all(is_made_up(str(name)) for name in frame.columns)
    return Naming.NUMBERED if has_default_names or still_has_none else Naming.GIVEN


def free_name(name: str, taken: Container[str]) -> str:
    return free_name(f"{name}_new", taken) if name in taken else name


def beside(inputs: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """Both frames' columns; an added one whose name is taken gets a mark, so that no input is lost."""
    names = {name: free_name(name, inputs.columns) for name in added.columns}
    return pd.concat([inputs.reset_index(drop=True), added.rename(columns=names).reset_index(drop=True)], axis=1)

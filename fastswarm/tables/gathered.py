"""Rows from one file or several, with what is known of them beyond their cells."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from fastswarm.notes import Note, Unused
from fastswarm.tables.columns import ColumnKind
from fastswarm.tables.frames import beside
from fastswarm.tables.reading.source import Reading
from fastswarm.tables.sensors.derivation import Derivation
from fastswarm.tables.sensors.windowing import PLACE_COLUMNS, ClassSignal

FILE = "file"
LINE = "line"
CLASS = "class"


@dataclass(frozen=True, eq=False)
class Gathered:
    """Its frames and series share the reading's index."""

    reading: Reading
    keys: pd.DataFrame | None = None  # what tells the user which row this is, if its line does not
    naming: tuple[str, ...] = ()  # columns that help them do so
    units: pd.Series | None = None  # rows that stay together
    times: pd.Series | None = None  # if the last rows are to be held out
    task: str = "auto"
    unused: dict[str, Unused] = field(default_factory=dict)
    derivation: Derivation | None = None
    signals: list[ClassSignal] = field(default_factory=list)
    late_starts: pd.DataFrame | None = None  # other history features for some rows, to train on

    @property
    def has_windows(self) -> bool:
        return set(PLACE_COLUMNS) <= set(self.reading.frame.columns)

    @property
    def files(self) -> pd.Series | None:
        """Of rows that were joined."""
        return None if self.keys is None else self.keys.get(FILE)

    @property
    def shown_keys(self) -> pd.DataFrame:
        frame = self.reading.frame
        keys = pd.DataFrame({LINE: frame.index}) if self.keys is None else self.keys
        return beside(keys, frame[list(self.naming)]).set_axis(frame.index)

    def with_columns(self, columns: Mapping[str, Any] | pd.DataFrame, are_targets: bool = False) -> Self:
        """Numbers or labels that the file does not have."""
        reading = self.reading
        added = pd.DataFrame(columns, reading.frame.index)
        kinds = {
            name: ColumnKind.NUMBER if own.kind in "fiu" else ColumnKind.TEXT for name, own in added.dtypes.items()
        }
        longer = replace(
            reading,
            frame=pd.concat([reading.frame, added], axis=1),
            kinds=reading.kinds | kinds,
            added=(*reading.added, *added.columns),
            targets=list(added.columns) if are_targets else reading.targets,
        )
        return replace(self, reading=longer)

    def noting(self, *notes: Note) -> Self:
        return replace(self, reading=replace(self.reading, notes=[*self.reading.notes, *notes]))

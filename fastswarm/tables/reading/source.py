"""An opened file or DataFrame, read whole or in parts: on its own terms, or as a model expects it."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from gzip import BadGzipFile
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from fastswarm.files import StrPath
from fastswarm.flaws import flaw_in_file
from fastswarm.limits import require_memory
from fastswarm.notes import Flaw, LeftOut, NotData, Note
from fastswarm.settings.reading import ReadSettings
from fastswarm.tables.columns import ColumnKind, ColumnReader, KnownColumn, ParsedColumn, spelling_of
from fastswarm.tables.expectation import Expectation, MissingColumnsError, Naming
from fastswarm.tables.names import find_columns
from fastswarm.tables.reading import sheets, typed
from fastswarm.tables.reading.blocks import Block
from fastswarm.tables.reading.cell_grid import CellGrid
from fastswarm.tables.reading.delimited import DelimitedFile, open_text
from fastswarm.tables.reading.sieve import Sieve
from fastswarm.tables.spelling import Spelling

Grid = DelimitedFile | CellGrid  # cells as text, among which the table has to be found


@dataclass(frozen=True, eq=False)
class Reading:
    label: str  # of the file
    frame: pd.DataFrame  # indexed by line in the file, or by row from 1
    named: bool  # whether the file names its columns
    kinds: dict[str, ColumnKind]
    flaws: dict[str, Flaw]  # by column; they only matter if the column is used
    spelling: Spelling
    facts: dict[str, Any]  # how the file was read, to show to the user
    notes: list[Note]
    targets: list[str]  # if the file itself says which they are
    added: tuple[str, ...] = ()  # columns that are not the file's

    @property
    def own_names(self) -> list[str]:
        return list(self.frame.columns[: self.frame.shape[1] - len(self.added)])

    def expectation(self, used: Sequence[str]) -> Expectation:
        """For more rows like these."""
        frame = self.frame
        kinds = {name: self.kinds[name] for name in used}
        labels = {name: frame[name].dropna().unique() for name in used if kinds[name] is ColumnKind.TEXT}
        kinds |= {name: ColumnKind.LABELS for name in used if isinstance(frame[name].dtype, pd.CategoricalDtype)}
        in_order = [name for name in self.own_names if name in kinds]
        return Expectation(kinds, self.named, [in_order, self.own_names], labels, self.spelling)

    def require_sound(self, columns: Iterable[str]) -> None:
        for name in columns:
            if name in self.flaws:
                raise ValueError(f"{self.label}: {flaw_in_file(self.flaws[name])}")


class Source:
    """With `expected`, the columns of its readings have the model's names."""

    def __init__(
        self, data: StrPath | pd.DataFrame, settings: ReadSettings, expected: Expectation | None = None
    ) -> None:
        self.label = "the table" if isinstance(data, pd.DataFrame) else str(data)
        usual = expected.spelling if expected else Spelling()
        with naming_the_file(self.label):
            self._table = table = _open(data, settings, expected)
            self._names = expected.rename(table.names, table.naming) if expected else table.names
        self._forced = find_columns(settings.categorical, self._names, strict=expected is None)
        self._known = dict.fromkeys(self._forced, KnownColumn(ColumnKind.TEXT, is_literal=True))
        if expected:
            self._known |= {name: expected.known(name) for name in expected.kinds}
        self._sieve = None
        if isinstance(table, Grid):
            self._sieve = Sieve(table.layout, expected, self._known.get(self._names[0]))
            self._reader = ColumnReader(settings, usual, table.layout.decimal_marks, table.delimiter)
        else:
            self._reader = ColumnReader(settings, usual)

    @property
    def left_out(self) -> list[Note]:
        """So far."""
        if isinstance(self._table, typed.TypedTable):
            return self._table.notes
        assert self._sieve
        return self._sieve.notes()

    @property
    def is_text(self) -> bool:
        """Whether its cells have no types of their own."""
        return isinstance(self._table, Grid) and self._table.delimiter is not None

    def by_own_names(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A reading's frame under the file's names instead of the model's."""
        return frame.rename(columns=dict(zip(self._names, self._table.names, strict=True)))

    def guessed_decimals(self, spelling: Spelling) -> tuple[str, ...]:
        """The columns with numbers such as 1.234 whose decimal mark nothing showed."""
        if not isinstance(self._table, DelimitedFile):
            return ()
        names = (self._names[position] for position in self._table.layout.with_three_places)
        return tuple(name for name in names if spelling.decimal_of(name) is None)

    def read(self) -> Reading:
        with naming_the_file(self.label):
            whole = self._whole_grid(self._table) if isinstance(self._table, Grid) else self._table.whole()
            if not len(whole):
                raise ValueError("it has no data rows")
            reading = self._convert(whole, self._names)
        reading = replace(reading, notes=self.left_out + reading.notes)
        return _without_bare_sum(reading) if self._sieve else reading

    def parts(self) -> Iterator[tuple[Reading, pd.DataFrame]]:
        """Some rows at a time: the expected columns converted, and all columns as the file has them."""
        wanted = [name for name in self._names if name in self._known]
        with naming_the_file(self.label):
            if isinstance(self._table, Grid):
                for block in self._blocks(self._table):
                    yield self._convert(block, wanted), self._table.verbatim(block)
            else:
                for frame in self._table.parts():
                    yield self._convert(frame, wanted), frame.reset_index(drop=True)

    def _whole_grid(self, grid: Grid) -> Block:
        assert self._sieve
        if isinstance(grid, DelimitedFile):
            require_memory(3 * grid.size, "reading it", "save it as .npy, which is not loaded whole")
            plain = [p for p in grid.layout.valued if self._reader.reads_plainly(self._known.get(self._names[p]))]
            if (block := grid.whole(plain)) is not None:
                return self._sieve.data_rows(block)
        return Block.joined(list(self._blocks(grid)))

    def _blocks(self, grid: Grid) -> Iterator[Block]:
        assert self._sieve
        return filter(len, map(self._sieve.data_rows, grid.blocks()))

    def _convert(self, part: Block | pd.DataFrame, wanted: list[str]) -> Reading:
        positions = {name: position for position, name in enumerate(self._names)}
        columns = {name: self._column(part, name, positions[name]) for name in wanted}
        lines = part.lines if isinstance(part, Block) else part.index
        frame = pd.DataFrame({name: column.values for name, column in columns.items()}, index=lines, copy=False)
        spelling = spelling_of(columns, self._reader.spelling)
        facts = {"file": self.label} | self._table.facts
        if spelling.decimal == ",":
            facts["decimal"] = ","
        return Reading(
            label=self.label,
            frame=frame.astype(dict.fromkeys(self._forced, "category")) if self._forced else frame,
            named=self._table.naming is Naming.GIVEN,
            kinds={name: column.kind for name, column in columns.items()},
            flaws={name: column.flaw for name, column in columns.items() if column.flaw},
            spelling=spelling,
            facts=facts,
            notes=[note for column in columns.values() for note in column.notes],
            targets=self._table.targets if isinstance(self._table, typed.TypedTable) else [],
        )

    def _column(self, part: Block | pd.DataFrame, name: str, position: int) -> ParsedColumn:
        if isinstance(part, Block):
            return self._reader.read(name, part.cells[position], part.lines, self._known.get(name))
        return self._reader.read_series(name, part.iloc[:, position], self._known.get(name))


@contextmanager
def naming_the_file(label: str) -> Iterator[None]:
    try:
        yield
    except MissingColumnsError as error:
        listed = ", ".join(error.names[:20])
        raise ValueError(f"{label} lacks {len(error.names)} of {error.owner}'s columns: {listed}") from None
    except UnicodeError as error:
        raise ValueError(f"{label}: it is not all in one encoding ({error}); pass --encoding") from None
    except (KeyError, TokenError, SyntaxError, EOFError, BadGzipFile, zlib.error) as error:
        raise ValueError(f"{label}: it is damaged ({error!r})") from error
    except (ValueError, TypeError, pa.ArrowException) as error:
        raise ValueError(f"{label}: {error}") from error


def _open(
    data: StrPath | pd.DataFrame, settings: ReadSettings, expected: Expectation | None
) -> Grid | typed.TypedTable:
    if isinstance(data, pd.DataFrame):
        return typed.of_frame(data, settings)
    path = Path(data)
    path.stat()  # names a missing file, whatever its format
    suffix = path.suffix.lower()
    if suffix in typed.OPENERS:
        return typed.OPENERS[suffix](path, settings, expected)
    return (sheets.open_workbook if suffix in sheets.SUFFIXES else open_text)(path, settings, expected)


def _without_bare_sum(reading: Reading) -> Reading:
    """A last row without a label is a total if it is the sum of all the others."""
    numbers = reading.frame.select_dtypes("number")
    if len(numbers) < 5:
        return reading
    last = numbers.iloc[-1].dropna()
    if last.any() and all(np.isclose(2 * value, numbers[name].sum(), 1e-6, 0) for name, value in last.items()):
        note = LeftOut(NotData.BARE_SUM, numbers.index[-1:].tolist())
        return replace(reading, frame=reading.frame.iloc[:-1], notes=[*reading.notes, note])
    return reading

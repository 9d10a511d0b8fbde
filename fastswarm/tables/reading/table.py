"""`read_table`: any supported file as a DataFrame, with an account of how it was read."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from fastswarm.files import StrPath
from fastswarm.limits import MAX_COLUMNS, require_at_most, require_memory
from fastswarm.settings.reading import ReadSettings
from fastswarm.tables.cells import is_temporal, label_text
from fastswarm.tables.names import find_columns
from fastswarm.tables.reading import sheets
from fastswarm.tables.reading.blocks import Block, LeftOut, data_rows
from fastswarm.tables.reading.delimited import DelimitedFile
from fastswarm.tables.reading.matrices import read_mat, read_npy
from fastswarm.tables.reading.values import Column, Converter

_PART_ROWS = 100_000


@dataclass
class Reading:
    frame: pd.DataFrame  # indexed by line in the file, or by row from 1
    named: bool  # whether the file names its columns
    kinds: dict[str, str]
    problems: dict[str, str]  # by column; they only matter if the column is used
    facts: dict[str, Any]
    notes: list[str]
    targets: list[str] = field(default_factory=list)  # if the file itself says which they are

    def require_sound(self, columns: Any) -> None:
        for name in columns:
            if name in self.problems:
                raise ValueError(f"{self.facts['file']}: {self.problems[name]}")


def read_table(path: StrPath, **settings: Any) -> pd.DataFrame:
    """Read a CSV, TSV or whitespace text, .xlsx, .xls, .ods, .mat, Parquet or .npy file.

    The keywords are the reading settings in docs/data-formats.md. Anything left out or respelled is
    reported as a warning, and `frame.attrs["reading"]` says how the file was read.
    """
    reading = Source(path, ReadSettings(**ReadSettings.read(settings))).read()
    reading.require_sound(reading.frame.columns)
    for note in reading.notes:
        warnings.warn(f"{path}: {note}", stacklevel=2)
    frame = reading.frame.reset_index(drop=True)
    frame.attrs["reading"] = reading.facts | {"notes": reading.notes, "named": reading.named}
    return frame


class Source:
    """An opened file, or a DataFrame, to read whole or in parts."""

    names: list[str]
    named: bool

    def __init__(self, data: StrPath | pd.DataFrame, settings: ReadSettings) -> None:
        self.settings = settings
        self.left_out = LeftOut()
        self.targets = list[str]()
        self.label = "the table" if isinstance(data, pd.DataFrame) else str(data)
        self.facts: dict[str, Any] = {"file": self.label}
        self._grid: DelimitedFile | sheets.Workbook | None = None
        self._parquet: Any = None
        with self._naming_the_file():
            self._frame = data if isinstance(data, pd.DataFrame) else self._open(Path(data))
            if self._grid:
                layout = self._grid.layout
                self.names = layout.names
                self.named = bool(layout.header_lines)
                marks = layout.decimal_marks
                self.facts |= self._grid.facts | {"header lines": sorted(layout.header_lines)}
                self.left_out.add("above the table", layout.preamble_lines)
            else:
                self.names = [str(name) for name in self._frame.columns]
                marks = set[str]()
                self.named = "variables" not in self.facts and not self.names[0].endswith("column1")
                require_at_most(len(self.names), MAX_COLUMNS, "columns", "pass fewer")
                if len(set(self.names)) < len(self.names):
                    raise ValueError("two columns have the same name")
        self._converter = Converter(settings, marks, self.facts.get("delimiter"))
        self.facts |= {"decimal": ","} if self._converter.decimal == "," else {}

    def _open(self, path: Path) -> pd.DataFrame:
        suffix = path.suffix.lower()
        self._bytes = path.stat().st_size
        if suffix == ".npy":
            return read_npy(path, self.settings)
        if suffix == ".mat":
            frame, facts, self.targets = read_mat(path, self.settings)
            self.facts |= facts
            return frame
        if suffix in {".parquet", ".pq"}:
            import pyarrow.parquet  # noqa: PLC0415 (slow to import)

            self._parquet = pyarrow.parquet.ParquetFile(pa.OSFile(bytes(path)))
            return _with_named_index(self._parquet.schema_arrow.empty_table().to_pandas())
        self._grid = (sheets.Workbook if suffix in sheets.SUFFIXES else DelimitedFile)(path, self.settings)
        return pd.DataFrame()

    def read(self, kinds: Mapping[str, str] | None = None) -> Reading:
        """`kinds` gives the columns that are already known to be "number" or "text"."""
        with self._naming_the_file():
            if self._grid:
                require_memory(3 * self._bytes, "reading it", "save it as .npy, which is not loaded whole")
                reading = self._convert(self._whole(kinds or {}), kinds)
                self._leave_out_bare_total(reading)
                return reading
            frame = self._frame
            if self._parquet:
                require_memory(16 * self._parquet.metadata.num_rows * len(self.names), "reading it", "use fewer rows")
                frame = _with_named_index(self._parquet.read().to_pandas())
            if frame.empty:
                raise ValueError("it has no data rows")
            return self._convert(self._numbered(frame, 1), kinds)

    def parts(self, kinds: Mapping[str, str]) -> Iterator[tuple[Reading, pd.DataFrame]]:
        """Some rows at a time: the columns of `kinds` converted, and all columns as the file has them."""
        with self._naming_the_file():
            for part in self._blocks() if self._grid else self._frames():
                verbatim = pa.table(part.cells, self.names).to_pandas() if isinstance(part, Block) else part
                yield self._convert(part, kinds, only=True), verbatim.reset_index(drop=True)

    def _whole(self, kinds: Mapping[str, str]) -> Block:
        assert self._grid
        layout = self._grid.layout
        block = None
        if isinstance(self._grid, DelimitedFile) and self._converter.reads_plainly:
            as_text = {*find_columns(self.settings.categorical, self.names, strict=False)}
            as_text |= {name for name, kind in kinds.items() if kind == "text"}
            block = self._grid.whole(position for position in layout.valued if self.names[position] not in as_text)
        blocks = [data_rows(block, layout, self.left_out)] if block else list(self._blocks())
        if not sum(len(block.lines) for block in blocks):
            raise ValueError("it has no data rows")
        if len(blocks) == 1:
            return blocks[0]
        cells = [pa.chunked_array(column) for column in zip(*(block.cells for block in blocks), strict=True)]
        return Block(np.concatenate([block.lines for block in blocks]), cells)

    def _blocks(self) -> Iterator[Block]:
        assert self._grid
        for block in self._grid.blocks():
            if len((kept := data_rows(block, self._grid.layout, self.left_out)).lines):
                yield kept

    def _frames(self) -> Iterator[pd.DataFrame]:
        if self._parquet:
            frames = (_with_named_index(batch.to_pandas()) for batch in self._parquet.iter_batches(_PART_ROWS))
        else:
            frames = (self._frame[start : start + _PART_ROWS] for start in range(0, len(self._frame), _PART_ROWS))
        first = 1
        for frame in frames:
            yield self._numbered(frame, first)
            first += len(frame)

    def _numbered(self, frame: pd.DataFrame, first: int) -> pd.DataFrame:
        frame = frame.set_axis(self.names, axis=1).set_axis(pd.RangeIndex(first, first + len(frame)))
        return frame.drop(list(self.settings.skip_lines), errors="ignore") if self.settings.skip_lines else frame

    def _convert(self, part: Block | pd.DataFrame, kinds: Mapping[str, str] | None, only: bool = False) -> Reading:
        forced = dict.fromkeys(find_columns(self.settings.categorical, self.names, strict=kinds is None), "text")
        known = forced | dict(kinds or {})
        lines = part.lines if isinstance(part, Block) else part.index
        columns = {}
        for position, name in enumerate(self.names):
            if only and name not in known:
                continue
            if isinstance(part, Block):
                columns[name] = self._converter.convert(name, part.cells[position], part.lines, known.get(name))
            else:
                columns[name] = self._convert_typed(name, part[name], known.get(name))
        frame = pd.DataFrame({name: column.values for name, column in columns.items()}, index=lines, copy=False)
        frame = frame.astype(dict.fromkeys(forced.keys() & columns.keys(), "category")) if forced else frame
        return Reading(
            frame,
            self.named,
            {name: column.kind for name, column in columns.items()},
            {name: column.problem for name, column in columns.items() if column.problem},
            self.facts,
            self.left_out.notes() + [note for column in columns.values() for note in column.notes],
            self.targets,
        )

    def _convert_typed(self, name: str, column: pd.Series, kind: str | None) -> Column:
        if is_temporal(column):
            return Column(column.array, "date")
        if column.dtype.kind in "fiu" and kind != "text":
            plain = isinstance(column.dtype, np.dtype)
            return self._converter.checked(
                name, column.to_numpy() if plain else column.to_numpy(float, na_value=np.nan), column.index
            )
        kind = kind or ("text" if isinstance(column.dtype, pd.CategoricalDtype) else None)
        codes, values = pd.factorize(column)
        cells = pa.array([*map(label_text, values), ""]).take(np.where(codes < 0, len(values), codes))
        return self._converter.convert(name, cells, column.index.to_numpy(), kind)

    def _leave_out_bare_total(self, reading: Reading) -> None:
        """A last row without a label is a total if it is the sum of all the others."""
        numbers = reading.frame.select_dtypes("number")
        if len(numbers) < 5 or (last := numbers.iloc[-1].dropna()).empty or not (last != 0).any():
            return
        if all(np.isclose(2 * value, numbers[name].sum(), rtol=1e-6, atol=0) for name, value in last.items()):
            self.left_out.add("the sum of the other rows", numbers.index[-1:])
            reading.frame = reading.frame.iloc[:-1]
            reading.notes = [*reading.notes, self.left_out.notes()[-1]]

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError as error:
            raise ValueError(f"{self.label}: it is not all in one encoding ({error}); pass --encoding") from None
        except (KeyError, TokenError, SyntaxError) as error:  # from a broken Parquet or .npy header
            raise ValueError(f"{self.label}: it is damaged ({error!r})") from error
        except (ValueError, TypeError, pa.ArrowException) as error:
            raise ValueError(f"{self.label}: {error}") from error


def _with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.reset_index(drop=frame.index.names == [None])

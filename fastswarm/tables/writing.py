"""Write tables as CSV or .xlsx, a part at a time, with users' text kept as text."""

import codecs
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fastswarm.files import StrPath, replacing
from fastswarm.notes import Note
from fastswarm.tables.numbers import SEPARATED
from fastswarm.tables.workbook import write_workbook

_SLICE_CELLS = 1 << 19
_FEWEST_ROWS = 1000
_FORMULA = r"(?s)^\s*[=+@-]."
_SIGNED_NUMBER = rf"^\s*({SEPARATED}%?|--|[-+]inf)\s*$"


def write_table(path: StrPath, parts: pd.DataFrame | Iterable[pd.DataFrame]) -> list[Note]:
    """The extension chooses between .xlsx, .tsv and CSV. The file appears whole or not at all."""
    suffix = Path(path).suffix.lower()
    if suffix not in {".csv", ".tsv", ".txt", ".xlsx"}:
        raise ValueError(f"{path}: tables are written as .csv, .tsv or .xlsx")
    if isinstance(parts, pd.DataFrame):
        parts = [parts] if suffix == ".xlsx" else _slices(parts)
    with replacing(path) as temporary:
        if suffix == ".xlsx":
            return write_workbook(temporary, parts)
        _write_text(temporary, parts, "\t" if suffix == ".tsv" else ",")
        return []


def _slices(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Its text takes several times the memory of its numbers."""
    size = max(_FEWEST_ROWS, _SLICE_CELLS // max(1, table.shape[1]))
    return (table.iloc[first : first + size] for first in range(0, max(1, len(table)), size))


def _inert(texts: Any) -> Any:
    """A spreadsheet runs a CSV cell that starts like a formula, unless an apostrophe comes first."""
    texts = texts.cast(pa.string())
    risky = pc.match_substring_regex(texts, _FORMULA)
    if not pc.any(risky).as_py():
        return texts
    risky = pc.and_not(risky, pc.match_substring_regex(texts, _SIGNED_NUMBER))
    return pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)


def _csv_bytes(columns: list[Any], delimiter: str) -> bytes:
    """Arrow quotes either every text or none; none is tidier, where no cell needs it."""
    table = pa.table(columns, list(map(str, range(len(columns)))))

    def encode(quoting: str) -> bytes:
        sink = pa.BufferOutputStream()
        pyarrow.csv.write_csv(
            table, sink, pyarrow.csv.WriteOptions(include_header=False, delimiter=delimiter, quoting_style=quoting)
        )
        return sink.getvalue().to_pybytes()

    try:
        return encode("none")
    except pa.ArrowInvalid:
        return encode("needed")


def _write_text(path: Path, parts: Iterable[pd.DataFrame], delimiter: str) -> None:
    is_marked = False
    with path.open("w+b") as file:
        for number, part in enumerate(parts):
            columns = [
                pa.array(column) if column.dtype.kind in "fiu" else _inert(pa.array(column.astype("string")))
                for _, column in part.items()
            ]
            content = _csv_bytes(columns, delimiter)
            if number == 0:
                content = _csv_bytes([_inert(pa.array([str(name)])) for name in part.columns], delimiter) + content
            if not (is_marked or content.isascii()):
                _mark_as_unicode(file, path.parent)
                is_marked = True
            file.write(content)


def _mark_as_unicode(file: BinaryIO, folder: Path) -> None:
    """Put a byte-order mark before what is written so far. Without it, Excel garbles Chinese."""
    with TemporaryFile(dir=folder) as earlier:
        file.seek(0)
        shutil.copyfileobj(file, earlier)
        file.seek(0)
        file.write(codecs.BOM_UTF8)
        earlier.seek(0)
        shutil.copyfileobj(earlier, file)

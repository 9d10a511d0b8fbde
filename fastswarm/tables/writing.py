"""Write tables as CSV or .xlsx, a part at a time, with users' text kept as text."""

import io
import math
import traceback
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fastswarm.files import StrPath, replacing
from fastswarm.limits import require_at_most

_SHEET_ROWS = 1_048_575
_SHEET_COLUMNS = 16_384
_FORMULA = r"(?s)^\s*[=+@-]."
_SIGNED_NUMBER = r"^\s*[-+]([\d.,' ]*([eE][-+]?\d+)?%?|-|inf)\s*$"


def write_table(path: StrPath, parts: pd.DataFrame | Iterable[pd.DataFrame]) -> None:
    """The extension chooses between .xlsx, .tsv and CSV. The file appears whole or not at all."""
    suffix = Path(path).suffix.lower()
    parts = [parts] if isinstance(parts, pd.DataFrame) else parts
    if suffix not in {".csv", ".tsv", ".txt", ".xlsx"}:
        raise ValueError(f"{path}: tables are written as .csv, .tsv or .xlsx")
    with replacing(path) as temporary:
        if suffix == ".xlsx":
            _write_workbook(temporary, parts)
        else:
            _write_text(temporary, parts, "\t" if suffix == ".tsv" else ",")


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
    with path.open("wb") as file:
        for number, part in enumerate(parts):
            columns = [
                pa.array(column) if column.dtype.kind in "fiu" else _inert(pa.array(column.astype("string")))
                for _, column in part.items()
            ]
            content = _csv_bytes(columns, delimiter)
            if number == 0:
                content = _csv_bytes([_inert(pa.array([str(name)])) for name in part.columns], delimiter) + content
                file.write(b"" if content.isascii() else b"\xef\xbb\xbf")  # without it, Excel garbles Chinese
            file.write(content)


def _write_workbook(path: Path, parts: Iterable[pd.DataFrame]) -> None:
    import xlsxwriter  # noqa: PLC0415 (slow to import)

    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss", "remove_timezone": True}
    content = io.BytesIO()
    try:
        with TemporaryDirectory() as spool, xlsxwriter.Workbook(content, options | {"tmpdir": spool}) as book:
            _fill_sheet(book.add_worksheet(), parts)
    except xlsxwriter.exceptions.FileCreateError as error:
        traceback.clear_frames(error.args[0].__traceback__)  # closes its zip file now, while `content` is still open
        raise OSError(str(error)) from error
    path.write_bytes(content.getvalue())


def _fill_sheet(sheet: Any, parts: Iterable[pd.DataFrame]) -> None:
    sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))  # never a formula or a link
    row = 0
    for part in parts:
        require_at_most(row + len(part), _SHEET_ROWS, "rows in a worksheet", "write a .csv file")
        require_at_most(part.shape[1], _SHEET_COLUMNS, "columns in a worksheet", "write a .csv file")
        if row == 0:
            sheet.write_row(0, 0, list(map(str, part.columns)))
        cells = part.replace([math.inf, -math.inf], math.nan).astype(object)
        for values in cells.where(cells.notna(), None).itertuples(index=False):
            row += 1
            sheet.write_row(row, 0, values)

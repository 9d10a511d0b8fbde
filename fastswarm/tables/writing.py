"""Write tables as CSV or .xlsx, a part at a time, with users' text kept as text."""

import datetime
import io
import math
import traceback
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fastswarm.files import StrPath, replacing
from fastswarm.limits import require_at_most
from fastswarm.tables.numbers import CODE_LIKE, PLAIN, SEPARATED

_SHEET_ROWS = 1_048_575
_SHEET_COLUMNS = 16_384
_CELL_CHARACTERS = 32_767
_SHEET_DIGITS = 15
_TIME_FORMATS = {datetime.date: "yyyy-mm-dd", datetime.time: "hh:mm:ss", datetime.timedelta: "[h]:mm:ss"}
_FORMULA = r"(?s)^\s*[=+@-]."
_SIGNED_NUMBER = rf"^\s*({SEPARATED}%?|--|[-+]inf)\s*$"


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


def with_numbers(texts: pd.DataFrame, converted: pd.DataFrame) -> pd.DataFrame:
    """A text file's cells for a workbook: numbers become numbers, but 007, 15% and a mark for missing stay as written.

    `converted` has some of the columns as they were read.
    """
    cells = {}
    for name, column in texts.items():
        trimmed = column.str.strip()
        is_code = trimmed.str.match(CODE_LIKE)
        is_plain = trimmed.str.fullmatch(PLAIN) & ~is_code
        if name in converted and converted[name].dtype.kind in "fiu":
            is_number = trimmed.str.fullmatch(SEPARATED) & ~is_code & converted[name].notna().to_numpy()
            cells[name] = column.astype(object).mask(is_number, converted[name].to_numpy())
        elif name not in converted and (is_plain | (trimmed == "")).all():
            cells[name] = pd.to_numeric(trimmed, errors="coerce")
        else:
            cells[name] = column
    return pd.DataFrame(cells)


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

    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    content = io.BytesIO()
    try:
        with TemporaryDirectory() as spool, xlsxwriter.Workbook(content, options | {"tmpdir": spool}) as book:
            _fill_sheet(_add_sheet(book), parts)
    except xlsxwriter.exceptions.FileCreateError as error:
        traceback.clear_frames(error.args[0].__traceback__)  # closes its zip file now, while `content` is still open
        raise OSError(str(error)) from error
    path.write_bytes(content.getvalue())


def _add_sheet(book: Any) -> Any:
    sheet = book.add_worksheet()
    sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))  # never a formula or a link
    for kind, pattern in _TIME_FORMATS.items():
        style = book.add_format({"num_format": pattern})
        sheet.add_write_handler(kind, lambda sheet, *cell, style=style: sheet.write_datetime(*cell[:3], style))
    return sheet


def _fill_sheet(sheet: Any, parts: Iterable[pd.DataFrame]) -> None:
    row = 0
    for part in parts:
        require_at_most(row + len(part), _SHEET_ROWS, "rows in a worksheet", "write a .csv file")
        require_at_most(part.shape[1], _SHEET_COLUMNS, "columns in a worksheet", "write a .csv file")
        if row == 0:
            _write_row(sheet, 0, list(map(str, part.columns)))
        for values in zip(*(_sheet_cells(column) for _, column in part.items()), strict=True):
            row += 1
            _write_row(sheet, row, values)


def _write_row(sheet: Any, row: int, values: Iterable[Any]) -> None:
    for column, value in enumerate(values):
        if isinstance(value, str):  # the library would cut it short
            what = f"characters in one cell (row {row + 1}, column {column + 1} of the worksheet)"
            require_at_most(len(value), _CELL_CHARACTERS, what, "write a .csv file")
        sheet.write(row, column, value)


def _sheet_cells(column: pd.Series) -> list[Any]:
    if column.dtype == np.float32:
        column = column.astype(str).astype(float)  # 0.1, not 0.10000000149
    return [None if missing else _sheet_cell(value) for value, missing in zip(column, column.isna(), strict=True)]


def _sheet_cell(value: Any) -> Any:
    """What a worksheet cannot hold exactly is written as text."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        fits = math.isfinite(value)
    elif isinstance(value, int):
        fits = abs(value) < 10**_SHEET_DIGITS
    elif isinstance(value, datetime.date):
        fits = value.year >= 1900 and getattr(value, "tzinfo", None) is None
    else:
        fits = type(value) in _TIME_FORMATS
    return value if fits else str(value) or None

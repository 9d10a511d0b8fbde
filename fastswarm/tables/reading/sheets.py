"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from fastswarm.limits import require_memory
from fastswarm.settings.reading import ReadSettings
from fastswarm.tables.cells import number_text
from fastswarm.tables.expectation import Expectation
from fastswarm.tables.names import match_name
from fastswarm.tables.reading.blocks import Block, blocks_of_rows
from fastswarm.tables.reading.layout import SAMPLE_ROWS, find_layout

SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


class Workbook:
    delimiter = None

    def __init__(self, path: Path, settings: ReadSettings, expected: Expectation | None) -> None:
        self.size = path.stat().st_size
        self._skipped = set(settings.skip_lines)
        try:
            if zipfile.is_zipfile(path):
                with zipfile.ZipFile(path) as archive:
                    require_memory(5 * sum(e.file_size for e in archive.infolist()), "the workbook", "save it as CSV")
            with path.open("rb") as file:
                book = CalamineWorkbook.from_filelike(file)
            sheet = _choose_sheet(book, settings.sheet)
            self._rows = sheet.to_python(skip_empty_area=False)
        except (CalamineError, zipfile.BadZipFile) as error:
            raise ValueError(f"it is not a readable workbook ({error}); save it again as .xlsx or CSV") from None
        self.facts: dict[str, Any] = {"sheet": sheet.name}
        if len(book.sheet_names) > 1:
            self.facts["sheets"] = ", ".join(book.sheet_names)
        sample = [list(map(_text, row)) for row in self._rows[:SAMPLE_ROWS]]
        self.layout = find_layout(sample, settings, expected, is_sheet=True)
        self.names = self.layout.names
        self.naming = self.layout.naming
        self.facts["header lines"] = sorted(self.layout.header_lines)

    def verbatim(self, block: Block) -> pd.DataFrame:
        """A block's cells with the types that they have in the sheet."""
        rows = [[_typed(self._rows[line - 1][c]) for c in self.layout.columns] for line in block.lines]
        return pd.DataFrame(rows, columns=self.names, dtype=object)

    def blocks(self) -> Iterator[Block]:
        lines = (line for line in range(self.layout.first_line, len(self._rows) + 1) if line not in self._skipped)
        return blocks_of_rows(((line, list(map(_text, self._rows[line - 1]))) for line in lines), self.layout)


def _choose_sheet(book: Any, wanted: str | None) -> Any:
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is not None:
        name = match_name(wanted, names)
        if name is None and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
            name = names[int(wanted) - 1]
        if name is None:
            raise ValueError(f"there is no sheet {wanted!r}; its sheets are {', '.join(names)}")
        return book.get_sheet_by_name(name)
    shown = {sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible}
    sheets = [book.get_sheet_by_name(name) for name in names if name in shown]
    if not sheets:
        raise ValueError("it has no visible sheet; pass --sheet")
    # The first sheet, unless it is only a cover or a page of notes.
    most = max(sheet.height * sheet.width for sheet in sheets)
    return next(sheet for sheet in sheets if sheet.height * sheet.width >= min(most / 5, 200))


def _text(value: Any) -> str:
    return number_text(value) if type(value) is float else str(value)


def _typed(value: Any) -> Any:
    """A sheet stores every number as a float."""
    return int(value) if type(value) is float and value.is_integer() and abs(value) < 1e15 else value

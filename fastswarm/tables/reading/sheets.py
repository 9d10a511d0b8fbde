"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from fastswarm.limits import require_memory
from fastswarm.settings.reading import ReadSettings
from fastswarm.tables.names import match_name
from fastswarm.tables.reading.blocks import Block, blocks_of_rows
from fastswarm.tables.reading.layout import SAMPLE_ROWS, find_layout

SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


class Workbook:
    def __init__(self, path: Path, settings: ReadSettings) -> None:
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
        self.facts = {"sheet": sheet.name}
        if len(book.sheet_names) > 1:
            self.facts["sheets"] = ", ".join(book.sheet_names)
        self.layout = find_layout([list(map(_text, row)) for row in self._rows[:SAMPLE_ROWS]], settings)

    def blocks(self) -> Iterator[Block]:
        lines = (line for line in range(self.layout.first_line, len(self._rows) + 1) if line not in self._skipped)
        return blocks_of_rows(((line, list(map(_text, self._rows[line - 1]))) for line in lines), self.layout)


def _choose_sheet(book: Any, wanted: str | None) -> Any:
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is not None:
        name = match_name(wanted, names) or (names[int(wanted) - 1 :][:1] if wanted.isdecimal() and int(wanted) else [])
        if not name:
            raise ValueError(f"there is no sheet {wanted!r}; its sheets are {', '.join(names)}")
        return book.get_sheet_by_name(name if isinstance(name, str) else name[0])
    shown = {sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible}
    sheets = [book.get_sheet_by_name(name) for name in names if name in shown]
    if not sheets:
        raise ValueError("it has no visible sheet; pass --sheet")
    # The first sheet, unless it is only a cover or a page of notes.
    most = max(sheet.height * sheet.width for sheet in sheets)
    return next(sheet for sheet in sheets if sheet.height * sheet.width >= min(most / 5, 200))


def _text(value: Any) -> str:
    if type(value) is float:
        text = repr(value).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." else text  # 1.2340 cannot be taken for 1.234 thousand
    return str(value)

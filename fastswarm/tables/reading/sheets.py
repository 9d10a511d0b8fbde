"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum

from fastswarm.limits import require_memory
from fastswarm.settings.reading import DataSettings, ReadSettings
from fastswarm.tables.expectation import Expectation, Naming
from fastswarm.tables.names import match_name, name_key
from fastswarm.tables.reading.cell_grid import CellGrid

SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_COMPARED_ROWS = 50


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                require_memory(5 * sum(e.file_size for e in archive.infolist()), "the workbook", "save it as CSV")
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        yield book
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(f"it is not a readable workbook ({error}); save it again as .xlsx or CSV") from None


def filled_sheets(path: Path) -> list[str]:
    """The visible ones that hold more than a cover's few lines of text."""
    with _opened(path) as book:
        sheets = [_sheet(book, name) for name in _visible(book)]
        return [sheet.name for sheet in sheets if _has_digits(sheet)]


def _has_digits(sheet: Any) -> bool:
    rows = sheet.to_python(nrows=_COMPARED_ROWS)
    return any(isinstance(cell, int | float) or str(cell).strip()[:1].isdigit() for row in rows for cell in row)


def _visible(book: Any) -> list[str]:
    shown = (sheet for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible)
    return [sheet.name for sheet in shown if sheet.typ == SheetTypeEnum.WorkSheet]


def open_workbook(path: Path, settings: ReadSettings, expected: Expectation | None) -> CellGrid:
    with _opened(path) as book:
        chosen, *others = _sheets(book, settings)
        grid = CellGrid(_cells(chosen), settings, expected)
    if alike := [other.name for other in others if _is_more_of(grid, other, settings)]:
        raise ValueError(
            f"the sheets {', '.join([chosen.name, *alike])} have the same columns; "
            "choose one with --sheet, pass --label-from sheet if each is a class, or put all their rows on one sheet"
        )
    listed = {"sheets": ", ".join(book.sheet_names)} if len(book.sheet_names) > 1 else {}
    grid.facts = {"sheet": chosen.name} | listed | grid.facts
    return grid


def _sheets(book: Any, settings: ReadSettings) -> list[Any]:
    """The one to read, and then the others that might have been meant."""
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if settings.sheet is not None:
        return [_sheet(book, _sheet_name(settings.sheet, names))]
    shown = _visible(book)
    if isinstance(settings, DataSettings) and settings.test_part and not settings.test:
        shown = [name for name in shown if name != _sheet_name(settings.test_part, names)]
    sheets = [_sheet(book, name) for name in shown]
    if not sheets:
        raise ValueError("it has no visible sheet; pass --sheet")
    # The first sheet, unless it is only a cover or a page of notes.
    most = max(sheet.height * sheet.width for sheet in sheets)
    first = next(sheet for sheet in sheets if sheet.height * sheet.width >= min(most / 5, 200))
    return [first, *(sheet for sheet in sheets if sheet is not first and sheet.height > 1)]


def _sheet(book: Any, name: str) -> Any:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # in .ods
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _sheet_name(wanted: str, names: list[str]) -> str:
    name = match_name(wanted, names)
    if name is None and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        name = names[int(wanted) - 1]
    if name is None:
        raise ValueError(f"there is no sheet {wanted!r}; its sheets are {', '.join(names)}")
    return name


def _cells(sheet: Any) -> list[list[Any]]:
    """A cell that is merged down counts in each of its rows. Merged across, it is a title and counts once."""
    rows = sheet.to_python(skip_empty_area=False)
    try:
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        merged = []
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    return rows


def _is_more_of(grid: CellGrid, sheet: Any, settings: ReadSettings) -> bool:
    try:
        other = CellGrid(sheet.to_python(skip_empty_area=False, nrows=_COMPARED_ROWS), settings, None)
    except ValueError:  # it holds no table
        return False
    if grid.naming is other.naming is Naming.GIVEN:
        return set(map(name_key, grid.names)) == set(map(name_key, other.names))
    return len(grid.names) == len(other.names) and grid.layout.valued == other.layout.valued

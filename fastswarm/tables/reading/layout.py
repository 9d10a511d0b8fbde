"""Find the header and the columns in the first rows of a sheet or text file."""

import itertools
import unicodedata
from collections import Counter
from dataclasses import dataclass

from fastswarm.limits import MAX_COLUMNS, require_at_most
from fastswarm.settings.reading import ReadSettings
from fastswarm.tables.cells import MISSING_AMONG_NUMBERS
from fastswarm.tables.dates import DATE, TIME
from fastswarm.tables.reading.numbers import decimal_marks, is_bare_number, looks_numeric, tidy

Row = list[str]
SAMPLE_ROWS = 1000
_EXAMINED_CELLS = 600
_MOST_PREAMBLE_ROWS = 200


@dataclass
class Layout:
    columns: list[int]  # the file's columns that hold anything
    names: list[str]
    header_lines: list[int]  # from 1; the line with the names comes first
    headers: list[Row]  # those lines' cells, for `columns`
    preamble_lines: list[int]
    first_line: int  # of the data
    valued: list[int]  # positions in `columns` that hold numbers or dates
    decimal_marks: set[str]


def is_value(text: str) -> bool:
    return looks_numeric(text) or bool(DATE.fullmatch(tidy(text)) or TIME.fullmatch(text))


def _is_word(text: str) -> bool:
    return text.lower() not in MISSING_AMONG_NUMBERS and not is_value(text)


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def find_layout(sample: list[Row], settings: ReadSettings) -> Layout:
    width = max(map(len, sample), default=0)
    require_at_most(width, MAX_COLUMNS, "columns", "are the samples in columns? Put one sample in each row")
    rows = {
        line: [cell.strip() for cell in row] + [""] * (width - len(row))
        for line, row in enumerate(sample, 1)
        if line not in settings.skip_lines and any(map(str.strip, row))
    }
    if not rows:
        raise ValueError("it is empty")
    body = list(rows.values())[len(rows) // 2 :]
    body = body[:: max(1, len(body) // max(20, _EXAMINED_CELLS // width))]
    valued = [c for c in range(width) if sum(1 if is_value(r[c]) else -_is_word(r[c]) for r in body) > 0]

    if settings.header_row == "auto":
        header_lines = _find_header(rows, body, valued)
    elif settings.header_row and settings.header_row not in rows:
        raise ValueError(f"--header-row is {settings.header_row}, but that line is empty")
    else:
        header_lines = [settings.header_row] * bool(settings.header_row)
    if header_lines:
        first_line = max(header_lines) + 1
    else:
        titles = itertools.takewhile(lambda line: _is_title(rows[line], body), rows)
        first_line = max(titles, default=0) + 1
    table = {line: row for line, row in rows.items() if line >= first_line or line in header_lines}
    # A line with more cells than the others is damaged, and adds no column.
    usual = Counter(len(sample[line - 1]) for line in table).most_common(1)[0][0] if table else 0
    width = max([usual, *(len(sample[line - 1]) for line in header_lines)])
    full = [row for row in table.values() if _filled(row) > 1] or list(table.values())
    columns = [c for c in range(width) if any(row[c] for row in full)]
    if not columns:
        raise ValueError("it has no data rows")
    positions = {column: position for position, column in enumerate(columns)}
    headers = [[rows[line][c] for c in columns] for line in header_lines]
    return Layout(
        columns=columns,
        names=_unique_names(headers, len(columns)),
        header_lines=header_lines,
        headers=headers,
        preamble_lines=[line for line in rows if line < first_line and line not in header_lines],
        first_line=first_line,
        valued=[positions[column] for column in valued if column in positions],
        decimal_marks=decimal_marks(row[c] for row in body for c in valued),
    )


def _is_title(row: Row, body: list[Row]) -> bool:
    first = next(filter(None, row))
    return first.startswith("#") or (2 * _filled(row) <= max(map(_filled, body)) and _is_word(first))


def _find_header(rows: dict[int, Row], body: list[Row], valued: list[int]) -> list[int]:
    usual = sorted(map(_filled, body))[len(body) // 2]
    top = [line for line in itertools.islice(rows, _MOST_PREAMBLE_ROWS) if not _is_comment(rows[line], usual)]
    wide = [line for line in top if 2 * _filled(rows[line]) > usual or _filled(rows[line]) == usual]
    if not wide:
        return []
    if not valued:  # all text: names are the cells that never come again
        first, *others = (rows[line] for line in wide)
        return [] if any(cell and cell == other[c] for c, cell in enumerate(first) for other in others) else wide[:1]
    with_units = {c for c in valued if not any(is_bare_number(row[c]) for row in body)}

    def is_names(row: Row) -> bool:
        cells = [(row[c], c) for c in valued if row[c].lower() not in MISSING_AMONG_NUMBERS]
        words = sum(_is_word(cell) or not (is_bare_number(cell) or c in with_units) for cell, c in cells)
        return 2 * words > len(cells)

    def is_data(row: Row) -> bool:
        return not is_names(row) and 2 * sum(is_value(row[c]) for c in valued) >= len(valued)

    solid = next((line for line in wide if is_data(rows[line])), max(rows) + 1)
    candidates = [line for line in wide if line < solid and is_names(rows[line])]
    if not candidates:
        return [solid] if solid in rows and _is_numbered_header(rows[solid], body, valued) else []
    run = [candidates[-1]]
    while run[0] - 1 in candidates:
        run.insert(0, run[0] - 1)

    # Units under the names may be sparse; a row of group titles above them has fewer different cells.
    def is_units(line: int) -> bool:
        return line in rows and (is_names(rows[line]) or set(rows[line]) <= {"", "-", "/", "—"})

    run += itertools.takewhile(is_units, range(run[-1] + 1, solid))
    names = max(run, key=lambda line: len(set(rows[line]) - {""}))
    return [names, *(line for line in run if line != names)]


def _is_comment(row: Row, usual: int) -> bool:
    return row[0].startswith("#") and _filled(row) < usual


def _is_numbered_header(row: Row, body: list[Row], valued: list[int]) -> bool:
    """Names that are numbers, such as 0, 1, 2 or wavelengths, run in order where the data does not."""

    def numbers(cells: Row) -> list[float]:
        return [float(cells[c]) for c in valued if cells[c].replace(".", "", 1).isdecimal()]

    def in_order(values: list[float]) -> bool:
        pairs = list(itertools.pairwise(values))
        return bool(pairs) and (all(a < b for a, b in pairs) or all(a > b for a, b in pairs))

    own = numbers(row)
    counts = len(own) >= 3 and own == list(range(len(own))) and not any("." in row[c] for c in valued)
    needed = 2 if any(_is_word(row[c]) for c in valued) else 3 if counts else 8
    return (
        len(own) >= needed and in_order(own) and not any(in_order(numbers(other)) for other in body if other is not row)
    )


def _unique_names(headers: list[Row], count: int) -> list[str]:
    names = []
    seen = Counter[str]()
    for position in range(count):
        written = next((row[position] for row in headers if row[position]), f"column{position + 1}")
        name = base = " ".join(unicodedata.normalize("NFC", written).split())
        while name in seen:
            seen[base] += 1
            name = f"{base}_{seen[base] + 1}"
        seen[name] = 0
        names.append(name)
    return names

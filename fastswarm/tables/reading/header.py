"""Find the header among the first rows of a sheet or text file: from their look, or by a model's column names."""

import itertools
import re
from dataclasses import dataclass
from functools import cached_property

from fastswarm.tables.cells import FLAGS, MISSING_AMONG_NUMBERS
from fastswarm.tables.columns import ColumnKind
from fastswarm.tables.dates import DATE, TIME
from fastswarm.tables.expectation import Expectation
from fastswarm.tables.names import name_key
from fastswarm.tables.numbers import is_bare_number, looks_numeric, tidy

Row = list[str]

_EXAMINED_CELLS = 600
_MOST_PREAMBLE_ROWS = 200
_DASHES = {"", "-", "/", "—"}
_CODE = re.compile(r"(?a)[\w.#-]*\d[\w.-]*")


def is_value(text: str) -> bool:
    return looks_numeric(text) or bool(DATE.fullmatch(tidy(text)) or TIME.fullmatch(text))


def is_word(text: str) -> bool:
    return text.lower() not in MISSING_AMONG_NUMBERS and not is_value(text)


def count_filled(row: Row) -> int:
    return len(row) - row.count("")


def starts_a_row(text: str, expected: Expectation) -> bool:
    """Whether a first cell is a category or a code such as S17, which makes its row data however empty."""
    return expected.is_label(text) or text.lower() in FLAGS or bool(_CODE.fullmatch(text))


@dataclass(frozen=True)
class Sample:
    """A file's first rows that hold anything, by line from 1. All are equally wide."""

    rows: dict[int, Row]

    @cached_property
    def width(self) -> int:
        return len(next(iter(self.rows.values())))

    @cached_property
    def body(self) -> list[Row]:
        """Some of the later rows, which are surely data."""
        return self.thinned(list(self.rows.values())[len(self.rows) // 2 :])

    def thinned(self, rows: list[Row]) -> list[Row]:
        return rows[:: max(1, len(rows) // max(20, _EXAMINED_CELLS // self.width))]

    @cached_property
    def valued(self) -> list[int]:
        """The columns with more numbers and dates than words."""
        columns = zip(*self.body, strict=True)
        return [c for c, cells in enumerate(columns) if sum(map(is_value, cells)) > sum(map(is_word, cells))]

    @cached_property
    def top(self) -> list[int]:
        """The first lines, without comments."""
        lines = itertools.islice(self.rows, _MOST_PREAMBLE_ROWS)
        return [n for n in lines if not (self.rows[n][0].startswith("#") and count_filled(self.rows[n]) < self._usual)]

    @cached_property
    def wide(self) -> list[int]:
        """Those of them that are full enough to be names or data."""
        return [line for line in self.top if 2 * count_filled(self.rows[line]) > self._usual]

    @cached_property
    def _usual(self) -> int:
        return sorted(map(count_filled, self.body))[len(self.body) // 2]

    @cached_property
    def _with_units(self) -> set[int]:
        return {c for c in self.valued if not any(is_bare_number(row[c]) for row in self.body)}

    def is_names(self, row: Row) -> bool:
        """Whether it has mostly words where the body has values."""
        present = [c for c in self.valued if row[c].lower() not in MISSING_AMONG_NUMBERS]
        words = sum(is_word(row[c]) or not (is_bare_number(row[c]) or c in self._with_units) for c in present)
        return 2 * words > len(present)

    def is_data(self, row: Row) -> bool:
        return not self.is_names(row) and 2 * sum(is_value(row[c]) for c in self.valued) >= len(self.valued)

    def is_title(self, row: Row, expected: Expectation | None) -> bool:
        first = next(filter(None, row))
        if expected and starts_a_row(first, expected):
            return False
        return first.startswith("#") or (2 * count_filled(row) <= max(map(count_filled, self.body)) and is_word(first))


def find_header(sample: Sample, expected: Expectation | None) -> list[int]:
    """The header's lines; the one with the names comes first."""
    guessed = _by_look(sample)
    if expected is None:
        return guessed
    line = _line_with_names(sample, expected)
    if line is None:
        return [other for other in guessed if not _holds_category(sample.rows[other], expected)]
    if line not in guessed:
        return [line]
    above = [other for other in guessed if other < line]
    below = sorted(other for other in guessed if other > line)
    units = itertools.takewhile(lambda other: _is_units(sample.rows[other], sample.rows[line], expected), below)
    return [line, *above, *units]


def _line_with_names(sample: Sample, expected: Expectation) -> int | None:
    """The line with most of the model's names, unless data comes first."""
    keys = expected.name_keys
    # Made-up names such as 0, 1 and 2 could well be data.
    needed = len(keys) // 2 + 1 if expected.named else max(3, len(keys))
    for line in sample.top:
        row = sample.rows[line]
        if line in sample.wide and len(keys.intersection(map(name_key, row))) >= needed:
            return line
        if line in sample.wide and (sample.is_data(row) if sample.valued else _holds_category(row, expected)):
            break
    return None


def _holds_category(row: Row, expected: Expectation) -> bool:
    return any(is_word(cell) and (expected.is_label(cell) or cell.lower() in FLAGS) for cell in row)


def _is_units(row: Row, names: Row, expected: Expectation) -> bool:
    """Whether a row below the names could not be data."""
    numbers = {name_key(name) for name, kind in expected.kinds.items() if kind is ColumnKind.NUMBER}
    cells = [cell.lower() for cell, name in zip(row, names, strict=True) if name_key(name) in numbers]
    return set(row) <= _DASHES or any(cell not in MISSING_AMONG_NUMBERS and cell not in FLAGS for cell in cells)


def _by_look(sample: Sample) -> list[int]:
    rows = sample.rows
    if not sample.wide:
        return []
    if not sample.valued:  # all text: names are the cells that never come again
        first, *others = (rows[line] for line in sample.wide)
        comes_again = any(cell and cell == other[c] for c, cell in enumerate(first) for other in others)
        return [] if comes_again else sample.wide[:1]
    first_data = next((line for line in sample.wide if sample.is_data(rows[line])), max(rows) + 1)
    worded = [line for line in sample.wide if line < first_data and sample.is_names(rows[line])]
    if not worded:
        return [first_data] if first_data in rows and _is_numbered_header(rows[first_data], sample) else []
    run = [worded[-1]]
    while run[0] - 1 in worded:
        run.insert(0, run[0] - 1)

    # Units under the names may be sparse; a row of group titles above them has fewer different cells.
    def is_units(line: int) -> bool:
        return line in rows and (sample.is_names(rows[line]) or set(rows[line]) <= _DASHES)

    run += itertools.takewhile(is_units, range(run[-1] + 1, first_data))
    names = max(run, key=lambda line: len(set(rows[line]) - {""}))
    return [names, *(line for line in run if line != names)]


def _is_numbered_header(row: Row, sample: Sample) -> bool:
    """Names that are numbers, such as 0, 1, 2 or wavelengths, run in order where the data does not."""

    def numbers(cells: Row) -> list[float]:
        return [float(cells[c]) for c in sample.valued if cells[c].replace(".", "", 1).isdecimal()]

    def in_order(values: list[float]) -> bool:
        pairs = list(itertools.pairwise(values))
        return bool(pairs) and (all(a < b for a, b in pairs) or all(a > b for a, b in pairs))

    own = numbers(row)
    others = [other for other in sample.body if other is not row]
    if not others or not in_order(own) or any(in_order(numbers(other)) for other in others):
        return False
    if any(is_word(row[c]) for c in sample.valued):
        return True
    counts_from_zero = own == list(range(len(own))) and not any("." in row[c] for c in sample.valued)
    return len(own) >= (3 if counts_from_zero else 8)

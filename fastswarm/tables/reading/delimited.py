"""CSV, TSV and whitespace-separated text."""

import csv
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from fastswarm.settings.reading import ReadSettings
from fastswarm.tables.expectation import Expectation
from fastswarm.tables.names import name_key
from fastswarm.tables.numbers import fits_float, looks_numeric
from fastswarm.tables.reading.blocks import Block, blocks_of_rows
from fastswarm.tables.reading.header import Row, is_value
from fastswarm.tables.reading.layout import SAMPLE_ROWS, find_layout

_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
_ENCODING_BYTES = 2 << 20
_SAMPLE_CHARACTERS = 1 << 20
_DELIMITERS = "\t;|,， "  # a tie goes to the earlier, since commas and spaces also occur inside cells
_MOST_NAMES_TO_SEEK = 50  # a wider table shows its delimiter plainly
_WORD = re.compile(r'"([^"]*)"|(\S+)')


class DelimitedFile:
    def __init__(self, path: Path, settings: ReadSettings, expected: Expectation | None) -> None:
        self.path = path
        self.size = path.stat().st_size
        self.encoding = settings.encoding or _detect_encoding(path)
        self._skipped = set(settings.skip_lines)
        with self._open() as file:
            lines = [line.lstrip("\ufeff") for line in _first_lines(file)]
        if any("\0" in line for line in lines[:2]):
            raise ValueError("it is not a text table; check its extension, or pass --encoding")
        declared = re.fullmatch(r'"?sep=(.)"?\s*', lines[0]) if lines else None
        if declared:
            lines[0] = "\n"
        self.delimiter = settings.delimiter or (declared[1] if declared else _detect_delimiter(lines, expected))
        sample = _first_rows(lines, self.delimiter)
        self.layout = find_layout(sample, settings, expected, is_sheet=False)
        self.names = self.layout.names
        self.naming = self.layout.naming

        data = sample[self.layout.first_line - 1 :]
        self._fields = Counter(map(len, data or [[]])).most_common(1)[0][0]
        self._sample = [row for row in data if len(row) == self._fields]
        self._has_quotes = any('"' in line for line in lines[self.layout.first_line - 1 :])
        # Arrow counts lines, not records, when it skips; and it would keep spaces before a quote.
        has_line_per_row = len(sample) == len(lines)
        has_padded_quotes = any(f'{self.delimiter} "' in line for line in lines)
        is_regular = self.delimiter not in " ，" and self._fields > self.layout.columns[-1]
        self._is_plain = is_regular and has_line_per_row and not has_padded_quotes

    @property
    def facts(self) -> dict[str, Any]:
        return {
            "encoding": self.encoding,
            "delimiter": "whitespace" if self.delimiter == " " else self.delimiter,
            "header lines": sorted(self.layout.header_lines),
        }

    def verbatim(self, block: Block) -> pd.DataFrame:
        return pa.table(block.cells, self.names).to_pandas()

    def whole(self, numeric: Iterable[int]) -> Block | None:
        """The fast path: a regular file on all cores, with the plain ones of the `numeric` columns already numbers."""
        if not self._is_plain or self._skipped:
            return None
        columns = (self.layout.columns[position] for position in numeric)
        plain = [c for c in columns if all(fits_float(row[c]) for row in self._sample[:100])]
        try:
            with pa.OSFile(bytes(self.path)) as file:
                table = pyarrow.csv.read_csv(file, *self._arrow_options(plain, self._has_quotes))
        except pa.ArrowInvalid:
            return None
        if not len(table) or (not self._has_quotes and _holds_a_quote(table)):
            return None
        return self._regular_block(table, self.layout.first_line)

    def blocks(self) -> Iterator[Block]:
        """Arrow reads as far as the lines are regular, and the csv module takes over where they are not."""
        line = self.layout.first_line
        if self._is_plain:
            with suppress(pa.ArrowInvalid), pa.OSFile(bytes(self.path)) as source:
                for batch in filter(len, pyarrow.csv.open_csv(source, *self._arrow_options([], quoted=True))):
                    if (block := self._regular_block(batch, line)) is None:
                        break
                    line += len(batch)
                    yield block[~np.isin(block.lines, list(self._skipped))]
                else:
                    return
        with self._open() as file:
            lines = itertools.chain([file.readline().lstrip("\ufeff")], file)
            rows = itertools.islice(enumerate(_split(lines, self.delimiter), 1), line - 1, None)
            yield from blocks_of_rows((row for row in rows if row[0] not in self._skipped), self.layout)

    def _arrow_options(self, numeric: list[int], quoted: bool) -> tuple[Any, ...]:
        """Honouring quotes is slower, since any line end might lie inside one."""
        types = dict.fromkeys(map(str, range(self._fields)), pa.string()) | {str(c): pa.float64() for c in numeric}
        first = {"skip_rows": self.layout.first_line - 1, "column_names": list(types)}
        return (
            pyarrow.csv.ReadOptions(**first, encoding=self.encoding, block_size=4 << 20 if quoted else 1 << 20),
            pyarrow.csv.ParseOptions(
                delimiter=self.delimiter, quote_char=quoted and '"', newlines_in_values=quoted, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=types, null_values=[""]),
        )

    def _regular_block(self, table: Any, line: int) -> Block | None:
        unused = set(range(self._fields)) - set(self.layout.columns)
        # A quote that never closes makes the rest of a block one last cell, without any error from Arrow.
        last = table[self._fields - 1]
        ends = [chunk[-1].as_py() for chunk in getattr(last, "chunks", [last]) if len(chunk)]
        if any("\n" in str(end) for end in ends) or any(table[c].unique().to_pylist() != [""] for c in unused):
            return None
        return Block(np.arange(line, line + len(table)), [table[column] for column in self.layout.columns])

    def _open(self) -> TextIO:
        return self.path.open(encoding=self.encoding, newline="")


def _first_lines(file: TextIO) -> list[str]:
    lines = file.readlines(_SAMPLE_CHARACTERS)[:SAMPLE_ROWS]
    return lines + list(itertools.islice(file, 20)) if len(lines) < 20 else lines  # a very wide table


def _first_rows(lines: list[str], delimiter: str) -> list[Row]:
    rows = list(_split(lines, delimiter))
    if len(rows) > 1 and lines[0].startswith("# "):  # how numpy.savetxt writes its header
        names = next(_split([lines[0][2:]], delimiter))
        if len(names) == len(rows[-1]) and any(map(is_value, rows[1])):
            rows[0] = names
    return rows


def _holds_a_quote(table: Any) -> bool:
    chunks = (chunk for column in table.columns if column.type == pa.string() for chunk in column.chunks)
    return any(b'"' in chunk.buffers()[2].to_pybytes() for chunk in chunks if len(chunk))


def _detect_encoding(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(_ENCODING_BYTES) + file.readline(_ENCODING_BYTES)
    matches = charset_normalizer.from_bytes(head, cp_isolation=_ENCODINGS, threshold=math.inf)
    # The library ranks by how language-like the text is, which says little about a table of numbers.
    match = next((match for match in matches if "utf_8" in match.could_be_from_charset), matches.best())
    if match is None:
        raise ValueError("it is not text in UTF-8, UTF-16, GB18030 or cp1252; pass --encoding")
    return "utf-8" if match.encoding == "ascii" else match.encoding.replace("_", "-")


def _split(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    if delimiter == " ":
        yield from ([quoted or bare for quoted, bare in _WORD.findall(line)] for line in lines)
        return
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 1
    with suppress(csv.Error):  # raised when a cell outgrows the module's limit
        for row in reader:
            if reader.line_num > start and any(cell.count(delimiter) >= len(row) and "\n" in cell for cell in row):
                break
            yield row
            start = reader.line_num + 1
        else:
            return
    raise ValueError(f"a quote on line {start} is never closed, or the line is too long")


def _detect_delimiter(lines: list[str], expected: Expectation | None) -> str:
    """The delimiter that sets a model's names apart; or else one that cuts most lines alike, into some numbers."""
    lines = [line for line in lines if line.strip()][:120]
    lines = lines[: max(10, 200_000 // max(map(len, lines), default=1))]
    if expected and expected.named and len(expected.kinds) <= _MOST_NAMES_TO_SEEK:
        for delimiter in _DELIMITERS:
            if expected.name_keys <= set(map(name_key, next(_split(lines[:1], delimiter), []))):
                return delimiter

    def merit(delimiter: str) -> tuple[bool, bool]:
        rows = [next(_split([line], delimiter), []) for line in lines]
        width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
        regular = [row for row in rows if len(row) == width]
        return width > 1 and 2 * count > len(rows), width > 1 and any(map(looks_numeric, regular[-1]))

    best = max(_DELIMITERS, key=merit)
    # Under a lone name, 1,5 is one number and a date with its time is one cell.
    one_column = merit(best)[0] and best not in lines[0] and all(is_value(line.strip()) for line in lines[1:])
    if one_column or not merit(best)[0]:
        return "," if lines and lines[-1].startswith('"') else "\t"
    return best

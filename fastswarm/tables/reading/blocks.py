"""A file's cells as text, in blocks of rows, and the rows among them that are not data."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fastswarm.tables.reading.layout import Layout, Row

_BLOCK_CELLS = 1_000_000
_PLAIN_NUMBER = r"^\s*[-+]?[\d.,]+([eE][-+]?\d+)?\s*$"
_STARTS_A_VALUE = r"^[-+(\d.?]|^(?i:n/?an?|null|#n/a)$"
_TWO_NUMBERS = r"^-?[\d.]+ +-?[\d.]+$"
_SPACED_THOUSANDS = r"^-?\d{1,3} \d{3}(\.\d*)?$"
_SUMMARY = r"(?i)^\s*((grand |sub)?totals?|sum|mean|average|合计|总计|小计|平均值?|均值)[:：]?\s*$"


@dataclass
class Block:
    lines: np.ndarray  # each row's line in the file
    cells: list[Any]  # one Arrow array per column: text, or float64 with nulls for empty cells

    def __getitem__(self, keep: np.ndarray) -> "Block":
        return self if keep.all() else Block(self.lines[keep], [column.filter(keep) for column in self.cells])


@dataclass
class LeftOut:
    """Lines that were not read as data, by reason."""

    lines: dict[str, list[int]] = field(default_factory=dict)

    def add(self, reason: str, lines: Iterable[int]) -> None:
        if lines := list(map(int, lines)):
            self.lines.setdefault(reason, []).extend(lines)

    def notes(self) -> list[str]:
        return [f"left out {list_lines(lines)}: {reason}" for reason, lines in self.lines.items()]


def list_lines(lines: Any) -> str:
    more = f" and {len(lines) - 8:,} more" if len(lines) > 8 else ""
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:8]))}{more}"


def outside_error(line: int, count: int) -> ValueError:
    remedy = f"correct it or pass --skip-lines {line}"
    return ValueError(f"line {line} does not have the {count} columns of the other lines; {remedy}")


def blocks_of_rows(rows: Iterable[tuple[int, Row]], layout: Layout) -> Iterator[Block]:
    """`rows` are (line, cells). A short row is refused unless it is a lone remark, as its cells may have shifted."""
    needed = layout.columns[-1] + 1
    numbered = iter(rows)
    unused = sorted(set(range(needed)) - set(layout.columns))
    while batch := list(itertools.islice(numbered, max(1, _BLOCK_CELLS // needed))):
        kept = []
        for line, row in batch:
            if len(row) < needed or any(map(str.strip, row[needed:])) or any(row[c].strip() for c in unused):
                filled = [cell for cell in row if cell.strip()]
                if len(filled) > 1 and not filled[0].startswith("#"):
                    raise outside_error(line, len(layout.columns))
                kept.append([" ".join(filled)] + [""] * (len(layout.columns) - 1))
            else:
                kept.append([row[c] for c in layout.columns])
        columns = [pa.array(column, pa.string()) for column in zip(*kept, strict=True)]
        yield Block(np.array([line for line, _ in batch]), columns)


def matches(cells: Any, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def _is_parsed(cells: Any) -> bool:
    return cells.type == pa.float64()


def data_rows(block: Block, layout: Layout, left_out: LeftOut) -> Block:
    """Leave out empty rows, titles, repeated headers, totals and lines that lost a separator."""
    last = block.cells[-1]
    probe = block.cells[layout.valued[-1] if layout.valued else 0]
    suspect = np.asarray(last.is_null() if _is_parsed(last) else pc.equal(last, ""))
    suspect = suspect | (np.asarray(probe.is_null()) if _is_parsed(probe) else ~matches(probe, _PLAIN_NUMBER))
    drop = np.zeros(len(block.lines), bool)
    if suspect.any():
        drop[suspect] = _not_data(block[suspect], layout, left_out)
    block = block[~drop]

    if _is_parsed(block.cells[0]):
        return block
    summary = matches(block.cells[0], _SUMMARY)
    if 0 not in layout.valued:  # among words, "average" may be a real value: only a closing row or two count
        summary &= not summary[:-2].any()
    left_out.add("a total or mean", block.lines[summary])
    return block[~summary]


def _not_data(block: Block, layout: Layout, left_out: LeftOut) -> np.ndarray:
    cells = [
        pc.if_else(column.is_null(), "", "0") if _is_parsed(column) else pc.utf8_trim_whitespace(column)
        for column in block.cells
    ]
    filled = np.array([pc.binary_length(column).to_numpy() > 0 for column in cells])
    count = filled.sum(axis=0)
    worded = filled[0].copy()
    lone = (count == 1) & worded
    worded[lone] = ~matches(cells[0].filter(lone), _STARTS_A_VALUE)
    repeated = np.zeros(len(count), bool)
    for header in () if any(map(_is_parsed, block.cells)) else layout.headers:
        same = [pc.equal(pc.utf8_lower(c), name.lower()) for c, name in zip(cells, header, strict=True) if name]
        repeated |= np.all([column.to_numpy(zero_copy_only=False) for column in same], axis=0)
    remark = (count == 1) & worded & (len(cells) > 2 or (len(cells) == 2 and 0 in layout.valued)) & ~repeated
    joined = np.zeros(len(count), bool)
    for position in (position for position in layout.valued if not _is_parsed(block.cells[position])):
        joined |= matches(cells[position], _TWO_NUMBERS) & ~matches(cells[position], _SPACED_THOUSANDS)
    joined &= ~filled[-1]

    left_out.add("a title or remark", block.lines[remark])
    left_out.add("the header again", block.lines[repeated])
    left_out.add("damaged, with two numbers in one cell; add the missing separator to use it", block.lines[joined])
    return (count == 0) | remark | repeated | joined

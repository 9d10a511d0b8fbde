"""Numbers as people write them: decimal commas, thousands separators, brackets, percentages and units.

Every pattern for a number is here.
"""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_POWER = r"(?:[eE][-+]?[0-9]+)?"
# What float() takes.
_PLAIN = re.compile(rf"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+){_POWER}")
# The same with any separators, whatever they mean.
SEPARATED = rf"[-+]?[0-9.,' ]+{_POWER}"
# A start that a spreadsheet would change: a leading zero, or more digits than it keeps.
CODE_LIKE = r"[-+]?(?:0[0-9]|[0-9]{16})"
# Decimals or thousands
THREE_PLACES = r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}"

_WRITTEN = (
    rf"(?P<before>[-+(]?[$€£¥]? ?[-+(]?)(?P<digits>[.,]?\d(?:[\d.,' ]*[\d.])?)(?P<power>{_POWER})"
    r"(?P<after>[-)]?) ?(?P<unit>(?:[%‰°$€£¥]|[^\W\d_])[^\s,;]{0,9})?"
)
_NUMBER = re.compile(_WRITTEN)
# Digits that are only a number under one decimal mark.
_WELL_FORMED = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{other}' ]\d{{3}})+)(?:\{mark}\d*)?") for mark, other in (".,", ",.")
}
_INFINITY = r"^[-+]?(inf|infinity|∞)$"
_DIGIT_OR_INFINITY = re.compile(rf"\d|{_INFINITY}", re.IGNORECASE)
_TOO_LONG_FOR_FLOAT = r"^[-+]?[0-9]{16}"
_DECIMAL = re.compile(r"([-+]?)([0-9]*)(?:(?:\.|,(?![0-9]{3}$))([0-9]*))?")
_QUICK_MISSING_MARKS = pa.array(["", "?", "NA", "N/A", "-"])


def tidy(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'").strip()


def may_be_number(text: str) -> bool:
    """A quick test that every number and every date passes."""
    return bool(_DIGIT_OR_INFINITY.search(text))


def looks_numeric(text: str) -> bool:
    if text.replace(".", "", 1).removeprefix("-").isdecimal():
        return True
    match = _NUMBER.fullmatch(tidy(text))
    return bool(match and any(form.fullmatch(match["digits"]) for form in _WELL_FORMED.values()))


def is_bare_number(text: str) -> bool:
    """A number without a unit."""
    return looks_numeric(text) and tidy(text)[-1] in "0123456789.)-%"


def fits_float(text: str) -> bool:
    """Whether a cell is empty, or plain and not a whole number too long for float64."""
    return not text or bool(_PLAIN.fullmatch(text) and not re.match(_TOO_LONG_FOR_FLOAT, text))


def shortest_number(text: str) -> str | None:
    """One text for 1, 01, +1 and 1.0, exact at any length; None for what is not such a number."""
    match = _DECIMAL.fullmatch(text)
    if not match or not (match[2] or match[3]):
        return None
    digits = f"{match[2].lstrip('0')}.{match[3] or ''}".rstrip("0").removesuffix(".")
    return match[1].strip("+") + digits if digits else "0"


def decimal_marks(texts: Iterable[str]) -> frozenset[str]:
    """The decimal marks that some of these cells prove. 1,234 and 1.234 prove nothing."""
    marks: set[str] = set()
    for text in texts:
        if match := _NUMBER.fullmatch(tidy(text)):
            fitting = [mark for mark, form in _WELL_FORMED.items() if form.fullmatch(match["digits"])]
            if len(fitting) == 1:
                marks.update(fitting)
    return frozenset(marks)


def marks_of_column(texts: pd.Series) -> frozenset[str]:
    marked = _with_marks(texts)
    return decimal_marks(marked.iloc[:: 1 + len(marked) // 500])


def _with_marks(texts: pd.Series) -> pd.Series:
    return texts[texts.str.contains("[.,．，]")]


def doubtful(texts: pd.Series, delimiter: str | None) -> np.ndarray:
    """Where nothing proves the decimal mark: the texts that could well have either decimals or thousands."""
    marked = _with_marks(texts)
    if marked.str.contains(",").any():
        in_doubt = delimiter != ","
    else:
        some_are_whole = len(marked) < (texts != "").sum()
        in_doubt = delimiter == ";" and some_are_whole
    return texts.str.fullmatch(THREE_PLACES).to_numpy(bool) & in_doubt


def typed_numbers(column: pd.Series) -> np.ndarray:
    """A column of numbers, truths or durations. Plain numbers are not copied."""
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiu":
        return column.to_numpy()
    return column.to_numpy(float, na_value=np.nan)


def cast_numbers(cells: Any) -> np.ndarray:
    """The fast path for an Arrow array, which raises ArrowInvalid for any other spelling. Whole numbers stay so."""
    if cells.type != pa.float64():
        first = cells[:100]  # these go alone, as a failing cast is slow
        pc.cast(first.filter(pc.invert(pc.is_in(first, _QUICK_MISSING_MARKS))), pa.float64())
        if pc.any(pc.match_substring_regex(first, _TOO_LONG_FOR_FLOAT)).as_py():
            with suppress(pa.ArrowInvalid):
                return np.asarray(pc.cast(cells, pa.int64()))
        cells = pc.cast(pc.if_else(pc.is_in(cells, _QUICK_MISSING_MARKS), None, cells), pa.float64())
    values = np.asarray(cells)
    with np.errstate(invalid="ignore"):
        if (values[:100] % 1).any():
            return values
        integers = values.astype(np.int64)
    return integers if np.array_equal(integers, values) and np.abs(values).max(initial=0) < 2**53 else values


def plain_values(texts: pd.Series, decimal: str) -> np.ndarray:
    """The value of each text that is only digits, a sign, that mark and an exponent; NaN for the others."""
    pointed = texts.str.replace(".", "x").str.replace(",", ".") if decimal == "," else texts
    plain = pointed.str.fullmatch(_PLAIN.pattern).to_numpy(bool)
    values = np.full(len(texts), np.nan)
    values[plain] = pc.cast(pa.array(pointed[plain], pa.string()), pa.float64()).to_numpy(zero_copy_only=False)
    return values


def parse_numbers(texts: pd.Series, decimal: str, known_unit: str = "") -> tuple[np.ndarray, str]:
    """Each different text's value, or NaN; and the unit that they share, if any."""
    values = plain_values(texts, decimal)
    plain = ~np.isnan(values)
    unit = ""
    rest = ~plain & texts.str.match(r"[^A-Za-z]*[0-9０-９]").to_numpy(bool)
    if rest.any():
        values[rest], unit = _parse_written(texts[rest].astype(object), decimal, known_unit)
        if unit and unit != known_unit and rest.sum() < 2 * plain.sum():  # a few such as 12kg among bare ones: damage
            values[rest & texts.str.endswith(unit).to_numpy(bool)] = np.nan
            unit = ""
    values[texts.str.match(_INFINITY, case=False).to_numpy(bool)] = np.inf
    return values, unit


def _parse_written(texts: pd.Series, decimal: str, known_unit: str) -> tuple[np.ndarray, str]:
    parts = texts.map(tidy).astype(object).str.extract(f"^{_WRITTEN}$").fillna("")
    valid = (parts["digits"].str.fullmatch(_WELL_FORMED[decimal].pattern) & (parts["digits"] != "")).to_numpy(bool)
    digits = parts["digits"].str.replace(rf"[^\d{decimal}]", "", regex=True).str.replace(",", ".") + parts["power"]
    values = digits.where(valid, "nan").to_numpy(object).astype(float)
    values[(parts["before"] + parts["after"]).str.contains("[-(]").to_numpy(bool)] *= -1

    units = parts["unit"][valid]
    unit = str(units.mode().iloc[0]) if len(units) else ""
    if unit != known_unit and unit.isalpha() and len(units) <= 10 and not (values[valid] % 1).any():
        unit = ""  # a few labels such as 1A and 2A, not measurements
    values[(parts["unit"] != unit).to_numpy(bool)] = np.nan
    return values / 100 if unit == "%" else values, unit

"""Numbers as people write them: decimal commas, thousands separators, brackets, percentages and units."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

_WRITTEN = (
    r"(?P<before>[-+(]?[$€£¥]? ?[-+(]?)(?P<digits>[.,]?\d(?:[\d.,' ]*[\d.])?)(?P<power>[eE][-+]?\d+)?"
    r"(?P<after>[-)]?) ?(?P<unit>(?:[%‰°$€£¥]|[^\W\d_])[^\s,;]{0,9})?"
)
_NUMBER = re.compile(_WRITTEN)
# Digits that are only a number under one decimal mark.
_WELL_FORMED = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{other}' ]\d{{3}})+)(?:\{mark}\d*)?") for mark, other in (".,", ",.")
}


def tidy(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'").strip()


def looks_numeric(text: str) -> bool:
    if text.replace(".", "", 1).removeprefix("-").isdecimal():
        return True
    match = _NUMBER.fullmatch(tidy(text))
    return bool(match and any(form.fullmatch(match["digits"]) for form in _WELL_FORMED.values()))


def is_bare_number(text: str) -> bool:
    return looks_numeric(text) and tidy(text)[-1] in "0123456789.)-%"


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some of these cells prove. 1,234 and 1.234 prove nothing."""
    marks: set[str] = set()
    for text in texts:
        if match := _NUMBER.fullmatch(tidy(text)):
            fitting = [mark for mark, form in _WELL_FORMED.items() if form.fullmatch(match["digits"])]
            marks.update(fitting if len(fitting) == 1 else ())
    return marks


def parse_numbers(texts: pd.Series, decimal: str) -> tuple[np.ndarray, str]:
    """Each distinct text's value, or NaN; and the unit that they share, if any."""
    cleaned = texts.str.normalize("NFKC").str.replace("−", "-").str.replace("’", "'").str.strip()
    parts = cleaned.str.extract(f"^{_WRITTEN}$").fillna("")
    valid = parts["digits"].str.fullmatch(_WELL_FORMED[decimal].pattern) & (parts["digits"] != "")
    digits = parts["digits"].str.replace(rf"[^\d{decimal}]", "", regex=True).str.replace(",", ".") + parts["power"]
    values = digits.where(valid, "nan").to_numpy(object).astype(float)
    values[(parts["before"] + parts["after"]).str.contains("[-(]").to_numpy(bool)] *= -1

    units = parts["unit"][valid]
    unit = str(units.mode().iloc[0]) if len(units) else ""
    if unit.isalpha() and len(units) <= 10 and not (values[valid.to_numpy(bool)] % 1).any():
        unit = ""  # a few labels such as 1A and 2A, not measurements
    values[(parts["unit"] != unit).to_numpy(bool)] = np.nan
    return values / 100 if unit == "%" else values, unit

"""What a cell's value means: a number, a label or nothing."""

from typing import Any

import numpy as np
import pandas as pd

_EXCEL_ERRORS = {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#null!", "#name?"}
_SIGNS = {"", "?", "-", "--", "—", "–", "/"}
MISSING_MARKS = _SIGNS | _EXCEL_ERRORS | {"na", "n/a", "n.a.", "nan", "-nan", "null", "<na>", "缺失", "空"}
# Missing among numbers, but real answers among words.
MISSING_AMONG_NUMBERS = MISSING_MARKS | {"none", "missing", "nil", "无", "."}


def label_text(value: Any) -> str:
    """One spelling for a label, whether it was read as text or as a number."""
    if (
        isinstance(value, int | float | np.integer | np.floating)
        and not isinstance(value, bool)
        and float(value).is_integer()
    ):
        return str(int(value))
    return " ".join(str(value).split())


def holds_numbers(is_number: np.ndarray, counts: np.ndarray) -> bool:
    """Whether a column is numeric, given each distinct value's kind and count. Any text in it is then damage.

    A short scale such as 2, 3, 4, "5 or more" is a set of categories.
    """
    numbers = counts[is_number]
    texts = counts[~is_number]
    short_scale = len(numbers) <= 10 and texts.sum() >= max(3, counts.sum() / 10)
    return not len(texts) or (not short_scale and (numbers.sum() > texts.sum() or len(numbers) > len(texts)))


def is_identifier(distinct: int, present: int) -> bool:
    """Whether a text column names its rows rather than sorting them into kinds."""
    return present >= 20 and distinct > 0.8 * present


def is_temporal(column: pd.Series) -> bool:
    if column.dtype == object:
        return pd.api.types.infer_dtype(column) in {"date", "datetime", "datetime64", "time", "period"}
    return column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype)

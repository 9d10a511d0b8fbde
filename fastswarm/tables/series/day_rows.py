"""Tables with a row for each day and a column for each of its steps, as power utilities keep them."""

import re
from collections.abc import Sequence

import numpy as np

_CLOCK_NAME = re.compile(r"\D{0,8}(\d\d?)[:：_.h时点]?(\d\d)(?::00)?分?")
_NUMBERED_NAME = re.compile(r"(\D*)(\d{1,3})(\D*)")
_STEPS_IN_A_DAY = 24, 48, 96, 144, 288
_HOURS = {"", "h", "hr", "hour", "he", "t", "时", "点"}  # 24 other numbered columns could be 24 sensors
_MINUTES_IN_A_DAY = 1440


def minutes_of_columns(names: Sequence[str]) -> dict[str, int]:
    """The columns that together make a day, each with its minutes since midnight; or none."""
    return _by_clock(names) or _by_number(names)


def _by_clock(names: Sequence[str]) -> dict[str, int]:
    matches = {name: match for name in names if (match := _CLOCK_NAME.fullmatch(name.strip()))}
    minutes = [60 * int(match[1]) + int(match[2]) for match in matches.values()]
    if len(minutes) > 1 and minutes[-1] == 0:
        minutes[-1] = _MINUTES_IN_A_DAY
    steps = set(np.diff(minutes).tolist())
    is_even = len(steps) == 1 and min(steps) >= 5 and _MINUTES_IN_A_DAY % min(steps) == 0
    is_day = is_even and len(minutes) >= 8 and minutes[-1] <= _MINUTES_IN_A_DAY
    return dict(zip(matches, minutes, strict=True)) if is_day else {}


def _by_number(names: Sequence[str]) -> dict[str, int]:
    """Hour 1 is 01:00. Other steps are numbered from the one that begins at midnight."""
    families: dict[str, dict[str, int]] = {}
    for name in names:
        if match := _NUMBERED_NAME.fullmatch(name):
            families.setdefault((match[1] + match[3]).strip(" _").lower(), {})[name] = int(match[2])
    for word, numbers in families.items():
        first = min(numbers.values())
        count = len(numbers)
        is_run = first <= 1 and list(numbers.values()) == list(range(first, first + count))
        if is_run and count in _STEPS_IN_A_DAY and word != "column" and (count > 24 or word in _HOURS):
            shift = first if count > 24 else 0
            return {name: (number - shift) * _MINUTES_IN_A_DAY // count for name, number in numbers.items()}
    return {}

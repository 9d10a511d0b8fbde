"""A recording's column of times: the rate that it shows, and where the recording was interrupted."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fastswarm.tables.columns import TEMPORAL_KINDS, ColumnKind
from fastswarm.tables.cycles import as_seconds
from fastswarm.tables.names import mentions, name_words

_TIME_WORDS = set("t time times timestamp tout s sec secs second seconds ms us ns".split())
_TIME_IN_CHINESE = re.compile("时间|时刻|秒")
_UNITS = {
    1e-9: ({"ns"}, re.compile("纳秒")),
    1e-6: ({"us"}, re.compile("微秒|[µμ]s")),
    1e-3: ({"ms", "msec", "millis", "milliseconds"}, re.compile("毫秒")),
    60.0: ({"min", "minutes"}, re.compile("分钟")),
    1.0: ({"s", "sec", "secs", "second", "seconds"}, re.compile("秒")),
}
_PROBED_SAMPLES = 10_000
_JUMP = 0.25  # of a window's time; a shorter pause is taken for jitter


@dataclass(frozen=True, eq=False)
class Clock:
    rate: float | None  # None if it only counts the samples
    has_unit: bool  # if not, the rate takes it for seconds
    breaks: np.ndarray  # the samples that follow a jump


def read_clock(name: str, column: pd.Series, kind: ColumnKind, window: int) -> Clock | None:
    """None unless the column runs forward as a clock or a counter does, which no signal does."""
    if kind in TEMPORAL_KINDS:
        return _clock(as_seconds(column, kind), 1.0, window)
    if kind is not ColumnKind.NUMBER or len(column) < window:
        return None
    times = column.to_numpy()
    steps = np.diff(times[:_PROBED_SAMPLES].astype(float))
    is_named_so = mentions(name, _TIME_WORDS, _TIME_IN_CHINESE) and len(name_words(name)) < 4
    if np.mean(steps < 0) > 1 / window or np.mean(steps > 0) <= (0 if is_named_so else 0.9):
        return None
    unit = next((seconds for seconds, (words, others) in _UNITS.items() if mentions(name, words, others)), None)
    clock = _clock(times.astype(float, copy=False), unit, window)
    only_counts = unit is None and not np.nansum(steps % 1)
    return Clock(None, False, clock.breaks) if only_counts else clock


def _clock(times: np.ndarray, unit: float | None, window: int) -> Clock:
    steps = np.subtract(times[1:], times[:-1], out=np.empty(max(0, len(times) - 1), np.float32))  # half the memory
    ticks = np.count_nonzero(steps > 0)
    if not ticks:
        return Clock(None, False, np.zeros(0, int))
    tick = np.median(steps[steps > 0][:_PROBED_SAMPLES])  # longer than a step, if the times are rounded
    usual_step = tick * ticks / len(steps)
    jumps = (steps < 0) | (steps > max(2 * tick, _JUMP * window * usual_step))
    steady = ~jumps & ~np.isnan(steps)
    seconds = steps.sum(where=steady, dtype=float) * (unit or 1.0)
    is_fine = ticks >= 200 or ticks > 0.9 * len(steps)  # a few coarse ticks tell no rate
    rate = float(f"{steady.sum() / seconds:.5g}") if is_fine else None
    return Clock(rate, unit is not None, np.flatnonzero(jumps) + 1)

"""Find a series' calendar from its timestamps, and each row's place in it."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pandas.tseries.frequencies import to_offset

from fastswarm.notes import ClosedTimes, Note, StrayStamps
from fastswarm.tables.series.calendar import DAY, SECOND, Calendar
from fastswarm.tables.series.stamps import Stamps

_JITTER = 0.25  # of a step; a stamp that is further off is astray
_MOST_ASTRAY = 0.05
_RARE = 0.03  # a time that has values this seldom, against the fullest, is closed
_FEWEST_CYCLES = 3  # that can show a regular gap
_BY_CHANCE = 1e-3
_MOST_SLOTS_IN_A_DAY = 86_400


@dataclass(frozen=True, eq=False)
class Placed:
    rows: np.ndarray  # those that are kept
    positions: np.ndarray  # of those
    phases: np.ndarray  # for each series
    notes: list[Note]


def find_calendar(stamps: Stamps, series: np.ndarray, step: str | None) -> Calendar:
    """From the rows that have a value. `step` is the user's own."""
    calendar = Calendar.of_length(step) if step else _with_usual_step(stamps, series)
    if stamps.offsets is not None and not calendar.months:
        local, steady = (_commonest_share(times % calendar.stride) for times in (stamps.local, stamps.steady))
        is_local = bool((stamps.offsets % calendar.stride).any()) if step else local > steady
        calendar = replace(calendar, on_local_clock=is_local)
    return _with_gaps(calendar, stamps, series)


def _commonest_share(values: np.ndarray) -> float:
    return float(pd.Series(values).value_counts().iloc[0] / len(values))


def _gaps(times: np.ndarray, series: np.ndarray) -> np.ndarray:
    order = np.lexsort((times, series))
    gaps = np.diff(times[order])[np.diff(series[order]) == 0]
    return gaps[gaps > 0]


def _with_usual_step(stamps: Stamps, series: np.ndarray) -> Calendar:
    gaps = _gaps(stamps.steady, series)
    if len(gaps) < 2:
        raise ValueError("the series is too short, or its rows all have the same date")
    if np.median(gaps) > DAY / 2:
        gaps = _gaps(stamps.local, series)
    counts = pd.Series(gaps).value_counts()
    usual = int(counts.index[counts > 0.3 * counts.iloc[0]].min())
    if counts.iloc[0] < 0.3 * len(gaps):
        usual = _round_step(np.quantile(gaps[gaps < 1.5 * np.median(gaps)], 0.5))
    if usual >= 27 * DAY and not (gaps % usual == 0).all():
        return _in_months(stamps, series)
    if usual % DAY == 0:
        return Calendar(f"{usual // DAY}D")
    if counts.iloc[0] < 0.8 * len(gaps):
        usual = _round_step(usual)
    return Calendar(to_offset(pd.Timedelta(microseconds=usual)).freqstr)


def _round_step(usual: float) -> int:
    """A logger's clock jitters: take a round step if that is all but the usual one."""
    for unit in DAY, 3600 * SECOND, 300 * SECOND, 60 * SECOND, SECOND, 1000:
        if abs((rounded := round(usual / unit) * unit) - usual) < usual / 50:
            return rounded
    return round(usual)


def _in_months(stamps: Stamps, series: np.ndarray) -> Calendar:
    """Of the anchors, the one that most stamps keep to. Holidays move some of a market's month ends."""
    months = Calendar("1MS").ticks(stamps)
    stride = pd.Series(_gaps(months, series)).mode().iloc[0]
    usual_day = min(int(np.median(pd.DatetimeIndex(stamps.local.view("datetime64[us]")).day)), 28)
    calendars = [Calendar(f"{stride}{anchor}") for anchor in ("MS", "ME", "BMS", "BME")]
    calendars.append(Calendar(f"{stride}MS", day_of_month=usual_day))
    slots, phases = np.divmod(months, stride)
    return max(calendars, key=lambda own: np.count_nonzero(own.times(slots, phases) // DAY == stamps.local // DAY))


def _with_gaps(calendar: Calendar, stamps: Stamps, series: np.ndarray) -> Calendar:
    in_a_day = calendar.slots_in_a_day
    if not 0 < in_a_day <= _MOST_SLOTS_IN_A_DAY:
        return calendar
    slots, *_ = _slots(replace(calendar, on_local_clock=True), stamps, series)
    days, times = np.divmod(np.unique(slots), in_a_day)
    weekdays = np.unique(days) % 7
    return replace(calendar, open_times=_open(times, in_a_day), open_days=_open(weekdays, 7))


def _open(slots: np.ndarray, cycle: int) -> tuple[int, ...]:
    """Empty if all are. A slot is closed only if chance would hardly have left it so empty."""
    counts = np.bincount(slots, minlength=cycle)
    fullest = counts.max()
    is_open = counts > _RARE * fullest
    missing_share = max(1 - counts[is_open].mean() / fullest, 1 / (len(slots) + 1))
    closed = np.count_nonzero(~is_open)
    log_chance = closed * (fullest * math.log(missing_share) + math.log(cycle)) - math.lgamma(closed + 1)
    is_regular = fullest >= _FEWEST_CYCLES and log_chance < math.log(_BY_CHANCE)
    return tuple(np.flatnonzero(is_open).tolist()) if is_regular else ()


def _slots(calendar: Calendar, stamps: Stamps, series: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's nearest slot, its ticks after that, and each series' phase."""
    ticks = calendar.ticks(stamps)
    stride = calendar.stride
    if calendar.resamples:
        return ticks // stride, np.zeros_like(ticks), np.zeros(series.max() + 1, np.int64)
    phases = _phases(ticks % stride, series, stride)
    slots = (ticks - phases[series] + stride // 2) // stride
    return slots, ticks - phases[series] - slots * stride, phases


def _phases(remainders: np.ndarray, series: np.ndarray, stride: int) -> np.ndarray:
    """Each series' median around the circle; where stamps jitter, a round value near that."""
    angles = 2 * np.pi * remainders / stride
    mean = np.arctan2(np.bincount(series, np.sin(angles)), np.bincount(series, np.cos(angles)))
    centres = np.rint(mean / (2 * np.pi) * stride).astype(np.int64)
    around = pd.Series((remainders - centres[series] + stride // 2) % stride - stride // 2)
    medians = around.groupby(series).median().reindex(range(len(centres)), fill_value=0)
    phases = (centres + np.rint(medians.to_numpy()).astype(np.int64)) % stride
    is_exact = np.bincount(series, remainders == phases[series]) > np.bincount(series) / 2
    grain = max(1, stride // 4)
    return np.where(is_exact, phases, (phases + grain // 2) // grain * grain % stride)


def place(calendar: Calendar, stamps: Stamps, series: np.ndarray, has_value: np.ndarray) -> Placed:
    slots, lateness, phases = _slots(calendar, stamps, series)
    notes: list[Note] = []
    is_kept = np.ones(len(slots), bool)
    if (astray := np.abs(lateness) > _JITTER * calendar.stride).any():
        first = stamps.text(int(astray.argmax()))
        if astray.sum() > max(2, _MOST_ASTRAY * len(slots)):
            raise ValueError(
                f"{first} and {astray.sum() - 1:,} more times do not fit the step of {calendar.step}; "
                "pass --step to average the rows over even steps"
            )
        slots, is_kept = _snapped(slots, lateness, astray, series)
        notes.append(StrayStamps(int((astray & is_kept).sum()), int((~is_kept).sum()), first))
    positions, is_open = calendar.positions(slots)
    if (closed := ~is_open & has_value).any():
        first = stamps.text(int(closed.argmax()))
        if closed.sum() > max(2, _MOST_ASTRAY * len(slots)):
            raise ValueError(f"{first} and many more rows lie in the model's gaps ({calendar.text()}); train on them")
        notes.append(ClosedTimes(int(closed.sum()), first))
    rows = np.flatnonzero(is_kept & is_open)
    return Placed(rows, positions[rows], phases, notes)


def _snapped(
    slots: np.ndarray, lateness: np.ndarray, astray: np.ndarray, series: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A stray stamp takes the slot before it, or else the one after, if no punctual one has that."""
    taken = pd.MultiIndex.from_arrays([series[~astray], slots[~astray]])
    before = slots - (lateness < 0)

    def is_free(own: np.ndarray) -> np.ndarray:
        return ~pd.MultiIndex.from_arrays([series[astray], own[astray]]).isin(taken)

    slots = slots.copy()
    slots[astray] = before[astray] + ~is_free(before)
    is_kept = ~astray
    is_kept[astray] = is_free(slots)
    return slots, is_kept


def counted_positions(numbers: np.ndarray, series: np.ndarray) -> np.ndarray | None:
    """For numbers that go in even steps, such as a counter or elapsed seconds: each row's steps from the least."""
    gaps = _gaps(numbers, series)
    if np.isnan(numbers).any() or len(gaps) < len(numbers) - series.max() - 1 or not len(gaps):
        return None
    order = np.lexsort((numbers, series))
    steps = np.diff(numbers[order], prepend=numbers[order[0]]) / np.median(gaps)
    steps[np.diff(series[order], prepend=-1) != 0] = 0
    if np.mean(np.abs(steps - np.rint(steps)) > _JITTER) > _MOST_ASTRAY or steps.sum() > 1.5 * len(steps):
        return None
    positions = np.empty(len(numbers), np.int64)
    positions[order] = pd.Series(np.rint(steps)).groupby(series[order]).cumsum()
    return positions

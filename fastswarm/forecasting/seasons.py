"""The cycles that series repeat in."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from fastswarm.limits import MAX_SEASON, require_at_most
from fastswarm.model.series.shape import CYCLES
from fastswarm.sampling import thinned
from fastswarm.tables.series.calendar import DAY, WEEK, YEAR
from fastswarm.tables.series.timeline import Timeline

_MOST_SERIES = 300
_MOST_STEPS = 50_000  # of all those together, unless that leaves each fewer than _FEWEST_STEPS
_FEWEST_STEPS = 1000
_MOST_SEASONS_IN_A_ROUND = 12


class Seasons(NamedTuple):
    steps: int  # in one season
    in_a_round: int = 1  # seasons in a longer cycle, such as days in a week


def usual_length(timeline: Timeline) -> int:
    return int(np.quantile(timeline.lengths, 0.75))


def usable_cycles(timeline: Timeline) -> tuple[str, ...]:
    """Calendar cycles that the steps resolve and the series cover at least twice. Without years, no weekdays."""
    if timeline.dating is None:
        return ()
    calendar = timeline.dating.calendar
    most = usual_length(timeline) / 2
    cycles = (name for name, cycle in CYCLES.items() if 3 <= calendar.steps_in(cycle) <= most)
    return tuple(name for name in cycles if timeline.dating.has_year or name != "week")


def find_seasons(timeline: Timeline, given: int | str) -> Seasons:
    """The calendar's shortest cycle; or without one, the lag after which the values repeat."""
    if isinstance(given, int):
        require_at_most(given, MAX_SEASON, "steps in a season", "leave it to the dates, or name such lags")
    length = usual_length(timeline)
    by_calendar = _by_calendar(timeline, length)
    if by_calendar and given in ("auto", by_calendar.steps):
        return by_calendar
    distances, count = _distances(timeline)
    steps = given if isinstance(given, int) else _deepest_dip(np.nanmean(distances, axis=0), count)
    return Seasons(steps, _round(distances, steps) if steps > 1 else 1)


def _by_calendar(timeline: Timeline, length: int) -> Seasons | None:
    if timeline.dating is None:
        return None
    calendar = timeline.dating.calendar
    for cycle in DAY, WEEK, YEAR:
        steps = calendar.steps_in(cycle)
        is_whole = steps % 1 == 0 or (cycle == YEAR and calendar.duration >= WEEK)
        fewest = 1.5 if cycle == YEAR else 3  # more days or weeks are soon had, and fewer teach too little
        if is_whole and 2 <= round(steps) <= min(length / fewest, MAX_SEASON):
            return Seasons(round(steps), round(calendar.steps_in(WEEK) / steps) if cycle == DAY else 1)
    return Seasons(1) if calendar.duration > YEAR / 2 else None


def _distances(timeline: Timeline) -> tuple[np.ndarray, int]:
    """[series][lag]: how far values lie from those a lag earlier, against the series' usual; and the values' count."""
    chosen = thinned(timeline.n_series, _MOST_SERIES)
    kept = max(_FEWEST_STEPS, _MOST_STEPS // len(chosen))
    lags = min(int(np.median(timeline.lengths) / 2.4), MAX_SEASON) + 2
    distances = [np.ones(lags)]
    count = 0
    for series in chosen:
        first = timeline.starts[series]
        values = pd.Series(timeline.targets[first : first + timeline.lengths[series], 0][-kept:])
        values = values.interpolate(limit_direction="both").to_numpy()
        if len(values) > 1.5 * lags and np.ptp(values) > 0:
            distances.append(_variogram(values / np.ptp(values), lags))
            count += len(values)
    return np.array(distances[1:] or distances), count


def _variogram(values: np.ndarray, lags: int) -> np.ndarray:
    """The variance of the differences at each lag from 0, which a straight trend does not raise."""
    values = values - values.mean()
    products = np.fft.irfft(np.abs(np.fft.rfft(values, 2 * len(values))) ** 2)[:lags]
    pairs = len(values) - np.arange(lags)
    squares = sum(np.cumsum(own**2)[pairs - 1] for own in (values, values[::-1]))
    drifts = (np.cumsum(values[::-1]) - np.cumsum(values))[pairs - 1] / pairs
    variances = np.maximum((squares - 2 * products) / pairs - drifts**2, 0) + 1e-12
    return variances / variances[1:].mean()


def _deepest_dip(distances: np.ndarray, count: int) -> int:
    """The shortest lag that dips nearly as deep as any, and deeper than a random walk's do by chance."""
    lags = np.arange(2, len(distances) - 1)
    depths = 1 - distances[lags] / np.maximum.accumulate(distances[1:])[lags - 2]
    is_dip = (distances[lags] < distances[lags - 1]) & (distances[lags] <= distances[lags + 1])
    by_chance = np.minimum(0.02 + 2 * np.sqrt((lags + 4) / max(count, 1)), 0.6)
    depths = np.where(is_dip & (depths > by_chance), depths, 0)
    return int(lags[np.argmax(depths >= 0.7 * depths.max())]) if depths.any() else 1


def _round(distances: np.ndarray, season: int) -> int:
    """The number of seasons after which many of the series repeat better than after any fewer."""
    by_seasons = distances[:, season::season][:, :_MOST_SEASONS_IN_A_ROUND]
    if by_seasons.shape[1] < 2:
        return 1
    shares = (by_seasons[:, 1:] < 0.8 * np.minimum.accumulate(by_seasons, axis=1)[:, :-1]).mean(axis=0)
    return int(shares.argmax()) + 2 if shares.max() > 0.15 else 1

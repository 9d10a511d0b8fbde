"""The cycles that a series repeats in."""

import numpy as np
import pandas as pd

from fastswarm.model.windows import CYCLES
from fastswarm.tables.timeline import Timeline, step_seconds


def usable_cycles(timeline: Timeline) -> tuple[str, ...]:
    """Calendar cycles that the steps resolve and the series covers at least twice."""
    if timeline.step is None:
        return ()
    seconds = step_seconds(timeline.step)
    return tuple(name for name, cycle in CYCLES.items() if 3 <= cycle / seconds <= len(timeline.target) / 2)


def find_season(timeline: Timeline) -> int:
    """The calendar cycle, or else the autocorrelation peak, after which values repeat best; 1 if none."""
    values = pd.Series(timeline.target[-100_000:]).ffill().bfill().to_numpy()
    seasons = [round(CYCLES[name] / step_seconds(timeline.step or "")) for name in usable_cycles(timeline)]
    if not seasons and len(values) >= 12:
        detrended = values - np.polyval(np.polyfit(np.arange(len(values)), values, 1), np.arange(len(values)))
        power = np.abs(np.fft.rfft(detrended, 2 * len(values))) ** 2
        correlation = np.fft.irfft(power)[: min(len(values) // 3, 1000)]
        rise = correlation - np.minimum.accumulate(correlation)  # a season comes back up after a dip
        if rise.max() > 0.1 * correlation[0]:
            seasons = [int(rise.argmax())]
    seasons = [season for season in seasons if season < len(values)]
    return min(seasons, key=lambda season: np.mean((values[season:] - values[:-season]) ** 2), default=1)

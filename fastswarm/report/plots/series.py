"""Figures of a forecaster."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes

from fastswarm.language import ENGLISH, current_language, tr
from fastswarm.report.plots.fonts import short
from fastswarm.report.plots.parts import labelled, line, lines, record, with_interval

# For ticks of years, months, days, hours, minutes and seconds
_WITHOUT_MONTH_NAMES = {
    "formats": ["%Y", "%Y-%m", "%m-%d", "%H:%M", "%H:%M", "%S.%f"],
    "zero_formats": ["", "%Y-%m", "%m-%d", "%m-%d", "%H:%M", "%H:%M"],
    "offset_formats": ["", "", "%Y", "%Y-%m-%d", "%Y-%m-%d", "%Y-%m-%d %H:%M"],
}


def _time_axis(ax: Axes, times: Any) -> np.ndarray:
    if np.asarray(times).dtype.kind in "iuf":
        labelled(ax, tr("Row"), ax.get_ylabel())
        return np.asarray(times)
    formats: dict[str, Any] = {} if current_language() == ENGLISH else _WITHOUT_MONTH_NAMES
    ax.xaxis.set_major_locator(locator := dates.AutoDateLocator(maxticks=7, minticks=3))
    ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, **formats))
    return np.asarray(times, "datetime64[ms]")


def backtest(times: Any, series: Mapping[str, Any], name: str, ax: Axes | None = None) -> Axes:
    ax = labelled(ax, "", short(name))
    return lines(ax, _time_axis(ax, times), series, linewidth=0.7, marker=None)


def error_by_step(errors: Mapping[str, Any], ax: Axes | None = None) -> Axes:
    steps = np.arange(1, len(next(iter(errors.values()))) + 1)
    return lines(labelled(ax, tr("Steps ahead"), "RMSE"), steps, errors)


def forecast(recent: Mapping[str, Any], future: Mapping[str, Any], name: str, ax: Axes | None = None) -> Axes:
    """`recent` has "time" and "true"; `future` has "time", "prediction" and perhaps "lower" and "upper"."""
    ax = labelled(ax, "", short(name))
    past_times = _time_axis(ax, recent["time"])
    times = _time_axis(ax, future["time"])
    drawn = {
        tr("observed"): line(ax, past_times, recent["true"], 0, marker=None),
        tr("forecast"): line(ax, times, future["prediction"], 1, marker="o" if len(times) < 4 else None),
    }
    bounds = with_interval(ax, drawn, times, [future[side] for side in ("lower", "upper") if side in future])
    later = [(tr("forecast"), future["prediction"]), *bounds]
    columns = [(tr("Time"), np.concatenate([past_times, times])), (tr("observed"), recent["true"])]
    return record(ax, columns + [(name, [np.nan] * len(past_times) + list(values)) for name, values in later])

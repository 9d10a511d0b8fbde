"""Figures of one model's test rows."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from fastswarm.language import tr
from fastswarm.report.plots.fonts import short
from fastswarm.report.plots.parts import BLUE, DOTS, GREY, labelled, lines, name_ticks, public, record


def _named(name: str | None) -> str:
    return short(name) if name else tr("value")


def _scatter(ax: Axes, x: Any, y: Any) -> Axes:
    ax.plot(x, y, **DOTS)
    return record(ax, [(ax.get_xlabel(), x), (ax.get_ylabel(), y)])


@public
def predicted_against_true(
    true: Any, predicted: Any, name: str | None = None, ax: Axes | None = None, title: str = "", remark: str = ""
) -> Axes:
    ax = labelled(ax, tr("True {name}", name=_named(name)), tr("Predicted {name}", name=_named(name)), title)
    ax.axline((np.min(true), np.min(true)), slope=1, color=GREY, linewidth=0.8)
    if remark:
        ax.text(0.04, 0.97, remark, transform=ax.transAxes, va="top")
    return _scatter(ax, true, predicted)


@public
def predicted_by_row(true: Any, predicted: Any, name: str | None = None, ax: Axes | None = None) -> Axes:
    series = {tr("true"): true, tr("predicted"): predicted}
    marks = {"markevery": 1, "markersize": 3} if len(true) <= 120 else {"marker": None}
    return lines(
        labelled(ax, tr("Test row"), _named(name)), np.arange(1, len(true) + 1), series, linewidth=0.8, **marks
    )


@public
def residuals(true: Any, predicted: Any, name: str | None = None, ax: Axes | None = None) -> Axes:
    ax = labelled(ax, tr("Predicted {name}", name=_named(name)), tr("Predicted − true"))
    ax.axhline(0, color=GREY, linewidth=0.8)
    return _scatter(ax, predicted, np.subtract(predicted, true))


@public
def importance(rises: Any, measure: str | None = None, ax: Axes | None = None) -> Axes:
    """`rises` maps each feature to how much shuffling it raises the error. The largest 15 are shown."""
    ax = labelled(ax, tr("Rise in {measure} when shuffled", measure=measure or tr("error")), "")
    largest = pd.Series(rises).nlargest(15)
    ax.barh(range(len(largest)), largest.iloc[::-1], color=BLUE)
    name_ticks(ax.yaxis, list(largest.index[::-1]))
    return record(ax, [(tr("feature"), largest.index), (ax.get_xlabel(), largest)])

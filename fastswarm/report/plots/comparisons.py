"""Figures of several methods or settings together."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from fastswarm.language import tr
from fastswarm.report.plots.fonts import short
from fastswarm.report.plots.parts import (
    BLUE,
    DOTS,
    GREY,
    ORANGE,
    labelled,
    legend,
    line,
    log_if_wide,
    name_ticks,
    public,
    record,
    whole_ticks,
)


def convergence_bands(
    curves: Mapping[str, Sequence[Any]], measure: str, ax: Axes | None = None, title: str = ""
) -> Axes:
    """For each method's runs, each (evaluations, best so far): the median with the middle half around it."""
    ax = labelled(ax, tr("Evaluations"), measure, title)
    drawn = []
    medians = []
    columns = []
    for index, (method, runs) in enumerate(curves.items()):
        grid = np.asarray(runs[0][0])
        low, median, high = np.percentile([np.interp(grid, *run) for run in runs], [25, 50, 75], axis=0)
        drawn.append(line(ax, grid, median, index))
        ax.fill_between(grid, low, high, color=drawn[-1].get_color(), alpha=0.15, linewidth=0)
        medians += list(median[median != 0])  # a method that reaches 0 leaves a logarithmic axis at the bottom
        parts = {tr("Evaluations"): grid, tr("median"): median, "25%": low, "75%": high}
        columns += [(f"{method}: {part}", values) for part, values in parts.items()]
    legend(ax, drawn, list(curves))
    return record(log_if_wide(ax, medians), columns)


def box_plot(scores: Mapping[str, Any], measure: str, ax: Axes | None = None) -> Axes:
    ax = labelled(ax, "", measure)
    ax.boxplot(list(scores.values()), positions=range(len(scores)), medianprops={"color": ORANGE}, showfliers=False)
    for place, values in enumerate(scores.values()):
        ax.plot(place + np.linspace(-0.1, 0.1, len(values)), values, **DOTS)
    name_ticks(ax.xaxis, list(scores), slant=True)
    return record(ax, scores.items())


@public
def overlay(true: Any, predictions: Mapping[str, Any], name: str, ax: Axes | None = None) -> Axes:
    """Each method's predictions of the same rows, over the true values."""
    ax = labelled(ax, tr("Test row"), short(name))
    rows = np.arange(1, len(true) + 1)
    drawn = ax.plot(rows, true, color="black", linewidth=1.3, marker=".", markersize=5)
    drawn += [line(ax, rows, own, k, markevery=1, linewidth=0.7) for k, own in enumerate(predictions.values())]
    legend(ax, drawn, [tr("true"), *predictions], ncols=5)
    whole_ticks(ax)
    return record(ax, [(ax.get_xlabel(), rows), (tr("true"), true), *predictions.items()])


@public
def error_distributions(errors: Mapping[str, Any], ax: Axes | None = None) -> Axes:
    """Each method's density of predicted minus true, with its quartiles."""
    ax = labelled(ax, "", tr("Predicted − true"))
    values = [np.asarray(own) for own in errors.values()]
    places = range(len(values))
    ax.axhline(0, color=GREY, linewidth=0.8)
    bodies: Any = ax.violinplot(values, places, widths=0.8, showextrema=False)["bodies"]
    for body in bodies:
        body.set(facecolor=BLUE, alpha=0.3)
    ax.boxplot(values, positions=places, widths=0.12, medianprops={"color": ORANGE}, showfliers=False, showcaps=False)
    name_ticks(ax.xaxis, list(errors), slant=True)
    return record(ax, errors.items())


def sweep_curve(table: pd.DataFrame, setting: str, measure: str, ax: Axes | None = None) -> Axes:
    """`table` is what `fastswarm.sweep` returns."""
    ax = labelled(ax, setting, tr("Validation {measure}", measure=measure))
    places = np.arange(len(table))
    ax.errorbar(places, table["mean"], table["std"].fillna(0), color=BLUE, marker="o", markersize=4, capsize=2)
    ax.plot(places[table["chosen"]], table["mean"][table["chosen"]], "D", color=ORANGE, markersize=8, zorder=3)
    name_ticks(ax.xaxis, list(table["value"]), slant=True)
    return record(ax, [(setting, table["value"]), (tr("mean"), table["mean"]), (tr("deviation"), table["std"])])

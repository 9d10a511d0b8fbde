"""Figures of one search and its final training."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from fastswarm.language import tr
from fastswarm.report.plots.parts import GREY, labelled, lines, log_if_wide, public


@public
def convergence(history: Any, ax: Axes | None = None) -> Axes:
    """Best and mean fitness by generation, from `model.history_` or a `minimize` result's `history`."""
    series = {tr("best"): history["best_fitness"], tr("mean"): history["mean_fitness"]}
    ax = lines(labelled(ax, tr("Generation"), tr("Fitness")), history["generation"], series)
    for change in np.flatnonzero(np.diff(history.get("subset", [1]))):
        ax.axvline(np.asarray(history["generation"])[change] + 0.5, color=GREY, linestyle=":", linewidth=0.8)
    return log_if_wide(ax, list(series.values()))


@public
def diversity(history: Any, ax: Axes | None = None) -> Axes:
    ax = labelled(ax, tr("Generation"), tr("Spread, as a share of the range"))
    ax.set_ylim(0, 1.1 * max(history["diversity"]) or 1)
    return lines(ax, history["generation"], {"": history["diversity"]})


@public
def training_loss(loss: Any, epochs: Any = None, ax: Axes | None = None) -> Axes:
    epochs = np.arange(1, len(loss) + 1) if epochs is None else epochs
    return log_if_wide(lines(labelled(ax, tr("Epoch"), tr("Training loss")), epochs, {"": loss}), loss)

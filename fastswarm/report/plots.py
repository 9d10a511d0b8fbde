"""The report's figures. Each draws on your axes, or on the current ones, and returns them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fastswarm.report.curves import roc_curves
from fastswarm.report.fonts import literal, short
from fastswarm.report.records import Life, RocCurve, SignalAccount

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#8c6d31", "#7b3294", "#999999"]
_BLUE = COLOURS[0]
_ORANGE = COLOURS[1]
_GREY = "#777777"
_MOST_LABELS = 30
_MOST_DECIBELS = 60


def _axes(ax: Axes | None, x_label: str, y_label: str) -> Axes:
    if ax is None:
        from matplotlib import pyplot  # noqa: PLC0415 (it picks a backend, so only on demand)

        ax = pyplot.gca()
    literal([ax.set_xlabel(x_label), ax.set_ylabel(y_label)])
    return ax


def _legend(ax: Axes, handles: Sequence[Any], labels: Sequence[Any], **style: Any) -> None:
    style = {
        "loc": "lower left",
        "bbox_to_anchor": (0, 1),
        "ncols": 3 if max(len(str(label)) for label in labels) < 14 else 2,
        "borderaxespad": 0.2,
    } | style
    texts = ax.legend(handles, ["label"] * len(labels), frameon=False, **style).get_texts()
    for text, label in zip(texts, labels, strict=True):  # set afterwards, as a leading _ would hide the entry
        text.set_text(short(label))
    literal(texts)


def _lines(ax: Axes, x: Any, series: Mapping[Any, Any], **style: Any) -> Axes:
    style = {"linewidth": 1.2, "marker": "o" if len(x) < 4 else None} | style
    lines = [ax.plot(x, y, color=COLOURS[index % len(COLOURS)], **style)[0] for index, y in enumerate(series.values())]
    if len(lines) > 1:
        _legend(ax, lines, list(series))
    if np.asarray(x).dtype.kind in "iu":
        ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    return ax


def _name_ticks(axis: Any, labels: Sequence[Any], slant: bool = False) -> None:
    texts = list(map(short, labels))
    style = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slant and sum(map(len, texts)) > 24 else {}
    axis.set_ticks(range(len(texts)))
    literal(axis.set_ticklabels(texts, **style))


def _log_if_wide(ax: Axes, values: Any) -> Axes:
    values = np.asarray(values, float)
    finite = values[np.isfinite(values)]
    if len(finite) and 0 < 30 * finite.min() < finite.max():
        ax.set_yscale("log")
    return ax


def convergence(history: Any, ax: Axes | None = None) -> Axes:
    """Best and mean fitness by generation, from `model.history_` or a `minimize` result's `history`."""
    series = {"best": history["best_fitness"], "mean": history["mean_fitness"]}
    ax = _lines(_axes(ax, "Generation", "Fitness"), history["generation"], series)
    for change in np.flatnonzero(np.diff(history.get("subset", [1]))):
        ax.axvline(np.asarray(history["generation"])[change] + 0.5, color=_GREY, linestyle=":", linewidth=0.8)
    return _log_if_wide(ax, list(series.values()))


def diversity(history: Any, ax: Axes | None = None) -> Axes:
    ax = _lines(
        _axes(ax, "Generation", "Spread, as a share of the range"), history["generation"], {"": history["diversity"]}
    )
    ax.set_ylim(0, 1.1 * max(history["diversity"]) or 1)
    return ax


def training_loss(loss: Any, epochs: Any = None, ax: Axes | None = None) -> Axes:
    epochs = np.arange(1, len(loss) + 1) if epochs is None else epochs
    return _log_if_wide(_lines(_axes(ax, "Epoch", "Training loss"), epochs, {"": loss}), loss)


def predicted_against_true(true: Any, predicted: Any, name: str = "value", ax: Axes | None = None) -> Axes:
    ax = _axes(ax, f"True {short(name)}", f"Predicted {short(name)}")
    ax.plot(true, predicted, "o", color=_BLUE, markersize=3, alpha=0.6, markeredgewidth=0)
    ax.axline((np.min(true), np.min(true)), slope=1, color=_GREY, linewidth=0.8)
    return ax


def predicted_by_row(true: Any, predicted: Any, name: str = "value", ax: Axes | None = None) -> Axes:
    series = {"true": true, "predicted": predicted}
    return _lines(_axes(ax, "Test row", short(name)), np.arange(1, len(true) + 1), series, linewidth=0.8)


def residuals(true: Any, predicted: Any, name: str = "value", ax: Axes | None = None) -> Axes:
    ax = _axes(ax, f"Predicted {short(name)}", "Predicted − true")
    ax.plot(predicted, np.subtract(predicted, true), "o", color=_BLUE, markersize=3, alpha=0.6, markeredgewidth=0)
    ax.axhline(0, color=_GREY, linewidth=0.8)
    return ax


def confusion_matrix(counts: Any, labels: Sequence[Any], ax: Axes | None = None) -> Axes:
    """`counts` has a row for each true class; the colour is the share of that row."""
    ax = _axes(ax, "Predicted", "True")
    counts = np.asarray(counts)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="none")
    ax.grid(False)
    if len(labels) <= _MOST_LABELS:
        _name_ticks(ax.xaxis, labels, slant=True)
        _name_ticks(ax.yaxis, labels)
        size = min(9, 130 / len(labels))
        ax.tick_params(labelsize=max(size, 6))
        for row, column in zip(*np.nonzero(counts), strict=True):
            colour = "white" if shares[row, column] > 0.55 else "black"
            ax.text(
                column, row, counts[row, column], ha="center", va="center", color=colour, size=size, in_layout=False
            )
    return ax


def class_scores(per_class: Mapping[Any, Mapping[str, Any]], ax: Axes | None = None) -> Axes:
    """`per_class` maps each label to its precision, recall and f1. Of many classes, the weakest are shown."""
    ax = _axes(ax, "", "Score")
    keys = ("precision", "recall", "f1")
    scores = pd.DataFrame(per_class).T[list(keys)].astype(float).fillna(0)
    scores = scores if len(scores) <= _MOST_LABELS else scores.nsmallest(_MOST_LABELS, "f1")
    places = np.arange(len(scores))
    bars = [ax.bar(places + (k - 1) * 0.27, scores[key], 0.27, color=COLOURS[k]) for k, key in enumerate(keys)]
    _name_ticks(ax.xaxis, list(scores.index), slant=True)
    _legend(ax, bars, ["precision", "recall", "F1"])
    ax.set_ylim(0, 1)
    return ax


def roc(true: Any, probabilities: Any, classes: Sequence[Any], ax: Axes | None = None) -> Axes:
    indices = pd.Index(classes).get_indexer(true)
    return stored_roc(roc_curves(indices, np.asarray(probabilities), list(map(str, classes))), ax)


def stored_roc(curves: Mapping[str, RocCurve], ax: Axes | None = None) -> Axes:
    ax = _axes(ax, "False positive rate", "True positive rate")
    lines = [
        ax.plot(curve.false, curve.true, color=colour, linewidth=1.2)[0]
        for curve, colour in zip(curves.values(), COLOURS, strict=False)
    ]
    ax.plot([0, 1], [0, 1], color=_GREY, linewidth=0.8, linestyle=":")
    labels = [f"{curve.auc:.3f}  {label}" for label, curve in curves.items()]
    _legend(ax, lines, labels, loc="lower right", bbox_to_anchor=None, ncols=1, title="AUC", fontsize="small")
    return ax


def importance(rises: Any, measure: str = "error", ax: Axes | None = None) -> Axes:
    """`rises` maps each feature to how much shuffling it raises the error. The largest 15 are shown."""
    ax = _axes(ax, f"Rise in {measure} when shuffled", "")
    largest = pd.Series(rises).nlargest(15).iloc[::-1]
    ax.barh(range(len(largest)), largest, color=_BLUE)
    _name_ticks(ax.yaxis, list(largest.index))
    return ax


def _stacked(ax: Axes, x: np.ndarray, curves: Sequence[np.ndarray], labels: Sequence[str]) -> Axes:
    """Each curve in a strip of height 1, the first at the top."""
    for place, curve in enumerate(curves):
        ax.plot(x, place - 0.9 * curve, color=COLOURS[place % len(COLOURS)], linewidth=0.5)
    _name_ticks(ax.yaxis, labels)
    ax.set(xlim=(x[0], x[-1]), ylim=(len(curves) - 0.4, -0.6))
    return ax


def waveforms(signals: SignalAccount, ax: Axes | None = None) -> Axes:
    """Each on its own scale."""
    ax = _axes(ax, "Time (ms)" if signals.rate else "Sample", "")
    waves = np.array([own.waveform for own in signals.classes])
    times = np.arange(waves.shape[1]) * (1000 / signals.rate if signals.rate else 1)
    ax.secondary_yaxis("right").set_ticks(range(len(waves)), [f"{wave.std():.3g}" for wave in waves])
    curves = [wave / (2 * np.abs(wave).max() or 1) for wave in waves]
    return _stacked(ax, times, curves, [own.label for own in signals.classes])


def spectra(signals: SignalAccount, ax: Axes | None = None) -> Axes:
    """In decibels, all on one scale."""
    levels = np.array([own.spectrum for own in signals.classes])
    top = levels.max()
    depth = min(top - levels.min(), _MOST_DECIBELS) or 1
    ax = _axes(
        ax, "Frequency (Hz)" if signals.rate else "Cycles per window", f"Power, over {depth:.0f} dB in each strip"
    )
    frequencies = np.linspace(0, (signals.rate or signals.window) / 2, levels.shape[1] + 1)[1:]
    curves = list(np.maximum((levels - top) / depth, -1) + 0.5)
    return _stacked(ax, frequencies, curves, [own.label for own in signals.classes])


def remaining_life(life: Life, ax: Axes | None = None) -> Axes:
    ax = _axes(ax, "Age", "Remaining life")
    drawn: dict[str, Any] = {
        "true": ax.plot(life.age, life.true, color=_BLUE, linewidth=1.2)[0],
        "predicted": ax.plot(life.age, life.prediction, color=_ORANGE, linewidth=1.2)[0],
    }
    if life.lower:
        drawn["90% interval"] = ax.fill_between(life.age, life.lower, life.upper, color=_ORANGE, alpha=0.25, lw=0)
    _legend(ax, list(drawn.values()), list(drawn))
    return ax


def _time_axis(ax: Axes, times: Any) -> np.ndarray:
    if np.asarray(times).dtype.kind in "iuf":
        ax.set_xlabel("Row")
        return np.asarray(times)
    from matplotlib import dates  # noqa: PLC0415

    ax.xaxis.set_major_locator(locator := dates.AutoDateLocator(maxticks=7, minticks=3))
    ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    return np.asarray(times, "datetime64[ms]")


def backtest(times: Any, series: Mapping[str, Any], name: str = "value", ax: Axes | None = None) -> Axes:
    ax = _axes(ax, "", short(name))
    return _lines(ax, _time_axis(ax, times), series, linewidth=0.7)


def error_by_step(errors: Mapping[str, Any], ax: Axes | None = None) -> Axes:
    steps = np.arange(1, len(next(iter(errors.values()))) + 1)
    return _lines(_axes(ax, "Steps ahead", "RMSE"), steps, errors)


def forecast(recent: Mapping[str, Any], future: Mapping[str, Any], name: str = "value", ax: Axes | None = None) -> Axes:
    """`recent` has "time" and "true"; `future` has "time", "prediction" and perhaps "lower" and "upper"."""
    ax = _axes(ax, "", short(name))
    times = _time_axis(ax, future["time"])
    marker = "o" if len(future["time"]) < 4 else None
    drawn: dict[str, Any] = {
        "observed": ax.plot(_time_axis(ax, recent["time"]), recent["true"], color=_BLUE, linewidth=1)[0],
        "forecast": ax.plot(times, future["prediction"], color=_ORANGE, linewidth=1.2, marker=marker)[0],
    }
    if "lower" in future:
        width = 4 if marker else 0
        drawn["90% interval"] = ax.fill_between(
            times, future["lower"], future["upper"], color=_ORANGE, alpha=0.25, lw=width
        )
    _legend(ax, list(drawn.values()), list(drawn))
    return ax


def convergence_bands(curves: Mapping[str, Sequence[Any]], ax: Axes | None = None) -> Axes:
    """For each method's runs, each (evaluations, best fitness): the median with the middle half around it."""
    ax = _axes(ax, "Evaluations", "Best fitness")
    lines = []
    medians = []
    for index, runs in enumerate(curves.values()):
        grid = np.asarray(runs[0][0])
        colour = COLOURS[index % len(COLOURS)]
        low, median, high = np.percentile([np.interp(grid, *run) for run in runs], [25, 50, 75], axis=0)
        lines += ax.plot(grid, median, color=colour, linewidth=1.2)
        ax.fill_between(grid, low, high, color=colour, alpha=0.15, linewidth=0)
        medians += list(median)
    _legend(ax, lines, list(curves))
    return _log_if_wide(ax, medians)


def box_plot(scores: Mapping[str, Any], measure: str, ax: Axes | None = None) -> Axes:
    ax = _axes(ax, "", measure)
    ax.boxplot(list(scores.values()), positions=range(len(scores)), medianprops={"color": _ORANGE}, showfliers=False)
    for place, values in enumerate(scores.values()):
        ax.plot(place + np.linspace(-0.1, 0.1, len(values)), values, "o", color=_BLUE, markersize=3, alpha=0.6)
    _name_ticks(ax.xaxis, list(scores), slant=True)
    return ax


def sweep_curve(table: pd.DataFrame, setting: str, measure: str, ax: Axes | None = None) -> Axes:
    """`table` is what `fastswarm.sweep` returns."""
    ax = _axes(ax, setting, f"Validation {measure}")
    places = np.arange(len(table))
    ax.errorbar(places, table["mean"], table["std"].fillna(0), color=_BLUE, marker="o", markersize=4, capsize=2)
    ax.plot(places[table["chosen"]], table["mean"][table["chosen"]], "o", color=_ORANGE, markersize=9, zorder=3)
    _name_ticks(ax.xaxis, list(table["value"]), slant=True)
    return ax

"""Figures of raw recordings, and of a machine's life."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from fastswarm.language import tr
from fastswarm.report.plots.parts import COLOURS, labelled, line, name_ticks, record, with_interval
from fastswarm.report.records import Life, SignalAccount

_MOST_DECIBELS = 60


def _stacked(ax: Axes, x: np.ndarray, curves: Sequence[np.ndarray], values: np.ndarray, signals: SignalAccount) -> Axes:
    """Each curve in a strip of height 1, the first at the top. `values` are the curves in their own units."""
    labels = [own.label for own in signals.classes]
    for place, curve in enumerate(curves):
        ax.plot(x, place - 0.9 * curve, color=COLOURS[place % len(COLOURS)], linewidth=0.5)
    name_ticks(ax.yaxis, labels)
    ax.set(xlim=(x[0], x[-1]), ylim=(len(curves) - 0.4, -0.6))
    return record(ax, [(ax.get_xlabel(), x), *zip(labels, values, strict=True)])


def waveforms(signals: SignalAccount, ax: Axes | None = None) -> Axes:
    """Each on its own scale."""
    ax = labelled(ax, tr("Time (ms)") if signals.rate else tr("Sample"), "")
    waves = np.array([own.waveform for own in signals.classes])
    times = np.arange(waves.shape[1]) * (1000 / signals.rate if signals.rate else 1)
    ax.secondary_yaxis("right").set_ticks(range(len(waves)), [f"{wave.std():.3g}" for wave in waves])
    return _stacked(ax, times, [wave / (2 * np.abs(wave).max() or 1) for wave in waves], waves, signals)


def spectra(signals: SignalAccount, ax: Axes | None = None) -> Axes:
    """In decibels, all on one scale."""
    levels = np.array([own.spectrum for own in signals.classes])
    top = levels.max()
    depth = min(top - levels.min(), _MOST_DECIBELS) or 1
    x_label = tr("Frequency (Hz)") if signals.rate else tr("Cycles per window")
    ax = labelled(ax, x_label, tr("Power, over {depth:.0f} dB in each strip", depth=depth))
    frequencies = np.linspace(0, (signals.rate or signals.window) / 2, levels.shape[1] + 1)[1:]
    return _stacked(ax, frequencies, list(np.maximum((levels - top) / depth, -1) + 0.5), levels, signals)


def remaining_life(life: Life, ax: Axes | None = None) -> Axes:
    ax = labelled(ax, tr("Age"), tr("Remaining life"))
    series = {tr("true"): life.true, tr("predicted"): life.prediction}
    drawn = {name: line(ax, life.age, values, k, marker=None) for k, (name, values) in enumerate(series.items())}
    bounds = with_interval(ax, drawn, life.age, [life.lower, life.upper] if life.lower else [])
    return record(ax, [(ax.get_xlabel(), life.age), *series.items(), *bounds])

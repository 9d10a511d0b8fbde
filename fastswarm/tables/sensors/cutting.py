"""One recording's windows: where they lie, their features, and their targets."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from fastswarm.limits import require_memory
from fastswarm.sampling import thinned
from fastswarm.tables.sensors.recordings import Recording
from fastswarm.tables.sensors.signal_features import SignalFeatures
from fastswarm.tables.sensors.windowing import ClassSignal, channel_features

_SCANNED_SAMPLES = 1 << 20
_DRAWN_SAMPLES = 1024
_DRAWN_LINES = 512
_AVERAGED_WINDOWS = 32


@dataclass(frozen=True, eq=False)
class Cutting:
    recording: Recording
    features: SignalFeatures
    step: int
    excess: float  # of the recording's rate over the windows'

    @property
    def span(self) -> int:
        """A window's length in the recording's own samples."""
        return round(self.features.length * self.excess)

    @cached_property
    def _all_starts(self) -> np.ndarray:
        edges = [0, *self.recording.breaks, len(self.recording)]
        step = max(1, round(self.step * self.excess))
        return np.concatenate([np.arange(first, end - self.span + 1, step) for first, end in itertools.pairwise(edges)])

    @cached_property
    def starts(self) -> np.ndarray:
        """Of the windows in which no sample is missing."""
        starts = self._all_starts
        for samples in self.recording.channels.values():
            for first in range(0, len(samples) if samples.dtype.kind == "f" else 0, _SCANNED_SAMPLES):
                if len(missing := first + np.flatnonzero(~np.isfinite(samples[first : first + _SCANNED_SAMPLES]))):
                    starts = starts[missing.searchsorted(starts) == missing.searchsorted(starts + self.span)]
        return starts

    @property
    def incomplete(self) -> int:
        return len(self._all_starts) - len(self.starts)

    def values(self, n_jobs: int | None) -> np.ndarray:
        """[window][channel][feature]."""
        channels = [sliding_window_view(samples, self.span) for samples in self.recording.channels.values()]
        size = 3 * 8 * len(self.starts) * len(channels) * len(self.features.names(None))
        require_memory(size, "the table of features", "pass a longer --window, or less --overlap")
        return channel_features(self.features, channels, self.starts, n_jobs, self._in_common_form)

    def _in_common_form(self, windows: np.ndarray) -> np.ndarray:
        if self.recording.full_scale != 1:
            windows = (windows - self.recording.zero) / self.recording.full_scale
        if self.span != self.features.length:
            from scipy.signal import resample  # noqa: PLC0415 (slow to import)

            windows = resample(windows, self.features.length, axis=1)
        return windows

    def classes(self, labels: pd.Series) -> pd.Series:
        """Missing for a window in which the label changes."""
        changes = np.flatnonzero(np.diff(pd.factorize(labels)[0])) + 1
        is_pure = changes.searchsorted(self.starts, "right") == changes.searchsorted(self.starts + self.span)
        return labels.iloc[self.starts].reset_index(drop=True).where(is_pure)

    def means(self, column: pd.Series) -> np.ndarray:
        """Of the samples that have a value."""
        ends = self.starts + self.span
        sums, counts = (np.cumulative_sum(own, include_initial=True) for own in (column.fillna(0), column.notna()))
        counted = counts[ends] - counts[self.starts]
        return (sums[ends] - sums[self.starts]) / np.where(counted, counted, np.nan)

    def signal(self, label: str, rows: np.ndarray) -> ClassSignal:
        starts = self.starts[rows[thinned(len(rows), _AVERAGED_WINDOWS)]]
        by_channel = (sliding_window_view(own, self.span)[starts] for own in self.recording.channels.values())
        windows = self._in_common_form(max(by_channel, key=lambda own: (own != own[:, :1]).any()))  # the first live one
        windows = windows - windows.mean(axis=1, keepdims=True, dtype=float)
        power = self.features.power(windows).mean(axis=0)[1:]
        merged = np.array([lines.mean() for lines in np.array_split(power, min(len(power), _DRAWN_LINES))])
        decibels = 10 * np.log10(np.maximum(merged, 1e-12 * merged.max() + 1e-300))
        waveform = [float(f"{value:.4g}") for value in windows[0, :_DRAWN_SAMPLES]]
        return ClassSignal(label, waveform, decibels.round(1).tolist())

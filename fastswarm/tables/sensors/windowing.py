"""How a model's features come from a recording's windows."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from fastswarm.cores import threads_for
from fastswarm.limits import MAX_COLUMNS, require_at_most
from fastswarm.tables.sensors.signal_features import FREQUENCY_NAMES, SignalFeatures

# The columns that say where a window lies. Samples count from 1.
RECORDING = "recording"
FIRST_SAMPLE = "first_sample"
LAST_SAMPLE = "last_sample"
PLACE_COLUMNS = [RECORDING, FIRST_SAMPLE, LAST_SAMPLE]

_CHUNK_SAMPLES = 1 << 16  # about what a core's cache holds, with the temporaries
_FEWEST_CHUNKS_TO_SHARE = 16


@dataclass(frozen=True)
class ClassSignal:
    """What one class's first channel looks like."""

    label: str
    waveform: list[float]  # the start of its first window
    spectrum: list[float]  # the mean of some windows, in decibels, up to half the rate


@dataclass(frozen=True)
class Windowing:
    features: SignalFeatures
    step: int  # from one window's start to the next
    channels: tuple[str, ...]
    named: bool = False  # whether the files gave the channels their names
    rate: float | None = None
    variable: str | None = None  # of .mat files
    na_values: tuple[str, ...] = ()
    file_columns: tuple[str, ...] = ()  # all of the first training file's, by which channels without names are found

    def __post_init__(self) -> None:
        require_at_most(len(self.names), MAX_COLUMNS, "features", "choose fewer channels with --features")
        if self.step < 1:
            raise ValueError("the windows do not advance")

    @cached_property
    def names(self) -> list[str]:
        own = self.features.names(self.rate)
        return [self.name(channel, feature) for channel in self.channels for feature in own]

    def name(self, channel: str, feature: str) -> str:
        return feature if len(self.channels) == 1 else f"{channel}_{feature}"

    @property
    def raw_data(self) -> str:
        return f"windows of {self.features.length} samples" + (f" at {self.rate:g} Hz" if self.rate else "")

    def table(self, values: np.ndarray) -> pd.DataFrame:
        """Of `channel_features`' results as [window][channel][feature], which it takes over."""
        values[:, :, np.isin(self.features.names(None), FREQUENCY_NAMES)] *= self.rate or self.features.length
        return pd.DataFrame(values.reshape(len(values), -1), columns=self.names, copy=False)

    def of_windows(self, windows: np.ndarray, n_jobs: int | None) -> pd.DataFrame:
        """Of ready [window][sample] or [window][channel][sample]."""
        shape = len(self.channels), self.features.length
        if windows.shape[1:] != shape and (1, *windows.shape[1:]) != shape:
            wanted = ", ".join(map(str, shape if shape[0] > 1 else shape[1:]))
            raise ValueError(f"windows must have the shape (any number, {wanted}), not {windows.shape}")
        by_channel = windows.reshape(len(windows), *shape).swapaxes(0, 1)
        rows = np.arange(len(windows))
        return self.table(channel_features(self.features, by_channel, rows, n_jobs))

    def of_signal(self, samples: np.ndarray, n_jobs: int | None) -> pd.DataFrame:
        """Of one recording, as [sample] or [sample][channel]."""
        length = self.features.length
        if len(samples) < length:
            raise ValueError(f"the recording has {len(samples):,} samples, and a window needs {length:,}")
        return self.of_windows(sliding_window_view(samples, length, axis=0)[:: self.step], n_jobs)


def channel_features(
    features: SignalFeatures,
    channels: Sequence[np.ndarray] | np.ndarray,
    rows: np.ndarray,
    n_jobs: int | None,
    convert: Callable[[np.ndarray], np.ndarray] = np.asarray,
) -> np.ndarray:
    """[row][channel][feature] of those `rows` of each channel's [window][sample]. Few are copied at a time."""
    values = np.empty((len(rows), len(channels), len(features.names(None))))
    size = max(1, _CHUNK_SAMPLES // channels[0].shape[1])

    def fill(channel: int, first: int) -> None:
        chunk = slice(first, first + size)
        values[chunk, channel] = features.of(convert(channels[channel][rows[chunk]]))

    chunks = [(channel, first) for channel in range(len(channels)) for first in range(0, len(rows), size)]
    threads = threads_for(n_jobs) if len(chunks) >= _FEWEST_CHUNKS_TO_SHARE else 1
    with ThreadPoolExecutor(threads) as pool:  # joblib's polling would take longer than a short recording does
        list(pool.map(fill, *zip(*chunks, strict=True)))
    return values

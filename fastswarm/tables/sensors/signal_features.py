"""The features of one channel's windows. docs/sensors.md defines each."""

import itertools
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np

from fastswarm.settings.reading import FEATURE_SETS

_TIME_NAMES = (
    "mean rms peak peak_to_peak kurtosis skewness crest_factor shape_factor impulse_factor clearance_factor".split()
)
FREQUENCY_NAMES = ["spectral_centroid", "spectral_spread", "rms_frequency", "peak_frequency"]

_OCTAVE = 2
_THIRD_OCTAVE = 2 ** (1 / 3)
_FEWEST_LINES = 4  # in a band: the width of a tone under the taper
_EVEN_BANDS = 32
_LEVEL = 3
_FLOOR = np.float32(1e-12)  # of a band's share; float32 transforms resolve no less


@dataclass(frozen=True)
class SignalFeatures:
    """A model stores this, so that other defaults in a later release cannot change what it is given."""

    length: int  # of a window, in samples
    band_edges: tuple[int, ...]  # each band's first line of the spectrum, and then the end
    envelope_edges: tuple[int, ...]
    sets: tuple[str, ...] = FEATURE_SETS
    wavelet: str = "db4"
    level: int = _LEVEL

    def __post_init__(self) -> None:
        """It may come from a file."""
        for edges in self.band_edges, self.envelope_edges:
            if len(edges) < 2 or min(np.diff([0, *edges, self.length // 2 + 2])) < 1:
                raise ValueError("the bands do not fit the window")
        if not self.sets or set(self.sets) - set(FEATURE_SETS):
            raise ValueError("a set of features is unknown")
        if not 1 <= self.level <= np.log2(self.length):
            raise ValueError("the wavelet packets do not fit the window")

    @classmethod
    def for_windows(cls, length: int, sets: tuple[str, ...] = FEATURE_SETS) -> Self:
        """Even bands over the resonances, and octaves over the shaft's tones, which move with its speed."""
        lines = length // 2
        band_edges = _edges(lines, _OCTAVE, widest=lines // _EVEN_BANDS)
        envelope_edges = _edges(max(lines // 4, _FEWEST_LINES), _THIRD_OCTAVE, widest=lines)
        return cls(length, band_edges, envelope_edges, tuple(dict.fromkeys(sets)))

    def names(self, rate: float | None) -> list[str]:
        """Without a rate, bands are named in cycles per window."""
        by_set = {
            "time": _TIME_NAMES,
            "spectrum": [*FREQUENCY_NAMES, "spectral_entropy"],
            "bands": self._band_names("band", self.band_edges, rate),
            "envelope": self._band_names("envelope", self.envelope_edges, rate),
            "wavelet": [f"packet_{number + 1}" for number in range(2**self.level)],
        }
        return [name for own in self.sets for name in by_set[own]]

    def _band_names(self, kind: str, edges: tuple[int, ...], rate: float | None) -> list[str]:
        if rate is None:
            return [f"{kind}_{first}_{end - 1}" for first, end in itertools.pairwise(edges)]
        borders = np.minimum((np.array(edges) - 0.5) / self.length, 0.5) * rate
        texts = [np.format_float_positional(border, 3, fractional=False, trim="-") for border in borders]
        return [f"{kind}_{low}_{high}Hz" for low, high in itertools.pairwise(texts)]

    def of(self, windows: np.ndarray) -> np.ndarray:
        """[window][feature] of [window][sample], with frequencies in cycles per sample."""
        centred = np.subtract(windows, windows[:, :1], dtype=float)  # first, so that a constant leaves exact zeros
        offsets = centred.mean(axis=1)
        centred -= offsets[:, None]
        rms = np.sqrt(np.vecdot(centred, centred) / self.length)
        # Without its offset and its unit, a window fits float32, which halves the time of all that follows.
        centred *= _ratio(1, rms)[:, None]
        unit = centred.astype(np.float32)

        @cache
        def shares() -> np.ndarray:
            power = self.power(unit)
            return _ratio(power, power[:, 1:].sum(axis=1, keepdims=True))

        makers = {
            "time": lambda: np.column_stack([windows[:, 0] + offsets, *_time_statistics(unit, rms)]),
            "spectrum": lambda: np.column_stack(_spectral_statistics(shares()[:, 1:], self.length)),
            "bands": lambda: _decibels(_band_sums(shares(), self.band_edges)),
            "envelope": lambda: _decibels(_band_sums(self.power(_modulation(unit)), self.envelope_edges)),
            "wavelet": lambda: self._packet_shares(unit).T,
        }
        return np.hstack([makers[own]() for own in self.sets])

    def power(self, windows: np.ndarray) -> np.ndarray:
        """One-sided, under a Hann taper; a window's lines sum to about its mean square."""
        from scipy import fft  # noqa: PLC0415 (slow to import)

        lines = fft.rfft(windows * self._taper)
        power: np.ndarray = lines.real**2 + lines.imag**2
        power[:, 1 : (self.length + 1) // 2] *= 2
        return power

    @cached_property
    def _taper(self) -> np.ndarray:
        hann = np.hanning(self.length + 1)[:-1]
        return (hann / np.sqrt(self.length * hann @ hann)).astype(np.float32)

    def _packet_shares(self, windows: np.ndarray) -> np.ndarray:
        """[packet][window], from the lowest frequencies to the highest."""
        import pywt  # noqa: PLC0415 (slow to import)

        packets = [windows]
        for _ in range(self.level):
            halves = (pywt.dwt(packet, self.wavelet, "periodization") for packet in packets)
            # Taking every second sample mirrors the spectrum of an upper half.
            packets = [half for place, pair in enumerate(halves) for half in (pair[::-1] if place % 2 else pair)]
        energies = np.array([np.vecdot(packet, packet) for packet in packets])
        return _ratio(energies, energies.sum(axis=0))


def _edges(last_line: int, ratio: float, widest: int) -> tuple[int, ...]:
    edges = [1]
    while True:
        width = max(_FEWEST_LINES, min(widest, round(edges[-1] * (ratio - 1))))
        if edges[-1] + 1.5 * width > last_line + 1:
            return (*edges, last_line + 1)
        edges.append(edges[-1] + width)


def _ratio(above: np.ndarray | float, below: np.ndarray) -> np.ndarray:
    """Zero for a flat window."""
    return above * np.divide(1, below, out=np.zeros_like(below), where=below > 0)


def _time_statistics(unit: np.ndarray, rms: np.ndarray) -> list[np.ndarray]:
    highest = unit.max(axis=1)
    lowest = unit.min(axis=1)
    crest = np.maximum(highest, -lowest)
    squares = unit * unit
    sizes = np.abs(unit)
    mean_size = sizes.mean(axis=1)
    root_amplitude = np.sqrt(sizes, out=sizes).mean(axis=1) ** 2
    kurtosis = np.vecdot(squares, squares) / unit.shape[1]
    skewness = np.vecdot(squares, unit) / unit.shape[1]
    factors = [crest, _ratio(1, mean_size), _ratio(crest, mean_size), _ratio(crest, root_amplitude)]
    return [rms, crest * rms, (highest - lowest) * rms, kurtosis, skewness, *factors]


def _spectral_statistics(shares: np.ndarray, length: int) -> list[np.ndarray]:
    frequencies = np.arange(1, shares.shape[1] + 1, dtype=np.float32) / length
    centroid = np.vecdot(shares, frequencies)
    variance = np.vecdot(shares, (frequencies - centroid[:, None]) ** 2)
    entropy = -np.vecdot(shares, np.log(shares + _FLOOR)) / np.log(shares.shape[1])
    return [centroid, np.sqrt(variance), np.sqrt(variance + centroid**2), frequencies[shares.argmax(axis=1)], entropy]


def _modulation(windows: np.ndarray) -> np.ndarray:
    """The Hilbert envelope's deviation from its mean. Real transforms take half the time of SciPy's `hilbert`."""
    from scipy import fft  # noqa: PLC0415 (slow to import)

    quadrature = fft.irfft(-1j * fft.rfft(windows), windows.shape[1])
    envelope = np.sqrt(windows * windows + quadrature * quadrature)
    means = envelope.mean(axis=1, keepdims=True)
    return _ratio(envelope - means, means)


def _band_sums(power: np.ndarray, edges: tuple[int, ...]) -> np.ndarray:
    return np.add.reduceat(power[:, : edges[-1]], edges[:-1], axis=1)


def _decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power + _FLOOR)

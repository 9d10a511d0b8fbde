"""Each feature against a value that is known, or that another library's function gives."""

import itertools
import tracemalloc

import numpy as np
import pytest
import pywt
from numpy.testing import assert_allclose
from scipy import signal, stats
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import fastswarm
from fastswarm import SwarmClassifier, WindowFeatures

RATE = 1000


def features(window, **options):
    return WindowFeatures(RATE, **options).fit_transform([window]).iloc[0]


def test_a_sine_has_its_textbook_values():
    found = features(5 + 3 * np.sin(2 * np.pi * 51 * np.arange(4096) / 4096))
    known = {
        "mean": 5,
        "rms": 3 / np.sqrt(2),
        "peak": 3,
        "peak_to_peak": 6,
        "kurtosis": 1.5,
        "skewness": 0,
        "crest_factor": np.sqrt(2),
        "shape_factor": np.pi / 8**0.5,
        "impulse_factor": np.pi / 2,
        "clearance_factor": 1 / 0.76276**2,
        "spectral_centroid": 51 * RATE / 4096,
        "peak_frequency": 51 * RATE / 4096,
        "packet_1": 1,
    }
    assert_allclose(found[list(known)], list(known.values()), atol=1e-3)


@pytest.mark.parametrize("length", [16, 101, 1000, 2048])
@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1e6, 1), (0, 1e-30)])
def test_features_agree_with_float64_twins(rng, length, offset, unit):
    window = offset + unit * signal.lfilter([1], [1, -0.6], rng.gamma(2, size=length))
    centred = window - window.mean()
    sizes = abs(centred)
    frequencies, power = signal.periodogram(window, RATE, "hann")
    shares = power[1:] / power[1:].sum()
    centroid = shares @ frequencies[1:]
    statistics = [
        *[window.mean(), window.std(), sizes.max(), np.ptp(window)],
        *[stats.kurtosis(centred, fisher=False), stats.skew(centred)],
        *[sizes.max() / window.std(), window.std() / sizes.mean(), sizes.max() / sizes.mean()],
        sizes.max() / np.sqrt(sizes).mean() ** 2,
        *[centroid, np.sqrt(shares @ (frequencies[1:] - centroid) ** 2), np.sqrt(shares @ frequencies[1:] ** 2)],
        *[frequencies[1 + shares.argmax()], stats.entropy(shares, base=len(shares))],
    ]
    found = features(window)
    assert_allclose(found[:15], statistics, rtol=2e-4)

    def bands(kind, lines):
        """Summed between the frequencies that the names give."""
        names = WindowFeatures().fit([window]).get_feature_names_out()
        spans = [[int(line) for line in name.split("_")[1:]] for name in names if name.startswith(kind)]
        assert all(left[1] + 1 == right[0] for left, right in itertools.pairwise(spans))
        return np.array([lines[first : last + 1].sum() for first, last in spans])

    sums = bands("band", power / power[1:].sum())
    assert sums.sum() == pytest.approx(1)
    assert_allclose(found.filter(like="band"), 10 * np.log10(sums), atol=1e-2)
    envelope = abs(signal.hilbert(centred))
    sums = bands("envelope", signal.periodogram(envelope / envelope.mean(), length, "hann")[1])
    assert_allclose(found.filter(like="envelope"), 10 * np.log10(sums), atol=1e-2)
    packets = pywt.WaveletPacket(centred, "db4", "periodization", 3).get_level(3, "freq")
    energies = np.array([packet.data @ packet.data for packet in packets])
    assert_allclose(found.filter(like="packet"), energies / energies.sum(), rtol=1e-3)


def test_bands_are_named_by_the_frequencies_that_they_hold():
    times = np.arange(2048) / RATE
    found = features((1 + 0.5 * np.cos(2 * np.pi * 23 * times)) * np.sin(2 * np.pi * 280 * times))
    for kind, frequency in ("band", 280), ("envelope", 23):
        low, high = found.filter(like=kind).idxmax().removesuffix("Hz").split("_")[1:]
        assert float(low) < frequency < float(high)
    assert found.filter(like="packet").idxmax() == "packet_5"  # 250 to 312 Hz
    assert found.filter(like="envelope").max() == pytest.approx(10 * np.log10(0.5**2 / 2), abs=0.1)


def test_a_flat_window_has_finite_features():
    found = features(np.full(256, 0.1))
    assert np.isfinite(found).all()
    assert found["rms"] == found["kurtosis"] == 0


def test_sets_channels_and_threads_change_no_value(rng):
    windows = rng.standard_normal((300, 2, 4096))
    every = WindowFeatures(n_jobs=2).fit_transform(windows)
    some = WindowFeatures(feature_sets="wavelet,time", n_jobs=1).fit_transform(windows[:, 1])
    assert some.shape == (300, 18)
    assert some.add_prefix("channel2_").equals(every[[f"channel2_{name}" for name in some]])


def test_the_transformer_works_in_a_pipeline(signals):
    X = np.vstack([own[:11_264].reshape(-1, 512) for own in signals.values()])
    y = np.repeat(list(signals), 22)
    pipeline = make_pipeline(WindowFeatures(12_000), SwarmClassifier(effort="fast", random_state=0))
    assert cross_val_score(clone(pipeline), X, y, cv=2).mean() > 0.9
    with pytest.raises(ValueError, match=r"shape \(any number, 512\)"):
        pipeline.fit(X, y).predict(X[:, :500])


def test_memory_does_not_grow_with_the_recording(rng):
    peaks = []
    for samples in 2_000_000, 10_000_000:
        np.save("long.npy", rng.standard_normal(samples, np.float32))
        tracemalloc.start()
        table = fastswarm.features("long.npy", window=16_384)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert len(table) == 1219
    assert peaks[1] - peaks[0] < 8_000_000  # a quarter of what the recording grew by

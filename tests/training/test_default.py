"""What the default must get right on kinds of table that plain networks get wrong."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastswarm
from fastswarm import SwarmClassifier, SwarmRegressor
from tests.reference.exports import CModel, OnnxModel


def logarithmic(model):
    return model.model_.committee.logarithmic


@pytest.fixture
def magnitudes(rng):
    """A target over six orders of magnitude."""
    X = pd.DataFrame(rng.random((1400, 3)), columns=list("abc"))
    return X, 10 ** (4 * X["a"] + 2 * np.sin(2 * X["b"]) - 3).to_numpy()


@pytest.mark.parametrize("effort", ["fast", "normal"])
def test_two_real_features_are_found_among_a_thousand(effort, rng):
    X = rng.standard_normal((600, 1000))
    y = X[:, 17] + 2 * np.tanh(X[:, 600])
    assert SwarmRegressor(effort=effort, random_state=0).fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.95


def test_classes_are_found_among_idle_features(rng):
    X = rng.standard_normal((600, 500))
    y = X[:, 3] > X[:, 400]
    assert SwarmClassifier(random_state=0).fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.93


def test_a_target_over_many_magnitudes_is_predicted_to_a_percent(magnitudes):
    X, y = magnitudes
    model = SwarmRegressor(random_state=0).fit(X[:400], y[:400])
    assert np.median(np.abs(model.predict(X[400:]) / y[400:] - 1)) < 0.01
    assert model.predict_interval(X).min() >= 0


def test_with_relative_noise_it_gives_the_mean_and_covers_small_and_large_values_alike(magnitudes, rng):
    X, mean = magnitudes
    y = mean * rng.lognormal(-0.18, 0.6, len(mean))
    model = SwarmRegressor(effort="fast", random_state=0).fit(X[:900], y[:900])
    assert np.median(model.predict(X[900:]) / mean[900:]) == pytest.approx(1, abs=0.08)
    lower, upper = model.predict_interval(X[900:]).T
    covered = (lower <= y[900:]) & (y[900:] <= upper)
    for third in np.array_split(np.argsort(mean[900:]), 3):
        assert 0.8 < covered[third].mean() < 0.98


def test_a_sum_that_comes_near_zero_keeps_its_own_scale(rng):
    X = rng.random((500, 2))
    y = np.abs(100 * X[:, 0] + rng.standard_normal(500)) + 0.01
    assert y.max() > 60 * np.quantile(y, 0.01)
    assert logarithmic(SwarmRegressor(effort="fast", random_state=0).fit(X, y)) == ()


def test_each_target_is_judged_alone_and_files_and_exports_agree(magnitudes, tmp_path):
    X, y = (part[:300] for part in magnitudes)
    y = np.where(y < np.sort(y)[3], 0, y)
    model = SwarmRegressor(effort="fast", random_state=0).fit(X, np.c_[X["c"] - 0.5, y])
    assert logarithmic(model) == (1,)
    model.save(tmp_path / "model.npz")
    assert_array_equal(fastswarm.load(tmp_path / "model.npz").predict_interval(X), model.predict_interval(X))
    for export in CModel(model), OnnxModel(model):
        assert_allclose(export.predict(X), model.predict(X), 1e-3, 1e-5)
        assert_allclose(export.predict_interval(X), model.predict_interval(X), 1e-3, 1e-3)


def test_the_logarithm_can_be_forced_or_forbidden(magnitudes):
    X, y = (part[:200] for part in magnitudes)
    assert logarithmic(SwarmRegressor(effort="fast", log_target=False).fit(X, y)) == ()
    assert logarithmic(SwarmRegressor.from_recipe("bp").fit(X, y)) == ()
    assert logarithmic(SwarmRegressor.from_recipe("bp", log_target=True).fit(X, 5 + X["a"])) == (0,)
    with pytest.raises(ValueError, match="log_target needs targets above zero"):
        SwarmRegressor(log_target=True).fit(X, y - 1)
    with pytest.raises(ValueError, match="log_target needs a numeric target"):
        SwarmClassifier(log_target=True).fit(X, y > 1)

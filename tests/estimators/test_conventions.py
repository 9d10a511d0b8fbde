import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from fastswarm import SwarmClassifier, SwarmELMClassifier, SwarmELMRegressor, SwarmRegressor

ESTIMATORS = [
    SwarmRegressor(effort="fast"),
    SwarmClassifier(effort="fast"),
    SwarmRegressor.from_recipe("tent-ssa-bp", population=5, generations=2),
    SwarmClassifier.from_recipe("pso-bp", population=5, generations=2),
    SwarmELMRegressor(population=5, generations=2),
    SwarmELMClassifier(population=5, generations=2),
]
EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": (
        "a repeated row can fall on both sides of the validation split, and a weighted row cannot"
    ),
}


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=lambda estimator: EXPECTED_FAILURES)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_pipeline_grid_search_and_pickle(curve):
    pipeline = make_pipeline(StandardScaler(), SwarmRegressor.from_recipe("ssa-bp", generations=2, random_state=0))
    search = GridSearchCV(pipeline, {"swarmregressor__hidden_layer_sizes": [1, (12,)]}, cv=2).fit(*curve)
    assert search.best_params_ == {"swarmregressor__hidden_layer_sizes": (12,)}
    expected, stored = search.predict(curve[0]), pickle.dumps(search)
    del search, pipeline
    assert_array_equal(pickle.loads(stored).predict(curve[0]), expected)


@pytest.mark.parametrize(
    "labels", [[True, False], [-3, 40], ["b", "甲"], np.array(["x", "y"], object), [1.0, 2.0], np.array([7, 9], "u1")]
)
def test_any_labels_come_back_as_they_went_in(labels, rng):
    X = rng.standard_normal((80, 2))
    y = np.asarray(labels)[(X[:, 0] > 0).astype(int)]
    predicted = SwarmClassifier(effort="fast", random_state=0).fit(X, y).predict(X)
    assert predicted.dtype == y.dtype
    assert np.mean(predicted == y) > 0.9

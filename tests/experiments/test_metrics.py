import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from fastswarm.experiments.metrics import classification_scores, regression_scores


def test_regression_metrics():
    metrics = regression_scores(np.array([1.0, 2, 4, 5]), np.array([2.0, 2, 2, 7]), ["y"]).as_json()
    expected = {
        "mae": 1.25,
        "mse": 2.25,
        "rmse": 1.5,
        "r2": 0.1,
        "mape": 47.5,
        "mbe": 0.25,
        "rpd": (10 / 3) ** 0.5 / 1.5,
    }
    assert metrics == pytest.approx(expected)


@pytest.mark.parametrize("gap", [np.nan, np.inf])
def test_regression_metrics_refuse_numbers_that_are_not_finite(gap):
    whole, holed = np.array([1.0, 2]), np.array([1.0, gap])
    with pytest.raises(ValueError, match="predictions"):
        regression_scores(whole, holed)
    with pytest.raises(ValueError, match="true values"):
        regression_scores(holed, whole)


def test_undefined_metrics_say_why():
    metrics = regression_scores(np.zeros(3), np.ones(3), ["y"]).as_json()
    assert (metrics["mape"], metrics["r2"]) == (None, None)
    assert metrics["undefined"]["mape"] == "a true value is zero"
    metrics = classification_scores(np.array(["a", "new"]), np.array(["a", "a"]), np.array(["a", "b"])).as_json()
    assert metrics["confusion_matrix"] == [[1, 0, 0], [0, 0, 0], [1, 0, 0]]
    assert metrics["per_class"]["new"] == {"precision": None, "recall": 0, "f1": 0, "support": 1}


def test_classification_metrics(rng):
    true, predicted = rng.integers(4, size=(2, 200))
    metrics = classification_scores(true, predicted, np.arange(4)).as_json()
    assert metrics["balanced_accuracy"] == pytest.approx(reference.balanced_accuracy_score(true, predicted))
    assert metrics["confusion_matrix"] == reference.confusion_matrix(true, predicted).tolist()
    expected = np.array(reference.precision_recall_fscore_support(true, predicted, average=None))
    assert pd.DataFrame(metrics["per_class"]).to_numpy() == pytest.approx(expected)

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as reference

from fastswarm.experiments.metrics import classification_scores, regression_scores
from fastswarm.experiments.studies import statistics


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
    expected = np.array(reference.precision_recall_fscore_support(true, predicted))
    assert pd.DataFrame(metrics["per_class"]).to_numpy() == pytest.approx(expected)


def test_holm():
    assert statistics.holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@pytest.mark.parametrize("seed", range(5))
def test_signed_rank_p_values_match_scipy_also_with_ties(seed):
    gaps = np.random.default_rng(seed).integers(-2, 5, size=9).astype(float)
    expected = stats.wilcoxon(gaps[gaps != 0], method=stats.PermutationMethod()).pvalue
    assert statistics._signed_rank_p(gaps) == pytest.approx(expected)


def test_verdicts_say_what_is_and_is_not_significant(rng):
    base = rng.random(10)
    scores = {"a": base, "b": base + 1, "c": base + np.tile([0.2, -0.19], 5)}
    runs = pd.DataFrame(scores).rename_axis("seed").reset_index().melt("seed", var_name="method", value_name="rmse")
    best, beaten, tied = statistics.verdicts(runs, statistics.paired_tests(runs))
    assert best.startswith("a has the best")
    assert "significantly better than b (" in beaten
    assert "from c is not significant" in tied
    ranks, verdict = statistics.friedman(pd.concat([runs.assign(table=n) for n in range(6)]))
    assert ranks.to_dict() == {"a": 1, "b": 3, "c": 2}
    assert f"is significant (Friedman p = {np.exp(-6):.3g})" in verdict

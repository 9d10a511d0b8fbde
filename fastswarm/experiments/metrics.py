"""Scores in the target's own units."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fastswarm.model.predicted import Predicted
from fastswarm.report.scores import ClassScores, Metrics, Scores
from fastswarm.tables.cells import label_text

_LEAST_PROBABILITY = 1e-15


def score(true: pd.DataFrame, predicted: Predicted) -> Scores:
    if predicted.classes is None:
        return regression_scores(true.to_numpy(float), predicted.outputs, list(true.columns), predicted.bounds)
    labels = true.iloc[:, 0].to_numpy()
    scores = classification_scores(labels, predicted.labels, predicted.classes)
    if np.isnan(predicted.outputs).any():  # a user's classifier need not give probabilities
        return scores
    of_probabilities = _probability_metrics(pd.Index(predicted.classes).get_indexer(labels), predicted.outputs)
    return replace(scores, metrics=scores.metrics | of_probabilities)


def _probability_metrics(true: np.ndarray, probabilities: np.ndarray) -> Metrics:
    """`true` is -1 for a class that the model lacks. The AUC is the mean of each class's against the rest."""
    from sklearn.metrics import roc_auc_score  # noqa: PLC0415 (slow to import)

    given = np.where(true < 0, 0, probabilities[np.arange(len(true)), true])
    present = np.unique(true)
    judged = present[(present >= 0) & (len(present) > 1)]
    if len(judged) == len(present) == probabilities.shape[1] == 2:
        judged = present[1:]  # the other's is the same
    areas = [roc_auc_score(true == label, probabilities[:, label]) for label in judged]
    return {
        "auc": float(np.mean(areas)) if areas else None,
        "log_loss": float(-np.log(given.clip(_LEAST_PROBABILITY, 1)).mean()) + 0.0,
    }


def regression_scores(
    true: np.ndarray, predicted: np.ndarray, names: Sequence[str] = (), bounds: np.ndarray | None = None
) -> Scores:
    """`names` are those of the targets, if there are several."""
    true = true.reshape(len(true), -1)
    by_metric = _by_target(true, predicted.reshape(true.shape))
    if bounds is not None:
        by_metric["coverage"] = ((bounds[..., 0] <= true) & (true <= bounds[..., 1])).mean(axis=0)
    means = {name: _defined(values.mean()) for name, values in by_metric.items()}
    if true.shape[1] == 1:
        return Scores(means)
    per_target = {
        target: {name: _defined(values[index]) for name, values in by_metric.items()}
        for index, target in enumerate(names)
    }
    return Scores(means, per_target)


def _by_target(true: np.ndarray, predicted: np.ndarray) -> dict[str, np.ndarray]:
    """Each metric of each target; NaN where it is undefined."""
    if not np.isfinite(predicted).all():
        raise ValueError("some predictions are not finite numbers")
    if not np.isfinite(true).all():
        raise ValueError("some true values are not finite numbers")
    errors = predicted - true
    mse = np.square(errors).mean(axis=0)
    rmse = np.sqrt(mse)
    variance = np.where(np.ptp(true, axis=0) > 0, true.var(axis=0), np.nan)
    deviation = true.std(axis=0, ddof=1) if len(true) > 1 else np.nan
    shares = np.divide(errors, true, out=np.full(true.shape, np.nan), where=true != 0)
    return {
        "mae": np.abs(errors).mean(axis=0),
        "mse": mse,
        "rmse": rmse,
        "r2": 1 - mse / variance,
        "mape": 100 * np.abs(shares).mean(axis=0),
        "mbe": errors.mean(axis=0),
        "rpd": deviation / np.where(rmse > 0, rmse, np.nan),
    }


def classification_scores(true: np.ndarray, predicted: np.ndarray, classes: np.ndarray) -> Scores:
    """Means are over the classes that have rows."""
    from sklearn import metrics  # noqa: PLC0415 (slow to import)

    labels = pd.Index(classes).union(pd.unique(true), sort=False)
    codes = np.arange(len(labels))
    true = labels.get_indexer(true)
    predicted = labels.get_indexer(predicted)
    precision, recall, f1, support = metrics.precision_recall_fscore_support(
        true, predicted, labels=codes, average=None, zero_division=np.nan
    )
    overall: Metrics = {
        "accuracy": float(metrics.accuracy_score(true, predicted)),
        "balanced_accuracy": float(recall[support > 0].mean()),
        "macro_f1": float(f1[support > 0].mean()),
    }
    per_class = {
        label_text(label): ClassScores(_defined(precision[k]), _defined(recall[k]), _defined(f1[k]), int(support[k]))
        for k, label in enumerate(labels)
    }
    confusion = metrics.confusion_matrix(true, predicted, labels=codes).tolist()
    return Scores(overall, per_class=per_class, confusion_matrix=confusion)


def _defined(value: float) -> float | None:
    return None if np.isnan(value) else float(value)

"""Scores in the target's own units. An undefined one is None, with the reason under "undefined"."""

from typing import Any

import numpy as np
import pandas as pd

from fastswarm.tables.cells import label_text

_WHY_UNDEFINED = {
    "r2": "the true values are all equal",
    "mape": "a true value is zero",
    "rpd": "there is no error, or only one row",
}


def regression_metrics(true: np.ndarray, predicted: np.ndarray, names: list[str]) -> dict[str, Any]:
    """With several targets, each metric is their mean, and "per_target" has them one by one."""
    true, predicted = true.reshape(len(true), -1), predicted.reshape(len(true), -1)
    each = [_one_target(*pair) for pair in zip(true.T, predicted.T, strict=True)]
    metrics: dict[str, Any] = {
        key: None
        if any(one[key] is None for one in each)
        else float(np.array([one[key] for one in each], float).mean())
        for key in each[0]
    }
    if undefined := {key: _WHY_UNDEFINED[key] for key, value in metrics.items() if value is None}:
        metrics["undefined"] = undefined
    return metrics | ({"per_target": dict(zip(names, each, strict=True))} if len(each) > 1 else {})


def _one_target(true: np.ndarray, predicted: np.ndarray) -> dict[str, float | None]:
    errors = predicted - true
    mse = float(np.mean(errors**2))
    return {
        "mae": float(np.abs(errors).mean()),
        "mse": mse,
        "rmse": mse**0.5,
        "r2": float(1 - mse / true.var()) if np.ptp(true) else None,
        "mape": float(100 * np.abs(errors / true).mean()) if true.all() else None,
        "mbe": float(errors.mean()),
        "rpd": float(true.std(ddof=1) / mse**0.5) if mse and len(true) > 1 else None,
    }


def classification_metrics(true: np.ndarray, predicted: np.ndarray, classes: np.ndarray) -> dict[str, Any]:
    """The confusion matrix has a row for each true class. Means are over the classes that have rows."""
    labels = pd.Index(classes).union(pd.unique(true), sort=False)
    cells = labels.get_indexer(true) * len(labels) + labels.get_indexer(predicted)
    confusion = np.bincount(cells, minlength=len(labels) ** 2).reshape(len(labels), -1)
    hits = confusion.diagonal()
    support = confusion.sum(axis=1)
    named = confusion.sum(axis=0)
    with np.errstate(invalid="ignore"):
        scores = {"precision": hits / named, "recall": hits / support, "f1": 2 * hits / (named + support)}
    per_class = {
        label_text(label): {key: None if np.isnan(s[index]) else float(s[index]) for key, s in scores.items()}
        | {"support": int(support[index])}
        for index, label in enumerate(labels)
    }
    metrics = {
        "accuracy": float(hits.sum() / len(true)),
        "balanced_accuracy": float(scores["recall"][support > 0].mean()),
        "macro_f1": float(scores["f1"][support > 0].mean()),
        "per_class": per_class,
        "confusion_matrix": confusion.tolist(),
    }
    reasons = {"precision": (named, "a class was never predicted"), "recall": (support, "a class has no rows")}
    undefined = {key: reason for key, (counts, reason) in reasons.items() if not counts.all()}
    return metrics | ({"undefined": undefined} if undefined else {})


def score(true: pd.DataFrame, predicted: np.ndarray, classes: np.ndarray | None) -> dict[str, Any]:
    if classes is None:
        return regression_metrics(true.to_numpy(float), predicted, list(true.columns))
    return classification_metrics(true.iloc[:, 0].to_numpy(), predicted, classes)


def scalars(metrics: dict[str, Any]) -> dict[str, float | None]:
    return {key: value for key, value in metrics.items() if not isinstance(value, dict | list)}

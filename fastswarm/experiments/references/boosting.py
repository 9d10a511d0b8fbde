"""scikit-learn's histogram gradient boosting."""

from collections.abc import Sequence
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from fastswarm.experiments.references import Task


def build(task: Task) -> BaseEstimator:
    kind = HistGradientBoostingClassifier if task.classifies else HistGradientBoostingRegressor
    return kind(random_state=task.seed)


def ladders(task: Task) -> dict[str, Sequence[Any]]:
    return {"max_iter": [30, 100, 300], "max_leaf_nodes": [3, 8, 31, 127], "min_samples_leaf": [2, 6, 20, 60]}

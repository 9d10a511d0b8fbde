"""A random forest."""

from collections.abc import Sequence
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from fastswarm.experiments.references import Task

WHILE_TUNING = {"n_estimators": 60}


def build(task: Task) -> BaseEstimator:
    kind = RandomForestClassifier if task.classifies else RandomForestRegressor
    return kind(n_estimators=300, max_features=0.3 if task.classifies else 0.6, random_state=task.seed)


def ladders(task: Task) -> dict[str, Sequence[Any]]:
    return {"max_features": [0.03, 0.1, 0.3, 0.6, 1.0], "min_samples_leaf": [1, 3, 10, 30]}

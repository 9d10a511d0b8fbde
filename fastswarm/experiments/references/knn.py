"""The nearest neighbours, weighted by the inverse of their distance."""

from collections.abc import Sequence
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from fastswarm.experiments.references import Task


def build(task: Task) -> BaseEstimator:
    kind = KNeighborsClassifier if task.classifies else KNeighborsRegressor
    return kind(n_neighbors=5 if task.rows >= 10 else 1, weights="distance")


def ladders(task: Task) -> dict[str, Sequence[Any]]:
    return {"n_neighbors": [count for count in (1, 3, 5, 9, 15, 25, 50, 100) if count <= task.rows / 2], "p": [1, 2]}

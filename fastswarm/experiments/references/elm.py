"""An extreme learning machine: one random hidden layer, and a ridge solve."""

from collections.abc import Sequence
from typing import Any

from sklearn.base import BaseEstimator

from fastswarm.estimators.elm import SwarmELMClassifier, SwarmELMRegressor
from fastswarm.experiments.references import Task


def build(task: Task) -> BaseEstimator:
    kind = SwarmELMClassifier if task.classifies else SwarmELMRegressor
    settings: dict[str, Any] = {"hidden_layer_sizes": 100, "weight_bounds": 1.0, "alpha": 0.01}
    return kind(search="none", random_state=task.seed, n_jobs=1, **settings)


def ladders(task: Task) -> dict[str, Sequence[Any]]:
    return {
        "hidden_layer_sizes": [10, 30, 100, 300],
        "weight_bounds": [0.1, 0.3, 1.0, 3.0],
        "alpha": [10.0**power for power in range(-6, 3)],
    }

"""A support vector machine with a Gaussian kernel."""

from collections.abc import Sequence
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.svm import SVC, SVR

from fastswarm.experiments.references import Task
from fastswarm.limits import require_at_most

_MOST_ROWS = 100_000  # its time grows faster than their square


def build(task: Task) -> BaseEstimator:
    require_at_most(task.rows, _MOST_ROWS, "training rows for an SVM", "compare on a sample of the table")
    return (SVC if task.classifies else SVR)(C=4.0, gamma=1 / task.inputs)


def ladders(task: Task) -> dict[str, Sequence[Any]]:
    both = {"C": [4.0**power for power in range(-2, 6)], "gamma": [3.0**power / task.inputs for power in range(-5, 5)]}
    return {**both} if task.classifies else {**both, "epsilon": [0.003, 0.02, 0.1, 0.3]}

"""Ridge regression, or logistic regression for classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin

from fastswarm.experiments.references import Task
from fastswarm.ridge import solve_ridge


@dataclass(eq=False, repr=False)
class Ridge(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Every run has this baseline, and importing scikit-learn's would add a sixth to a recipe's command."""

    alpha: float = 1.0

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.coef_, self.intercept_ = solve_ridge(X, y, self.alpha)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_ + self.intercept_


def build(task: Task) -> BaseEstimator:
    if not task.classifies:
        return Ridge()
    from sklearn.linear_model import LogisticRegression  # noqa: PLC0415 (slow to import)

    return LogisticRegression(max_iter=300)


def ladders(task: Task) -> dict[str, Sequence[Any]]:
    return {"alpha": [10.0**power for power in range(-4, 5)]}

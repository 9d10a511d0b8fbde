"""Ridge regression, or logistic regression for classes."""

from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, Ridge


def build(classifies: bool, several_targets: bool, seed: int) -> BaseEstimator:
    return LogisticRegression(max_iter=300) if classifies else Ridge()

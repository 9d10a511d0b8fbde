"""Ridge regression in closed form, for the baselines."""

import numpy as np


def solve_ridge(X: np.ndarray, y: np.ndarray, alpha: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
    """The weights, and the intercept, which is not penalised."""
    centre = X.mean(axis=0)
    mean = y.mean(axis=0)
    X = X - centre
    y = y - mean
    rows, inputs = X.shape
    penalty = alpha * np.eye(min(rows, inputs))
    if inputs <= rows:
        weights = np.linalg.solve(X.T @ X + penalty, X.T @ y)
    else:
        weights = X.T @ np.linalg.solve(X @ X.T + penalty, y)
    return weights, mean - centre @ weights

"""Ridge regressions of what the smoothers miss, each fitted with and without every fold."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fastswarm.sampling import thinned

_PENALTIES = 1e-7, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3, 1, 3, 10  # for each row, on inputs of unit variance
_SCORED_ROWS = 3000
_SCORED_STEPS = 48


@dataclass(frozen=True, eq=False)
class Residuals:
    """Weighted rows of one target or several."""

    inputs: np.ndarray
    answers: np.ndarray  # [row][step]; 0 where missing
    is_observed: np.ndarray
    folds: np.ndarray
    is_clear: np.ndarray  # [fold][row]: whether the row may train a fit for that fold

    def sample(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows and the steps on which to score fits."""
        rows, steps = self.answers.shape
        return thinned(rows, _SCORED_ROWS), thinned(steps, _SCORED_STEPS)

    def scored(self, values: np.ndarray) -> np.ndarray:
        return values[np.ix_(*self.sample())]

    def held_out(self, by_fold: np.ndarray) -> np.ndarray:
        """The scored answers by weights [fold][input][scored step]."""
        rows, _ = self.sample()
        fits = np.zeros((len(rows), by_fold.shape[2]))
        for fold, weights in enumerate(by_fold):
            is_own = self.folds[rows] == fold
            fits[is_own] = self.inputs[rows[is_own], : len(weights)] @ weights
        return fits * self.scored(self.is_observed)


class _Solver(NamedTuple):
    sizes: np.ndarray
    axes: np.ndarray
    moments: np.ndarray

    def weights(self, penalty: float, steps: np.ndarray | slice) -> np.ndarray:
        return self.axes @ (self.moments[:, steps] / (self.sizes + penalty)[:, None])


def fit_ridge(parts: list[Residuals], inputs: int) -> np.ndarray:
    """Weights [each fold, and then all rows][input][step] on the first `inputs`, by the best held-out penalty."""
    folds = len(parts[0].is_clear)
    solvers = [_solver(parts, inputs, fold) for fold in (*range(folds), None)]
    _, steps = parts[0].sample()

    def loss(penalty: float) -> float:
        by_fold = np.array([solver.weights(penalty, steps) for solver in solvers[:folds]])
        return sum(np.sum((part.held_out(by_fold) - part.scored(part.answers)) ** 2) for part in parts)

    penalty = min(_PENALTIES[::-1], key=loss)
    return np.array([solver.weights(penalty, slice(None)) for solver in solvers])


def _solver(parts: list[Residuals], inputs: int, fold: int | None) -> _Solver:
    gram = np.zeros((inputs, inputs))
    moments = np.zeros((inputs, parts[0].answers.shape[1]))
    count = 0
    observed = 0.0
    for part in parts:
        rows = slice(None) if fold is None else part.is_clear[fold]
        own = part.inputs[rows, :inputs]
        gram += own.T @ own
        moments += own.T @ part.answers[rows]
        count += len(own)
        observed += part.is_observed[rows].sum() / moments.shape[1]
    sizes, axes = np.linalg.eigh(gram / max(count, 1))
    return _Solver(np.maximum(sizes, 0), axes, axes.T @ moments / max(observed, 1))

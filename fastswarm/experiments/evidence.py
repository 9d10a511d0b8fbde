"""What a run's report shows beyond its metrics: baselines, importance, and samples small enough to draw."""

from typing import Any

import numpy as np
import pandas as pd

from fastswarm.experiments.fitting import fit_rows, score_rows
from fastswarm.experiments.reference import Reference
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.columns import Columns
from fastswarm.report.scores import Metrics
from fastswarm.tables.dataset import Dataset

MOST_POINTS = 1500
_BASELINE_CELLS = 500_000
_IMPORTANCE_ROWS = 1000
_IMPORTANCE_REPEATS = 3
_IMPORTANCE_FLOPS = 5e10


def thinned(count: int, most: int = MOST_POINTS) -> np.ndarray:
    """Evenly spread row numbers, in order."""
    return np.unique(np.linspace(0, count - 1, min(count, most)).round().astype(int))


def baselines(dataset: Dataset, train: np.ndarray, test: np.ndarray) -> dict[str, Metrics]:
    """Test metrics of always answering the mean or the largest class, and of a linear model."""
    classifies = dataset.task == "classification"
    known = dataset.targets.iloc[train]
    usual = known.iloc[:, 0].mode().to_numpy()[:1] if classifies else known.mean().to_numpy()[None]
    most = max(1000, _BASELINE_CELLS // dataset.features.shape[1])
    sample = train[np.sort(dataset.splitter(0, train).rows[:most])]
    linear = fit_rows(Reference("linear", classifies), dataset, sample)
    predicted = [linear.predict(dataset.features.iloc[rows]) for rows in np.array_split(test, 1 + len(test) // most)]
    return {
        "constant": score_rows(dataset, test, usual.repeat(len(test), axis=0), linear.classes).metrics,
        "linear": score_rows(dataset, test, np.concatenate(predicted), linear.classes).metrics,
    }


def permutation_importance(model: Any, X: Any, y: Any, seed: int = 0) -> pd.Series:
    """For each feature, how much shuffling it raises the RMSE or the error rate. Empty if that would take too long.

    `model` is a fitted estimator. Importing scikit-learn's version would take longer than this takes to run.
    """
    fitted = model.model_
    columns = model.encode(X).columns
    affordable = int(_IMPORTANCE_FLOPS / (_IMPORTANCE_REPEATS * len(columns) * fitted.committee.flops_per_row))
    if affordable < min(50, columns.n_rows):
        return pd.Series(dtype=float)
    rows = np.tile(thinned(columns.n_rows, min(affordable, _IMPORTANCE_ROWS)), _IMPORTANCE_REPEATS)
    values = columns.take(rows)
    true = np.asarray(y)[rows]
    team = Team(model.n_jobs)

    def error() -> float:
        predicted = fitted.predictions(fitted.committee.predict(Columns(values), team)).reshape(true.shape)
        if fitted.target.classes is not None:
            return float(np.mean(predicted != true))
        return float(np.sqrt(np.mean((predicted - true) ** 2, axis=0)).mean())

    rng = np.random.default_rng(seed)
    plain = error()
    rises = {}
    for column, feature in zip(values.T, fitted.schema.used, strict=True):
        original = column.copy()
        rng.shuffle(column)
        rises[feature.name] = error() - plain
        column[:] = original
    return pd.Series(rises).sort_values(ascending=False, kind="stable")

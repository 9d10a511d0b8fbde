"""What a run's report shows beyond its metrics: baselines, importance, and samples small enough to draw."""

from typing import Any

import numpy as np
import pandas as pd

from fastswarm.experiments.metrics import scalars, score
from fastswarm.experiments.models import Reference, fit_rows
from fastswarm.kernels.machine.parallel import Team
from fastswarm.networks.columns import Columns
from fastswarm.tables.dataset import Dataset

MOST_POINTS = 1500
_BASELINE_CELLS = 500_000
_IMPORTANCE_ROWS = 1000
_IMPORTANCE_REPEATS = 3
_IMPORTANCE_FLOPS = 5e10


def thinned(count: int, most: int = MOST_POINTS) -> np.ndarray:
    """Evenly spread row numbers, in order."""
    return np.unique(np.linspace(0, count - 1, min(count, most)).round().astype(int))


def baselines(dataset: Dataset, train: np.ndarray, test: np.ndarray) -> dict[str, Any]:
    """Test metrics of a linear model, and of always answering the mean or the largest class."""
    classifies = dataset.task == "classification"
    true = dataset.targets.iloc[test]
    known = dataset.targets.iloc[train]
    usual = known.iloc[:, 0].mode().to_numpy()[:1] if classifies else known.mean().to_numpy()[None]
    results = {"constant": scalars(score(true, usual.repeat(len(test), axis=0), usual if classifies else None))}
    most = max(1000, _BASELINE_CELLS // dataset.features.shape[1])
    sample = train[np.sort(dataset.splitter(0, train).rows[:most])]
    model = fit_rows(Reference("linear", classifies), dataset, sample)
    predicted = [model.predict(dataset.features.iloc[rows]) for rows in np.array_split(test, 1 + len(test) // most)]
    return results | {"linear": scalars(score(true, np.concatenate(predicted), getattr(model, "classes_", None)))}


def permutation_importance(model: Any, X: Any, y: Any, seed: int = 0) -> pd.Series:
    """For each feature, how much shuffling it raises the RMSE or the error rate. Empty if that would take too long."""
    trained = model.trained
    rng = np.random.default_rng(seed)
    team = Team(model.n_jobs)
    columns = model._columns(X)
    committee = trained.committee
    affordable = int(_IMPORTANCE_FLOPS / (_IMPORTANCE_REPEATS * len(columns) * committee.group.flops_per_row / 3))
    if affordable < min(50, columns.n_rows):
        return pd.Series(dtype=float)
    rows = thinned(columns.n_rows, min(affordable, _IMPORTANCE_ROWS))
    values = np.tile(columns.take(rows), (_IMPORTANCE_REPEATS, 1))
    true = np.concatenate([np.asarray(y)[rows]] * _IMPORTANCE_REPEATS)

    def error() -> float:
        outputs = committee.predict(Columns(values), team)
        if committee.classifies:
            return float(np.mean(trained.classes[outputs.argmax(axis=1)] != true))
        return float(np.sqrt(np.mean((outputs - true.reshape(outputs.shape)) ** 2, axis=0)).mean())

    plain = error()
    rises = {}
    for column, feature in zip(values.T, trained.encoder.used, strict=True):
        original = column.copy()
        rng.shuffle(column)
        rises[feature.name] = error() - plain
        column[:] = original
    return pd.Series(rises).sort_values(ascending=False, kind="stable")


def training_evidence(model: Any) -> dict[str, Any]:
    trained = model.trained
    epochs = thinned(len(trained.loss_curve))
    history = trained.history.iloc[thinned(len(trained.history))]
    return {
        "seed": trained.seed,
        "settings": trained.settings,
        "facts": trained.facts,
        "history": history.to_dict("list"),
        "loss": {"epoch": epochs + 1, "loss": trained.loss_curve[epochs]},
    }

"""What a run's report shows beyond its metrics: baselines, importance, and samples small enough to draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.experiments.fitting import fit_rows, score_rows
from fastswarm.experiments.reference import Reference
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.columns import Columns
from fastswarm.model.predicted import Predicted
from fastswarm.report.scores import Metrics
from fastswarm.sampling import thinned
from fastswarm.tables.dataset import Dataset
from fastswarm.tables.splits import Split

_BASELINE_CELLS = 500_000
_IMPORTANCE_ROWS = 1000
_IMPORTANCE_REPEATS = 3
_IMPORTANCE_FLOPS = 5e10


@dataclass(frozen=True)
class Baselines:
    on_test: dict[str, Metrics]  # of always answering the mean or the largest class, and of a linear model
    linear_on_training: Metrics


def baselines(dataset: Dataset, splits: Sequence[Split]) -> Baselines:
    """Pooled over the splits' test rows."""
    most = max(1000, _BASELINE_CELLS // dataset.features.shape[1])
    constant = []
    linear = []
    for train, test in splits:
        constant.append(_constant(dataset, train)[np.zeros_like(test)])
        sample = train[np.sort(dataset.splitter(0, train).rows[:most])]
        model = fit_rows(Reference("linear", dataset.task == "classification"), dataset, sample)
        linear += [model.predict(dataset.features.iloc[rows]) for rows in np.array_split(test, 1 + len(test) // most)]
    tested = np.concatenate([test for _, test in splits])
    parts = {"constant": constant, "linear": linear}
    return Baselines(
        {name: score_rows(dataset, tested, Predicted.joined(own)).metrics for name, own in parts.items()},
        score_rows(dataset, sample, model.predict(dataset.features.iloc[sample])).metrics,
    )


def _constant(dataset: Dataset, train: np.ndarray) -> Predicted:
    known = dataset.targets.iloc[train]
    if dataset.task != "classification":
        return Predicted(known.mean().to_numpy()[None])
    shares = known.iloc[:, 0].value_counts(normalize=True).sort_index()
    return Predicted(shares.to_numpy()[None], shares.index.to_numpy())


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
        predicted = fitted.predictions(fitted.guarded_outputs(Columns(values), team)).reshape(true.shape)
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

"""Build and fit the model of a run: one of ours, or a reference to compare with."""

import warnings
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from fastswarm.estimators.loading import estimator_class
from fastswarm.kernels.machine.parallel import Team
from fastswarm.networks.rows import Rows, Table
from fastswarm.tables.dataset import Dataset
from fastswarm.tables.encoding import Encoder
from fastswarm.training.scaling import column_ranges, fit_inputs

REFERENCES = "linear", "boosting"


def make_estimator(model: str, task: str, recipe: str, parameters: dict[str, Any]) -> Any:
    kind = estimator_class(model, task)
    if foreign := parameters.keys() - kind().get_params().keys():
        raise ValueError(f"{min(foreign)!r} is not a setting of a {task} model")
    estimator = kind.from_recipe(recipe, **kind.read(parameters))
    return estimator.set_params(**estimator.read(estimator.get_params()))


def fit_rows(estimator: Any, dataset: Dataset, rows: np.ndarray) -> Any:
    groups = None if dataset.groups is None else dataset.groups[rows]
    return estimator.fit(dataset.features.iloc[rows], dataset.y.iloc[rows], groups=groups)


class Reference:
    """A scikit-learn model with default settings, behind the same encoding and imputation as ours."""

    def __init__(self, name: str, classifies: bool, seed: int = 0, threads: int | None = None) -> None:
        self.name = name
        self.classifies = classifies
        self.seed = seed
        self.threads = threads

    def fit(self, X: Any, y: Any, groups: Any = None) -> "Reference":
        self._encoder = Encoder.fit(X)
        columns = self._encoder.encode(X)
        self._specs = fit_inputs(columns, column_ranges(columns), self._encoder.levels, "standard")
        self._model = self._build(np.ndim(y) > 1)
        with (
            threadpool_limits({"blas": 1, "openmp": Team(self.threads).size}),
            warnings.catch_warnings(action="ignore"),
        ):
            self._model.fit(self._inputs(X), np.asarray(y))
        if self.classifies:
            self.classes_ = self._model.classes_
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._model.predict(self._inputs(X))

    def _inputs(self, X: Any) -> np.ndarray:
        return Rows(Table(self._encoder.encode(X), self._specs)).read(Team(1)).astype(float)

    def _build(self, several_targets: bool) -> Any:
        if self.name == "linear":
            from sklearn.linear_model import LogisticRegression, Ridge  # noqa: PLC0415 (slow to import)

            return LogisticRegression(max_iter=300) if self.classifies else Ridge()
        from sklearn import ensemble, multioutput  # noqa: PLC0415

        kind = ensemble.HistGradientBoostingClassifier if self.classifies else ensemble.HistGradientBoostingRegressor
        model = kind(random_state=self.seed % 2**32)
        return multioutput.MultiOutputRegressor(model) if several_targets else model


def fit_or_keep_best(model: Any, fit: Any) -> None:
    """After Ctrl-C, go on with the best model so far if there is one."""
    try:
        fit()
    except KeyboardInterrupt:
        if not hasattr(model, "trained_"):
            raise

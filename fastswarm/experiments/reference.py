"""A model to compare ours with."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils import get_tags
from threadpoolctl import threadpool_limits

from fastswarm.experiments.references import Task
from fastswarm.experiments.tuning import Settings, climb, cross_validation
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.columns import Columns
from fastswarm.model.predicted import Predicted
from fastswarm.model.rows import Rows
from fastswarm.model.schema import Schema
from fastswarm.registry import REFERENCES
from fastswarm.tables.splits import Splitter
from fastswarm.training.scaling import column_ranges, fit_inputs, fit_target_scale

_FEWEST_ROWS_TO_TUNE = 10
_SCALINGS = "standard", "robust"  # the second tames skewed columns, as our default does


@dataclass(eq=False)
class Reference:
    """One of `references/` by name, or a user's estimator, behind the same encoding and imputation as our models."""

    estimator: Any
    classifies: bool
    seed: int = 0
    threads: int | None = None
    tunes: bool = False  # one of `references/`
    is_ordered: bool = False  # whether its tuning holds out stretches of rows

    def fit(self, X: pd.DataFrame, y: Any, groups: Any = None) -> Self:
        self._schema = Schema.fit(X)
        columns = self._schema.encode(X).columns
        targets = self._encoded_targets(np.asarray(y))
        threads = Team(self.threads).size
        self.tuned: Settings = {}
        with threadpool_limits({"blas": 1, "openmp": threads}), warnings.catch_warnings(action="ignore"):
            base = self._built_in(columns, targets, groups) if isinstance(self.estimator, str) else self._seeded()
            self._inputs = self._fit_inputs(columns, self.tuned.get("scaling", _SCALINGS[0]))
            with joblib.parallel_config("threading", n_jobs=threads):
                self._model = _for_targets(base, targets)
                self._model.fit(_scaled(columns, self._inputs), targets)
        return self

    def predict(self, X: pd.DataFrame) -> Predicted:
        inputs = _scaled(self._schema.encode(X).columns, self._inputs)
        answers = np.asarray(self._model.predict(inputs))
        if not self.classifies:
            return Predicted(self._centre + self._spread * answers.reshape(len(X), -1).astype(float))
        probabilities = np.full((len(X), len(self._classes)), np.nan)
        if hasattr(self._model, "predict_proba"):
            probabilities = self._model.predict_proba(inputs)
        return Predicted(probabilities, self._classes, decisions=self._given_classes.get_indexer(answers.ravel()))

    def _encoded_targets(self, y: np.ndarray) -> np.ndarray:
        """A user's estimator gets them as they are, unless scikit-learn would not take them for classes."""
        is_built_in = isinstance(self.estimator, str)
        if not self.classifies:
            answers = y.reshape(len(y), -1)
            self._centre, self._spread = fit_target_scale(answers, "standard" if is_built_in else "none")
            return (y - self._centre) / np.where(self._spread > 0, self._spread, 1)
        self._classes, codes = np.unique(y, return_inverse=True)
        targets = codes if is_built_in or y.dtype.kind == "f" else y
        self._given_classes = pd.Index(np.unique(targets))
        return targets

    def _built_in(self, columns: Columns, targets: np.ndarray, groups: Any) -> Any:
        module = REFERENCES[self.estimator]
        task = Task(self.classifies, len(targets), self._schema.n_inputs, self.seed % 2**32)
        base = module.build(task)
        if not self.tunes or len(targets) < _FEWEST_ROWS_TO_TUNE:
            return base
        inputs = {scaling: _scaled(columns, self._fit_inputs(columns, scaling)) for scaling in _SCALINGS}
        ladders = module.ladders(task)

        def with_settings(settings: Settings) -> Any:
            return clone(base).set_params(**{name: settings[name] for name in ladders})

        def make(settings: Settings) -> tuple[Any, np.ndarray]:
            model = with_settings(settings).set_params(**getattr(module, "WHILE_TUNING", {}))
            return _for_targets(model, targets), inputs[settings["scaling"]]

        labels = targets if self.classifies else None
        groups = groups if groups is not None and len(np.unique(groups)) > 1 else None
        splitter = Splitter(len(targets), np.random.default_rng(self.seed), labels, groups, self.is_ordered)
        loss = cross_validation(make, targets, splitter, Team(self.threads).size)
        self.tuned = climb(ladders | {"scaling": _SCALINGS}, base.get_params() | {"scaling": _SCALINGS[0]}, loss)
        return with_settings(self.tuned)

    def _seeded(self) -> Any:
        """A copy, in which every `random_state` that was left open is the run's seed."""
        estimator = clone(self.estimator)
        parameters = estimator.get_params()
        seeds = [name for name in parameters if name.endswith("random_state") and parameters[name] is None]
        return estimator.set_params(**dict.fromkeys(seeds, self.seed % 2**32))

    def _fit_inputs(self, columns: Columns, scaling: str) -> np.ndarray:
        return fit_inputs(columns, column_ranges(columns), self._schema.levels, scaling, self._schema.periods)


def _scaled(columns: Columns, inputs: np.ndarray) -> np.ndarray:
    return Rows(columns, inputs).read(Team(1)).astype(float)


def _for_targets(estimator: Any, targets: np.ndarray) -> Any:
    if targets.ndim == 1 or get_tags(estimator).target_tags.multi_output:
        return estimator
    from sklearn.multioutput import MultiOutputRegressor  # noqa: PLC0415 (slow to import)

    return MultiOutputRegressor(estimator)

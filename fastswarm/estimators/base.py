"""What the regressor and the classifier share: input handling, fitting, recipes and saving."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils import check_array, check_consistent_length

from fastswarm.files import StrPath
from fastswarm.kernels.machine.parallel import Team
from fastswarm.networks.columns import Columns
from fastswarm.networks.rows import Rows, Table
from fastswarm.settings.network import JOBS, NetworkSettings
from fastswarm.settings.recipes import recipe
from fastswarm.settings.seeds import resolve_seed
from fastswarm.storage.model_file import write_model
from fastswarm.storage.trained import Trained
from fastswarm.tables.encoding import Encoder
from fastswarm.training.fit import Problem, fit_problem, retrain

Features: TypeAlias = np.ndarray | pd.DataFrame
FAR = 1.0  # a value is far outside when it is more than this many training ranges beyond an end


@dataclass(eq=False, repr=False, kw_only=True)
class SwarmModel(BaseEstimator, NetworkSettings):
    """A model whose fitted state is one `Trained`."""

    _schema: ClassVar[type[NetworkSettings]] = NetworkSettings

    @classmethod
    def from_recipe(cls, name: str, **overrides: Any) -> Self:
        """An estimator with the settings of "tent-ssa-bp", "ssa-bp", "pso-bp" or "bp"."""
        return cls(**recipe(name, is_classifier(cls())) | overrides)

    def save(self, path: StrPath) -> None:
        """Write the fitted model to one .npz file, atomically and without pickle."""
        write_model(path, type(self).__name__, self._schema.taken_from(self).as_dict(), self.trained)

    @property
    def trained(self) -> Trained:
        if "trained_" not in vars(self):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")
        return self.trained_

    def _team(self) -> Team:
        return Team(None if self.n_jobs is None else JOBS.read(self.n_jobs))

    def _adopt(self, trained: Trained) -> None:
        """Become the fitted model, with the attributes that scikit-learn's users look for."""
        self.trained_ = trained
        self.seed_ = trained.seed
        self.n_evaluations_ = trained.facts["evaluations"]
        self.history_ = trained.history
        self.loss_curve_ = trained.loss_curve
        self.settings_ = trained.settings
        self.members_ = trained.committee.members
        self.start_ = trained.start
        self.target_scale_ = trained.committee.target_scale
        self.n_features_in_ = len(trained.encoder.features)
        self.__dict__.pop("feature_names_in_", None)
        if trained.named:
            self.feature_names_in_ = np.array([feature.name for feature in trained.encoder.features], object)

    def _finish_fit(self, trained: Trained) -> Self:
        self._adopt(trained)
        if trained.facts["stopped_by"] == "interrupt":
            raise KeyboardInterrupt  # the estimator keeps the best model so far
        if trained.facts["stopped_by"] and not (trained.facts["evaluations"] or len(trained.loss_curve)):
            message = "max_time ran out before any training had finished, so the model may be useless; raise it"
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        if trained.facts["final_diverged"]:
            message = "the final training diverged, so earlier weights were kept; lower learning_rate"
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        return self


@dataclass(eq=False, repr=False, kw_only=True)
class TableModel(SwarmModel):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def scaled_inputs(self, X: Any) -> np.ndarray:
        """What the networks in `members_` and `start_` take as input."""
        return Rows(Table(self._columns(X), self.trained.committee.inputs)).read(self._team())

    def far_outside(self, X: Any) -> np.ndarray:
        """For each row, whether a feature lies more than its training range beyond that range."""
        columns = self._columns(X)
        low, high = self.trained.ranges
        far = np.zeros(columns.n_rows, bool)
        for vector, lowest, highest, levels in zip(
            columns.vectors, low, high, self.trained.encoder.levels, strict=True
        ):
            if not levels and highest > lowest:
                far |= (vector < lowest - FAR * (highest - lowest)) | (vector > highest + FAR * (highest - lowest))
        return far

    def retrain(self, X: Any, y: Any) -> Self:
        """Repeat only the final training, from the searched start `start_` and with the same scaling, on these rows."""
        trained = self.trained
        settings = self._schema(**self._schema.read(trained.settings))
        if "auto" in (settings.alpha, settings.learning_rate) or settings.racing or settings.trainer == "ridge":
            raise ValueError("retrain needs one searched start: fit with a recipe")
        targets, weights = self._known_targets(y)
        problem = Problem(self._columns(X), trained.encoder.levels, targets, len(trained.classes), weights)
        committee, curve = retrain(trained.committee, trained.start, problem, settings, len(trained.loss_curve))
        self._adopt(replace(trained, committee=committee, loss_curve=curve))
        return self

    def _known_targets(self, y: Any) -> tuple[np.ndarray, np.ndarray | None]:
        """Targets and row weights for a model that is already fitted."""
        return check_array(y, ensure_2d=False, dtype=float, input_name="y"), None

    def _fit(
        self, X: Features, targets: np.ndarray, weights: np.ndarray | None, groups: Any, names: list[str], **labels: Any
    ) -> Self:
        settings = self._schema.taken_from(self)
        check_consistent_length(X, targets, weights, groups)
        if groups is not None:
            groups = pd.factorize(np.asarray(groups).ravel(), use_na_sentinel=False)[0]
        if weights is not None and not weights.all():  # rows without weight must not even affect the scaling
            if not weights.any():
                raise ValueError("every row's weight is zero")
            kept = weights > 0
            X = X[kept]
            targets = targets[kept]
            weights = weights[kept]
            groups = None if groups is None else groups[kept]
        encoder = Encoder.fit(X)
        seed = resolve_seed(settings.random_state)
        if unused := [f"{feature.name!r} ({feature.kind})" for feature in encoder.features if not feature.used]:
            warnings.warn(f"not used as features: {', '.join(unused)}", stacklevel=3)
        problem = Problem(encoder.encode(X), encoder.levels, targets, len(labels.get("classes", ())), weights, groups)
        fit = fit_problem(problem, settings, seed)
        return self._finish_fit(Trained.of(fit, seed, encoder, _has_names(X), names, **labels))

    def _columns(self, X: Any) -> Columns:
        encoder = self.trained.encoder
        table = as_table(X, self)
        if self.trained.named and _has_names(table):
            assert isinstance(table, pd.DataFrame)
            if missing := [feature.name for feature in encoder.used if feature.name not in table.columns]:
                raise ValueError(f"the model needs columns that are missing: {', '.join(map(repr, missing))}")
            return encoder.encode(table, by_name=True)
        if table.shape[1] != self.n_features_in_:
            name = type(self).__name__
            expected = self.n_features_in_
            raise ValueError(f"X has {table.shape[1]} features, but {name} is expecting {expected} features as input")
        return encoder.encode(table)

    def _outputs(self, X: Any) -> np.ndarray:
        outputs = self.trained.committee.predict(self._columns(X), self._team())
        if not np.isfinite(outputs.sum()):
            row = int(np.isfinite(outputs).all(axis=1).argmin())
            row = X.index[row] if isinstance(X, pd.DataFrame) else row
            raise ValueError(f"row {row} holds a value that is infinite or too large")
        return outputs


def _has_names(table: Features) -> bool:
    return isinstance(table, pd.DataFrame) and all(isinstance(name, str) for name in table.columns)


def as_table(X: Any, estimator: BaseEstimator) -> Features:
    """A float matrix or a DataFrame, copying nothing that already is one."""
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind == "f":
        return X
    if not isinstance(X, pd.DataFrame) and hasattr(X, "to_pandas"):
        X = X.to_pandas()
    if isinstance(X, pd.DataFrame):
        if X.empty:
            raise ValueError(f"X has no rows or no columns: its shape is {X.shape}")
        if X.columns.has_duplicates:
            raise ValueError(f"X has two columns named {X.columns[X.columns.duplicated()][0]!r}")
        return X
    matrix: np.ndarray = check_array(X, dtype=None, ensure_all_finite=False, estimator=estimator, input_name="X")
    return pd.DataFrame(matrix).infer_objects() if matrix.dtype.kind in "OUST" else matrix


def row_weights(sample_weight: Any) -> np.ndarray | None:
    if sample_weight is None:
        return None
    weights: np.ndarray = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.ndim != 1 or weights.min() < 0:
        raise ValueError("sample_weight must be one non-negative number for each row")
    return weights


def target_names(y: Any, count: int) -> list[str]:
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    if isinstance(y, pd.DataFrame):
        return [str(name) for name in y.columns]
    name = getattr(y, "name", None)
    return [f"y{index}" for index in range(count)] if count > 1 else ["y" if name is None else str(name)]

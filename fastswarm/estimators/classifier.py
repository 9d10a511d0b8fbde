"""SwarmClassifier."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils import check_consistent_length, column_or_1d

from fastswarm.estimators.base import TableModel, as_table, row_weights, target_names
from fastswarm.settings.network import ClassifierSettings
from fastswarm.tables.cells import label_text


@dataclass(eq=False, repr=False, kw_only=True)
class SwarmClassifier(ClassifierMixin, TableModel, ClassifierSettings):
    """Networks for class labels, found by a swarm and finished by backpropagation.

    Features may be unscaled, text or missing. docs/parameters.md lists the parameters and fitted attributes.
    """

    _schema = ClassifierSettings

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows of one of `groups` are never split between training and validation."""
        table = as_table(X, self)
        names = target_names(y, 1)
        weights = row_weights(sample_weight)
        labels, classes = _encode_labels(column_or_1d(y, warn=True))
        check_consistent_length(labels, weights)
        if (by_class := self._class_weights(labels, classes, weights)) is not None:
            weights = by_class[labels] * (1 if weights is None else weights)
        return self._fit(table, labels, weights, groups, names, classes=classes)

    @property
    def classes_(self) -> np.ndarray:
        return self.trained.classes

    def predict_proba(self, X: Any) -> np.ndarray:
        """One column for each of `classes_`."""
        return self._outputs(X)

    def predict(self, X: Any) -> np.ndarray:
        winners = self._outputs(X).argmax(axis=1)
        return self.classes_[winners]

    def _known_targets(self, y: Any) -> tuple[np.ndarray, np.ndarray | None]:
        labels = pd.Index(self.classes_).get_indexer(column_or_1d(y))
        if (labels < 0).any():
            raise ValueError("y has a class that the model was not fitted with")
        by_class = self._class_weights(labels, self.classes_, None)
        return labels, None if by_class is None else by_class[labels]

    def _class_weights(self, labels: np.ndarray, classes: np.ndarray, weights: np.ndarray | None) -> np.ndarray | None:
        chosen = self.read({"class_weight": self.class_weight})["class_weight"]
        if chosen is None:
            return None
        if chosen == "balanced":
            if self.oversample:
                raise ValueError("class_weight='balanced' and oversample would each undo the imbalance; choose one")
            sizes = np.bincount(labels, weights, len(classes))
            return np.divide(1, sizes, out=np.zeros(len(sizes)), where=sizes > 0)
        given = {label_text(label): weight for label, weight in chosen.items()}
        names = list(map(label_text, classes))
        # A fold of a cross-validation may lack a class, so extra labels are fine once every class has its weight.
        if (unknown := given.keys() - names) and set(names) - given.keys():
            raise ValueError(f"class_weight names {min(unknown)!r}, which is not among the classes")
        return np.array([given.get(name, 1.0) for name in names])


def _encode_labels(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    labels, classes = pd.factorize(y, sort=True)
    if (labels < 0).any() or (y.dtype.kind == "f" and np.isinf(classes).any()):
        raise ValueError("Input y contains NaN, infinity or missing labels; leave those rows out")
    if y.dtype.kind == "c" or (y.dtype.kind == "f" and (classes % 1).any()):
        raise ValueError("Unknown label type: continuous. Use SwarmRegressor, or pass the labels as text")
    if len(classes) < 2:
        raise ValueError(f"y has only {len(classes)} class; a classifier needs at least two")
    return labels.astype(np.int32), np.asarray(classes, y.dtype)

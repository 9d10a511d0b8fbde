"""SwarmRegressor."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import check_array

from fastswarm.estimators.base import TableModel, as_table, row_weights, target_names


@dataclass(eq=False, repr=False, kw_only=True)
class SwarmRegressor(RegressorMixin, TableModel):
    """Networks for one or several numeric targets, found by a swarm and finished by backpropagation.

    Features may be unscaled, text or missing. docs/parameters.md lists the parameters and fitted attributes.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows of one of `groups` are never split between training and validation."""
        table = as_table(X, self)
        names = target_names(y, 1)
        targets = check_array(y, ensure_2d=False, dtype=[np.float64, np.float32], input_name="y", estimator=self)
        names = names if targets.ndim == 1 else target_names(y, targets.shape[1])
        return self._fit(table, targets, row_weights(sample_weight), groups, names, flat=targets.ndim == 1)

    def predict(self, X: Any) -> np.ndarray:
        outputs = self._outputs(X)
        return outputs[:, 0] if self.trained.flat else outputs

    def predict_interval(self, X: Any, coverage: float = 0.9) -> np.ndarray:
        """Conformal intervals. The last axis is (lower, upper); the others are those of `predict`."""
        centre = self.predict(X)
        reach = self.trained.interval_reach(coverage)
        return np.stack([centre - reach, centre + reach], axis=-1)

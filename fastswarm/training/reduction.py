"""Feature reduction before the search, as an affine map of the scaled inputs.

After training the map is folded into each network's first layer, so prediction and export need no extra step.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.columns import Columns
from fastswarm.model.network import Member, Network
from fastswarm.model.rows import Rows
from fastswarm.training.rows import TrainingRows, TrainingTable
from fastswarm.training.scaling import linear_inputs

_SAMPLE_ROWS = 5000
_BLOCK_CELLS = 1 << 21


@dataclass(frozen=True, eq=False)
class Reduction:
    inputs: np.ndarray  # INPUT records, before the reduction
    matrix: np.ndarray  # float32 [inputs + 1][reduced inputs]; the last row is the offset
    selected: tuple[int, ...] = ()  # the features that a selection keeps, best first

    @classmethod
    def fit(cls, table: TrainingTable, rows: np.ndarray, method: str, keep: float, seed: int, team: Team) -> Self:
        """`keep` is a count, or below 1 the share of variance (PCA) or importance (selection) to keep."""
        if keep > len(table.inputs):
            raise ValueError(f"reduced_features is {keep}, but there are only {len(table.inputs)} inputs")
        sample = TrainingRows(table, rows[:_SAMPLE_ROWS]).read(team)
        inputs, targets = np.hsplit(sample, [len(table.inputs)])
        selects = method == "select"
        with threadpool_limits(1):  # BLAS rounds differently on different thread counts
            matrix, shares = _ranking(inputs, targets, table.head.classes, seed) if selects else _components(inputs)
        count = int(keep) if keep >= 1 else 1 + int(np.searchsorted(shares.cumsum(), keep * shares.sum()))
        matrix = np.ascontiguousarray(matrix[:, :count], np.float32)
        selected = table.inputs["column"][matrix.argmax(axis=0)].tolist() if selects else []
        return cls(table.inputs, matrix, tuple(dict.fromkeys(selected)))

    def apply(self, table: TrainingTable, team: Team) -> TrainingTable:
        width = self.matrix.shape[1]
        n_rows = table.features.n_rows
        values = np.empty((n_rows, width), np.float32)
        with threadpool_limits(1):
            for rows in np.array_split(np.arange(n_rows), 1 + n_rows * len(self.inputs) // _BLOCK_CELLS):
                values[rows] = Rows(table.features, self.inputs, rows).read(team) @ self.matrix[:-1] + self.matrix[-1]
        return replace(table, features=Columns(values), inputs=linear_inputs(np.zeros(width), np.ones(width)))

    def member(self, network: Network) -> Member:
        """A network of the reduced inputs, as one that takes them unreduced."""
        (first, _), *rest = network.parts
        folded = np.einsum("ik,kj->ij", self.matrix, network.coefs[0], dtype=float)
        folded[-1] += network.intercepts[0]
        parts = [(replace(first, inputs=len(self.inputs)), folded), *rest]
        return Member(self.inputs, Network.of(parts, network.architecture.head))


def _components(inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean = inputs.mean(axis=0, dtype=float)
    _, sizes, axes = np.linalg.svd(inputs - mean, full_matrices=False)
    return np.vstack([axes.T, -mean @ axes.T]), sizes**2


def _ranking(inputs: np.ndarray, targets: np.ndarray, classes: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Randomised trees rank the inputs, since they also see curved effects and interactions."""
    from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor  # noqa: PLC0415 (slow to import)

    kind = ExtraTreesClassifier if classes else ExtraTreesRegressor
    forest = kind(50, min_samples_leaf=3, max_features=0.5, random_state=seed % 2**32)
    importance = forest.fit(inputs, targets[:, 0] if targets.shape[1] == 1 else targets).feature_importances_
    order = np.argsort(-importance, kind="stable")
    return np.eye(len(order) + 1, len(order), dtype=np.float32)[:, order], importance[order]

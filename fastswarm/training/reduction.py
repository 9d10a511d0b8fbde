"""Feature reduction before the search, as an affine map of the scaled inputs.

After training the map is folded into each network's first layer, so prediction and export need no extra step.
"""

from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from fastswarm.kernels.machine.parallel import Team
from fastswarm.networks.columns import Columns
from fastswarm.networks.committee import Member
from fastswarm.networks.rows import Rows, Table
from fastswarm.training.scaling import linear_inputs

_SAMPLE_ROWS = 5000
_BLOCK_CELLS = 1 << 21


@dataclass(frozen=True)
class Reduction:
    matrix: np.ndarray  # float32 [inputs + 1][reduced inputs]; the last row is the offset

    @classmethod
    def fit(cls, table: Table, rows: np.ndarray, method: str, keep: float, seed: int, team: Team) -> "Reduction":
        """`keep` is a count, or below 1 the share of variance (PCA) or importance (selection) to keep."""
        if keep > table.inputs:
            raise ValueError(f"reduced_features is {keep}, but there are only {table.inputs} inputs")
        inputs, targets = np.hsplit(Rows(table, rows[:_SAMPLE_ROWS]).read(team), [table.inputs])
        with threadpool_limits(1):  # BLAS rounds differently on different thread counts
            matrix, shares = _components(inputs) if method == "pca" else _ranking(inputs, targets, table.classes, seed)
        count = int(keep) if keep >= 1 else 1 + int(np.searchsorted(shares.cumsum(), keep * shares.sum()))
        return cls(np.ascontiguousarray(matrix[:, :count], np.float32))

    def apply(self, table: Table, team: Team) -> Table:
        width = self.matrix.shape[1]
        n_rows = table.features.n_rows
        values = np.empty((n_rows, width), np.float32)
        with threadpool_limits(1):
            for rows in np.array_split(np.arange(n_rows), 1 + n_rows * table.inputs // _BLOCK_CELLS):
                values[rows] = Rows(table, rows).read(team)[:, : table.inputs] @ self.matrix[:-1] + self.matrix[-1]
        return replace(table, features=Columns(values), input_specs=linear_inputs(np.zeros(width), np.ones(width)))

    def fold(self, member: Member) -> Member:
        """The same network, taking the unreduced inputs."""
        first = member.architecture.layers(member.weights)[0]
        folded = np.einsum("ik,kj->ij", self.matrix, first[:-1], dtype=float)
        folded[-1] += first[-1]
        return member.with_first_layer(folded)


def _components(inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean = inputs.mean(axis=0, dtype=float)
    _, sizes, axes = np.linalg.svd(inputs - mean, full_matrices=False)
    return np.vstack([axes.T, -mean @ axes.T]), sizes**2


def _ranking(inputs: np.ndarray, targets: np.ndarray, classes: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Randomised trees rank the inputs, since they also see curved effects and interactions."""
    from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor  # noqa: PLC0415 (slow to import)

    forest = (ExtraTreesClassifier if classes else ExtraTreesRegressor)(
        50, min_samples_leaf=3, max_features=0.5, random_state=seed % 2**32
    )
    importance = forest.fit(inputs, targets[:, 0] if targets.shape[1] == 1 else targets).feature_importances_
    order = np.argsort(-importance, kind="stable")
    return np.eye(len(order) + 1, len(order), dtype=np.float32)[:, order], importance[order]

"""The fitted model of a table."""

from dataclasses import dataclass

import numpy as np

from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.calibration import Calibration
from fastswarm.model.columns import Columns
from fastswarm.model.committee import Committee
from fastswarm.model.record import FitRecord
from fastswarm.model.schema import Encoded, Schema
from fastswarm.tables.expectation import Expectation

_FAR = 1.0  # a value is far outside when it is more than this many training ranges beyond an end


@dataclass(frozen=True, eq=False)
class Target:
    """What a model predicts."""

    names: tuple[str, ...]
    classes: np.ndarray | None = None  # the labels, one for each output
    flat: bool = True  # whether y had one dimension


@dataclass(frozen=True, eq=False)
class TableModel:
    schema: Schema
    target: Target
    ranges: np.ndarray  # [lowest, highest][used feature], among the training rows
    committee: Committee
    calibration: Calibration
    record: FitRecord

    def __post_init__(self) -> None:
        """The parts may come from a file."""
        used = len(self.schema.used)
        head = self.committee.head
        classes = 0 if self.target.classes is None else len(self.target.classes)
        if self.ranges.shape != (2, used) or any(m.inputs["column"].max() >= used for m in self.committee.members):
            raise ValueError("the networks and the features do not agree")
        if head.classes != classes or head.target_columns != len(self.target.names):
            raise ValueError("the networks and the targets do not agree")
        if len(self.calibration.errors) and self.calibration.errors.shape[1] != len(self.target.names):
            raise ValueError("the intervals and the targets do not agree")

    @property
    def task(self) -> str:
        return "regression" if self.target.classes is None else "classification"

    @property
    def expectation(self) -> Expectation:
        return self.schema.expectation(self.target.names)

    def outputs(self, rows: Encoded, team: Team) -> np.ndarray:
        """[row][output]: the targets in their own units, or the classes' probabilities."""
        outputs = self.committee.predict(rows.columns, team)
        if not np.isfinite(outputs.sum()):
            row = rows.row_labels[int(np.isfinite(outputs).all(axis=1).argmin())]
            raise ValueError(f"row {row} holds a value that is infinite or too large")
        return outputs

    def predictions(self, outputs: np.ndarray) -> np.ndarray:
        """`outputs` in the form that y had: the likeliest labels, or numbers."""
        if self.target.classes is not None:
            return self.target.classes[outputs.argmax(axis=1)]
        return outputs[:, 0] if self.target.flat else outputs

    def far_outside(self, columns: Columns) -> np.ndarray:
        far = np.zeros(columns.n_rows, bool)
        for feature, vector, (low, high) in zip(self.schema.used, columns.vectors, self.ranges.T, strict=True):
            if not feature.categories and high > low:
                margin = _FAR * (high - low)
                far |= (vector < low - margin) | (vector > high + margin)
        return far

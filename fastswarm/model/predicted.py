"""A model's answers for some rows, with their probabilities or intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.schema import Encoded
from fastswarm.model.table_model import TableModel


@dataclass(frozen=True, eq=False)
class Predicted:
    outputs: np.ndarray  # [row][target], or the probabilities [row][class]
    classes: np.ndarray | None = None
    bounds: np.ndarray | None = None  # [row][target][lower, upper]
    decisions: np.ndarray | None = None  # each row's class, if it need not be the likeliest; then outputs may be NaN

    @classmethod
    def of(cls, model: TableModel, rows: Encoded, team: Team, coverage: float | None = None) -> "Predicted":
        """With intervals of the usual coverage unless one is given, if the model has any."""
        outputs = model.outputs(rows, team)
        coverage = coverage or model.calibration.default_coverage
        if model.target.classes is not None or coverage is None:
            return cls(outputs, model.target.classes)
        return cls(outputs, bounds=model.bounds(rows.columns, outputs, coverage, team))

    @classmethod
    def joined(cls, parts: Sequence["Predicted"]) -> "Predicted":
        """One after another. A class that a part's model has not seen gets no probability there."""
        if len(parts) == 1:
            return parts[0]
        if parts[0].classes is not None:
            frame = pd.concat([pd.DataFrame(part.outputs, columns=part.classes) for part in parts]).sort_index(axis=1)
            return cls(frame.fillna(0).to_numpy(), frame.columns.to_numpy())
        bounds = [part.bounds for part in parts if part.bounds is not None]
        outputs = np.concatenate([part.outputs for part in parts])
        return cls(outputs, bounds=np.concatenate(bounds) if len(bounds) == len(parts) else None)

    @property
    def labels(self) -> np.ndarray:
        assert self.classes is not None
        return self.classes[self.outputs.argmax(axis=1) if self.decisions is None else self.decisions]

    def __getitem__(self, rows: np.ndarray) -> "Predicted":
        bounds, decisions = (None if own is None else own[rows] for own in (self.bounds, self.decisions))
        return Predicted(self.outputs[rows], self.classes, bounds, decisions)

"""Everything that a fit leaves behind."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.networks.committee import Committee, Member
from fastswarm.tables.encoding import Encoder
from fastswarm.training.fit import Fit
from fastswarm.training.pipeline import HISTORY_COLUMNS


@dataclass
class Trained:
    seed: int
    settings: dict[str, Any]  # with every "auto" that is not searched decided
    facts: dict[str, Any]  # about the run; plain JSON values
    encoder: Encoder
    named: bool  # whether the features' names came from the user
    target_names: list[str]
    committee: Committee
    start: Member
    ranges: np.ndarray
    residuals: np.ndarray
    history: pd.DataFrame
    loss_curve: np.ndarray
    classes: np.ndarray = field(default_factory=lambda: np.zeros(0))
    flat: bool = True  # whether y had one dimension
    series: dict[str, Any] = field(default_factory=dict)  # a forecaster's own state; plain JSON values

    def __post_init__(self) -> None:
        committee = self.committee
        used = len(self.encoder.used)
        outputs = committee.target_scale.shape[1]
        sound = committee.classifies == bool(len(self.classes)) and self.residuals.ndim == 2
        features = self.encoder.features
        texts = [*self.target_names, *(text for f in features for text in (f.name, f.kind, *f.categories))]
        sound = sound and len(self.target_names) > 0 and all(isinstance(text, str) for text in texts)
        if not self.series:  # a forecaster's windows are checked when they are built
            sound = (
                sound
                and self.ranges.shape == (2, used)
                and committee.inputs["column"].max() < used
                and outputs == (len(self.classes) or len(self.target_names))
                and (committee.classifies or self.residuals.shape[1] == outputs)
            )
        if not sound:
            raise ValueError("the networks, the features and the targets do not agree")

    @classmethod
    def of(cls, fit: Fit, seed: int, encoder: Encoder, named: bool, target_names: list[str], **more: Any) -> "Trained":
        outcome = fit.outcome
        facts = {
            name: getattr(outcome, name)
            for name in ("evaluations", "diverged", "final_diverged", "share_on_bounds", "stopped_by", "seconds")
        }
        facts["members"] = [{"network": str(design.architecture)} | design.rates for design, _ in outcome.members]
        if fit.reduction and fit.settings.reduction == "select":
            columns = fit.committee.inputs["column"][fit.reduction.matrix.argmax(axis=0)]
            facts["selected_features"] = list(dict.fromkeys(encoder.used[column].name for column in columns))
        settings = fit.settings.as_dict() | {"random_state": seed}
        history = history_frame(np.array(outcome.history, float))
        arrays = fit.committee, fit.start, fit.ranges, fit.residuals, history, outcome.loss_curve.copy()
        return cls(seed, settings, facts, encoder, named, target_names, *arrays, **more)

    def interval_reach(self, coverage: float) -> np.ndarray:
        """Half the width of a split-conformal interval, for each output."""
        if not 0 < coverage < 1:
            raise ValueError(f"coverage must lie between 0 and 1, not {coverage}")
        count = len(self.residuals)
        rank = math.ceil((count + 1) * coverage - 1e-9)
        if rank > count:
            raise ValueError(f"{count} held-out rows support a coverage of at most {count / (count + 1):.3f}")
        return self.residuals[max(rank, 1) - 1]


def history_frame(rows: np.ndarray) -> pd.DataFrame:
    columns = dict(zip(HISTORY_COLUMNS, rows.reshape(-1, len(HISTORY_COLUMNS)).T, strict=True))
    return pd.DataFrame(columns | {name: columns[name].astype(int) for name in ("generation", "evaluations")})

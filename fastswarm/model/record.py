"""The record of a fit. Predictions need none of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.model.facts import FitFacts
from fastswarm.model.network import Member

_HISTORY_TYPES = {
    "generation": int,
    "evaluations": int,
    "best_fitness": float,
    "mean_fitness": float,
    "diversity": float,
    "subset": float,
}


@dataclass(frozen=True, eq=False)
class FitRecord:
    seed: int
    settings: dict[str, Any]  # the estimator's, with every "auto" that is not searched decided
    facts: FitFacts
    history: pd.DataFrame  # of the search, by generation
    loss_curve: np.ndarray  # of the first member's final training
    start: Member  # the first member before any training


def history_frame(rows: Any) -> pd.DataFrame:
    columns = np.array(rows, float).reshape(-1, len(_HISTORY_TYPES)).T
    pairs = zip(_HISTORY_TYPES.items(), columns, strict=True)
    return pd.DataFrame({name: column.astype(kind) for (name, kind), column in pairs})

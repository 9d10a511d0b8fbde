"""A model's scores on some rows, and their form in JSON files."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import msgspec

Metrics = dict[str, float | None]  # by their keys in METRIC_NAMES; None where one is undefined

METRIC_NAMES = {
    "mae": "MAE",
    "mse": "MSE",
    "rmse": "RMSE",
    "r2": "R²",
    "mape": "MAPE (%)",
    "smape": "sMAPE (%)",
    "mase": "MASE",
    "mbe": "MBE",
    "rpd": "RPD",
    "coverage": "coverage of 90% intervals",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "macro_f1": "macro F1",
    "auc": "AUC",
    "log_loss": "log loss",
}
WHY_UNDEFINED = {
    "r2": "the true values are all equal",
    "mape": "a true value is zero",
    "mase": "the training steps never change from one season to the next",
    "rpd": "there is no error, or only one row",
    "auc": "all rows have one class",
    "precision": "a class was never predicted",
    "recall": "a class has no rows",
}


@dataclass(frozen=True)
class ClassScores:
    precision: float | None
    recall: float | None
    f1: float | None
    support: int


@dataclass(frozen=True)
class Scores:
    metrics: Metrics  # with several targets, their means
    per_target: dict[str, Metrics] = field(default_factory=dict)
    per_class: dict[str, ClassScores] = field(default_factory=dict)
    confusion_matrix: list[list[int]] = field(default_factory=list)  # a row for each true class

    @property
    def undefined(self) -> list[str]:
        names = [name for name, value in self.metrics.items() if value is None]
        if any(scores.precision is None for scores in self.per_class.values()):
            names.append("precision")
        if any(scores.recall is None for scores in self.per_class.values()):
            names.append("recall")
        return names

    def as_json(self) -> dict[str, Any]:
        """The metrics, beside whichever details it has."""
        details = asdict(self) | {"undefined": {name: WHY_UNDEFINED[name] for name in self.undefined}}
        return details.pop("metrics") | {name: detail for name, detail in details.items() if detail}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        metrics = {name: value for name, value in stored.items() if name in METRIC_NAMES}
        return msgspec.convert({**stored, "metrics": metrics}, cls)

"""A model's scores on some rows, and their form in JSON files."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import msgspec

from fastswarm.language import marked, tr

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
    "coverage": marked("coverage of 90% intervals"),
    "accuracy": marked("accuracy"),
    "balanced_accuracy": marked("balanced accuracy"),
    "macro_f1": marked("macro F1"),
    "auc": "AUC",
    "log_loss": marked("log loss"),
}
WHY_UNDEFINED = {
    "r2": marked("the true values are all equal"),
    "mape": marked("a true value is zero"),
    "mase": marked("the training steps never change from one season to the next"),
    "rpd": marked("there is no error, or only one row"),
    "auc": marked("all rows have one class"),
    "precision": marked("a class was never predicted"),
    "recall": marked("a class has no rows"),
}
_CLASS_SCORE_NAMES = {
    "precision": marked("precision"),
    "recall": marked("recall"),
    "f1": "F1",
    "support": marked("support"),
}
_FORECAST_NAMES = marked("model"), marked("naive"), marked("seasonal naive"), marked("ridge autoregression")


def metric_name(key: str) -> str:
    return tr((METRIC_NAMES | _CLASS_SCORE_NAMES)[key])


def forecast_name(name: str) -> str:
    return tr(name) if name in _FORECAST_NAMES else name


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

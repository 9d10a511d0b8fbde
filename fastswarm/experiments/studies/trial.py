"""One trial of a study: one method on one table with one seed, and what came of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from fastswarm.report.scores import Metrics

REFERENCE = "reference"
FUNCTION = "function"
CURVE_POINTS = 100

Curve = tuple[list[float], list[float]]  # evaluations, and the best fitness by then


class Subject(Protocol):
    """A table, a series or a test function."""

    @property
    def identity(self) -> tuple[Any, ...]: ...


@dataclass(frozen=True)
class Trial:
    table: str  # or test function
    method: str
    model: str  # "network", "elm", a forecast's baseline, REFERENCE or FUNCTION
    parameters: dict[str, Any]  # all of the estimator's, apart from its seed and threads
    varied: dict[str, Any] = field(default_factory=dict)  # the settings that label this trial
    seed: int = 0
    split_seed: int = 0
    fold: int | None = None
    k_fold: int | None = None
    on_validation: bool = False
    final_only: bool = False
    keeps_predictions: bool = False

    def labels(self) -> dict[str, Any]:
        """Its first columns in runs.csv."""
        varied = {name: setting_text(value) for name, value in self.varied.items()}
        labels = {
            FUNCTION if self.model == FUNCTION else "table": self.table,
            "method": self.method,
            **varied,
            "seed": self.seed,
        }
        if self.fold is not None:
            labels["fold"] = self.fold + 1
        return labels


@dataclass(frozen=True)
class Result:
    """A failed trial has only an `error`."""

    metrics: Metrics = field(default_factory=dict)
    evaluations: int | None = None
    seconds: float | None = None
    curve: Curve | None = None
    error: str | None = None
    tuned: str = ""  # a reference's chosen settings
    targets: list[str] = field(default_factory=list)  # the names of those in `predictions`
    predictions: Any = None  # a DataFrame of the test rows, until it is stored


class Done(NamedTuple):
    trial: Trial
    result: Result
    key: str  # in the store


def done_by_method(methods: Iterable[tuple[int, str]], done: Sequence[Done | None]) -> dict[str, list[Done]]:
    """`methods` has some runs' places in `done`, each with its method. A run that is no longer stored is left out."""
    by_method: dict[str, list[Done]] = {}
    for place, method in methods:
        if own := done[place]:
            by_method.setdefault(method, []).append(own)
    return by_method


def curves_of(by_method: Mapping[str, Sequence[Done]]) -> dict[str, list[Curve]]:
    """Of the methods that have any."""
    curves = {method: [own.result.curve for own in done if own.result.curve] for method, done in by_method.items()}
    return {method: own for method, own in curves.items() if own}


def setting_text(value: Any) -> Any:
    """A setting as one table cell."""
    if isinstance(value, tuple | list):
        return value[0] if len(value) == 1 else ",".join(map(str, value))
    return value if isinstance(value, str | int | float) else getattr(value, "__name__", str(value))

"""What a run was asked to do."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from fastswarm.experiments.models import make_estimator
from fastswarm.report.records import read_record
from fastswarm.settings.seeds import resolve_seed


@dataclass
class Request:
    """Everything that decides a run's result; run.json records it."""

    data: str
    data_settings: dict[str, Any] = field(default_factory=dict)
    model: str = "network"
    recipe: str = "default"
    parameters: dict[str, Any] = field(default_factory=dict)

    def overridden(self, given: dict[str, Any]) -> "Request":
        """Settings are overridden one by one. Paths become absolute, so that the run repeats from any folder."""
        merged = {name: vars(self)[name] | given.get(name, {}) for name in ("data_settings", "parameters")}
        request = replace(self, **given | merged)
        request.data = str(Path(request.data).resolve())
        if test := request.data_settings.get("test"):
            request.data_settings["test"] = str(Path(test).resolve())
        return request

    def estimator(self, task: str, verbose: bool) -> Any:
        """Also fixes the seed, if there was none."""
        estimator = make_estimator(self.model, task, self.recipe, self.parameters)
        self.parameters["random_state"] = resolve_seed(estimator.random_state)
        return estimator.set_params(random_state=self.parameters["random_state"], verbose=verbose)


def read_request(path: Path) -> tuple[Request, dict[str, Any]]:
    """The request in a run.json, and the whole record."""
    record = read_record(path, "request", "task", "data_sha256")
    blank = vars(Request(""))
    stored = record["request"]
    kinds = {name: type(value) for name, value in blank.items()}
    if not isinstance(stored, dict) or {name: type(value) for name, value in stored.items()} != kinds:
        raise ValueError(f"{path} is damaged: its request must have {', '.join(blank)}")
    return Request(**stored), record

"""`fastswarm.load`, and the estimator classes by name."""

from typing import Any

import fastswarm
from fastswarm.files import StrPath
from fastswarm.model.file import read_model

_CLASS_NAMES = {
    ("network", "regression"): "SwarmRegressor",
    ("network", "classification"): "SwarmClassifier",
    ("elm", "regression"): "SwarmELMRegressor",
    ("elm", "classification"): "SwarmELMClassifier",
    ("network", "forecast"): "SwarmForecaster",
}


def estimator_class(model: str, task: str) -> Any:
    if (model, task) not in _CLASS_NAMES:
        raise ValueError(f"there is no {model} model for a {task} task")
    return getattr(fastswarm, _CLASS_NAMES[model, task])


def model_and_task(estimator: Any) -> tuple[str, str] | None:
    """None unless it is one of ours."""
    kind = type(estimator)
    return next(
        (key for key, name in _CLASS_NAMES.items() if name == kind.__name__ and kind is estimator_class(*key)), None
    )


def load(path: StrPath) -> Any:
    """Open a model written by `save` or by the command line. No code in the file is run."""
    saved = read_model(path)
    if saved.estimator not in [name for (_, task), name in _CLASS_NAMES.items() if task == saved.model.task]:
        raise ValueError(f"{path} is damaged: it does not hold a {saved.estimator}")
    parameters: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in saved.parameters.items()
    }
    try:
        if isinstance(parameters.get("class_weight"), tuple):
            parameters["class_weight"] = dict(parameters["class_weight"])
        estimator = getattr(fastswarm, saved.estimator)(**parameters)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged ({error})") from error
    return estimator.adopt(saved.model)

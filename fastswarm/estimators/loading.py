"""`fastswarm.load`, and the estimator classes by name."""

from typing import Any

import fastswarm
from fastswarm.files import StrPath
from fastswarm.storage.model_file import read_model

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


def load(path: StrPath) -> Any:
    """Open a model written by `save` or by the command line. No code in the file is run."""
    name, parameters, trained = read_model(path)
    task = "forecast" if trained.series else "classification" if trained.committee.classifies else "regression"
    if name not in [class_name for (_, its_task), class_name in _CLASS_NAMES.items() if its_task == task]:
        raise ValueError(f"{path} is damaged: it does not hold a {name}")
    try:
        model = getattr(fastswarm, name)(**{k: tuple(v) if isinstance(v, list) else v for k, v in parameters.items()})
        if isinstance(parameters.get("class_weight"), list):
            model.class_weight = dict(parameters["class_weight"])
        model._adopt(trained)
    except (TypeError, LookupError, ValueError) as error:
        raise ValueError(f"{path} is damaged ({error})") from error
    return model

"""What the name of a method means: a reference, a recipe, or a search under the study's recipe."""

from typing import Any, NamedTuple

import numpy as np

from fastswarm.experiments.fitting import Data, make_estimator
from fastswarm.experiments.series import Series
from fastswarm.experiments.studies.perform import FORECAST_REFERENCES
from fastswarm.model.head import Head
from fastswarm.model.heads.softmax import Softmax
from fastswarm.model.heads.squared_error import SquaredError
from fastswarm.registry import REFERENCES
from fastswarm.search.loop import Search
from fastswarm.settings.experiments import ExperimentSettings, names_of
from fastswarm.settings.network import NetworkSettings
from fastswarm.settings.recipes import RECIPES
from fastswarm.settings.swarm import METHOD
from fastswarm.training.automatic import Size, decide
from fastswarm.training.checks import require_consistent
from fastswarm.training.repeat import has_one_start

_SET_BY_EACH_TRIAL = {"random_state", "n_jobs", "verbose"}


class Method(NamedTuple):
    label: str
    model: str  # "network", "elm" or a reference
    parameters: dict[str, Any]
    evaluations: int = 0  # that its search makes
    has_one_start: bool = False


def resolve_method(method: Any, experiment: ExperimentSettings, given: dict[str, Any], data: Data) -> Method:
    """A method of None is the study's recipe as it stands."""
    name = method.strip().lower() if isinstance(method, str) else method
    references = tuple(FORECAST_REFERENCES) if isinstance(data, Series) else REFERENCES.names
    of_the_problem = {key: value for key, value in given.items() if key not in names_of(NetworkSettings)}
    if name in references:
        return Method(name, name, of_the_problem if isinstance(data, Series) else {})
    if name == "default":
        return _ours("network", name, of_the_problem, data)
    if name is None or (name in RECIPES and name != "bp"):
        return _ours(experiment.model, name or experiment.recipe, given, data)
    try:
        search = "none" if name == "bp" else METHOD.read(method)
    except ValueError:
        others = ", ".join([*RECIPES, *references])
        raise ValueError(f"method {method!r} must be one of {others}, or {METHOD.description}") from None

    def under_the_recipe(**changes: Any) -> Method:
        return _ours(experiment.model, experiment.recipe, given | changes, data)

    # Every search gets as many evaluations as the recipe's own.
    budget = under_the_recipe().evaluations or under_the_recipe(search="tent-ssa").evaluations
    return under_the_recipe(search=search, max_evaluations=budget)._replace(label=getattr(search, "__name__", name))


def _ours(model: str, recipe: str, given: dict[str, Any], data: Data) -> Method:
    """With all of the estimator's parameters, checked against the task."""
    estimator = make_estimator(model, recipe, given, data)
    settings = NetworkSettings.taken_from(estimator)
    head: Head = Softmax(2) if data.task == "classification" else SquaredError(1)
    require_consistent(settings, head)
    decided = decide(settings, Size(rows=1000, inputs=1, head=head))  # the swarm's budget does not depend on the size
    evaluations = 0
    if decided.search != "none":
        evaluations = Search(np.ravel, np.zeros(1), np.ones(1), decided, np.random.default_rng(0)).planned_evaluations
    parameters = {name: value for name, value in estimator.get_params().items() if name not in _SET_BY_EACH_TRIAL}
    return Method(recipe, model, parameters, evaluations, has_one_start(settings))

"""Turn tables, methods, settings and seeds into checked runs."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.experiments.forecast_run import Series, load_series
from fastswarm.experiments.jobs import FORECAST_REFERENCES, Data, Job
from fastswarm.experiments.models import REFERENCES, make_estimator
from fastswarm.files import to_bytes
from fastswarm.limits import require_at_most
from fastswarm.search.loop import Search
from fastswarm.settings.experiments import MAX_RUNS, ExperimentSettings, names_of, sort_settings
from fastswarm.settings.network import ClassifierSettings, NetworkSettings
from fastswarm.settings.recipes import RECIPES
from fastswarm.settings.swarm import METHOD
from fastswarm.tables.dataset import load_dataset
from fastswarm.training import plan

_CLASS_ONLY = names_of(ClassifierSettings) - names_of(NetworkSettings)


@dataclass
class Plan:
    tables: dict[str, Data] = field(default_factory=dict)
    jobs: list[Job] = field(default_factory=list)

    def add_table(self, data: Any, settings: Mapping[str, Any], name: str | None = None) -> str:
        """Read a table; returns its label. With a `horizon`, it is a series to forecast."""
        _, data_settings, parameters = sort_settings(settings)
        name = stem = name or ("table" if isinstance(data, pd.DataFrame) else to_bytes(Path(data).stem).decode())
        for number in itertools.count(2):
            if name not in self.tables:
                break
            name = f"{stem} ({number})"
        is_series = "horizon" in parameters
        self.tables[name] = (
            load_series(data, data_settings, parameters) if is_series else load_dataset(data, data_settings)
        )
        return name

    def add_runs(
        self, table: str, methods: Sequence[Any], settings: Mapping[str, Any], varied: Mapping[str, Any] | None = None
    ) -> list[Job]:
        """Add each method's runs over the seeds and folds."""
        experiment, _, parameters = sort_settings({**settings, **(varied or {})})
        data = self.tables[table]
        shown = sort_settings(varied or {})[2]
        if data.task != "classification" and any(other.task == "classification" for other in self.tables.values()):
            parameters = {name: value for name, value in parameters.items() if name not in _CLASS_ONLY}
        repeats = _repeats(experiment, data)
        require_at_most(len(self.jobs) + len(methods) * len(repeats), MAX_RUNS, "runs", "split the plan")
        templates = [Job(table, *_method(method, experiment, parameters, data), shown) for method in methods]
        if len({job.method for job in templates}) < len(templates):
            raise ValueError("a method is listed twice")
        if experiment.repeat == "final" and not all(_has_one_start(job) for job in templates):
            raise ValueError("repeat='final' needs methods with one searched start: a recipe, without references")
        jobs = [replace(template, **repeat) for template in templates for repeat in repeats]
        self.jobs += jobs
        return jobs


def _has_one_start(job: Job) -> bool:
    open_choices = {job.parameters.get(name, "auto") for name in ("alpha", "learning_rate")}
    plain = job.model == "network" and job.parameters["reduction"] == "none" and "auto" not in open_choices
    return plain and not job.parameters["racing"] and job.parameters["n_members"] == 1


def _repeats(experiment: ExperimentSettings, data: Data) -> list[dict[str, Any]]:
    final = experiment.repeat == "final"
    k_fold = experiment.k_fold
    if isinstance(data, Series):
        if final or k_fold:
            raise ValueError("k_fold and repeat='final' do not apply to forecasts")
    elif k_fold:
        if data.own_test_rows or data.settings.split == "ordered":
            raise ValueError("k_fold cannot be combined with a test file or an ordered split")
        if len(data.splitter(0).folds(k_fold, every_row=True)) < k_fold:
            raise ValueError(f"there are too few rows or groups for {k_fold} folds")
    fixed = final or experiment.splits == "fixed"
    folds = range(k_fold) if k_fold else [None]
    return [
        {"seed": seed, "split_seed": 0 if fixed else seed, "fold": fold, "k_fold": k_fold, "final_only": final}
        for fold in folds
        for seed in dict.fromkeys(experiment.seeds)
    ]


def _method(
    method: Any, experiment: ExperimentSettings, parameters: dict[str, Any], data: Data
) -> tuple[str, str, dict[str, Any]]:
    """A method's label, model and parameters. A method of None is the base model as it stands."""
    name = method.strip().lower() if isinstance(method, str) else method
    of_the_problem = {key: value for key, value in parameters.items() if key not in names_of(NetworkSettings)}
    if name in (FORECAST_REFERENCES if isinstance(data, Series) else REFERENCES):
        return name, name, of_the_problem if isinstance(data, Series) else {}
    if name == "default":
        return name, "network", _parameters("network", "default", of_the_problem, data)[0]
    if name is None or (name in RECIPES and name != "bp"):
        recipe = name or experiment.recipe
        return recipe, experiment.model, _parameters(experiment.model, recipe, parameters, data)[0]
    try:
        search = "none" if name == "bp" else METHOD.read(method)
    except ValueError:
        others = [*RECIPES, *(FORECAST_REFERENCES if isinstance(data, Series) else REFERENCES)]
        raise ValueError(f"method {method!r} must be one of {', '.join(others)}, or {METHOD.description}") from None
    # Every search gets as many evaluations as the base recipe's own.
    budget = _parameters(experiment.model, experiment.recipe, parameters, data)[1]
    budget = budget or _parameters(experiment.model, experiment.recipe, parameters | {"search": "tent-ssa"}, data)[1]
    own = parameters | {"search": search, "max_evaluations": budget}
    label = name if name == "bp" else getattr(search, "__name__", name)
    return label, experiment.model, _parameters(experiment.model, experiment.recipe, own, data)[0]


def _parameters(model: str, recipe: str, given: dict[str, Any], data: Data) -> tuple[dict[str, Any], int]:
    """All of an estimator's parameters, checked against the data, and the evaluations that its search makes."""
    if not isinstance(data, Series) and data.settings.split == "ordered":
        given = {"shuffle": False} | given
    estimator = make_estimator(model, data.task, recipe, given)
    resolved = plan.resolve(NetworkSettings.taken_from(estimator), 1000, 1, 1, data.task == "classification")
    evaluations = 0
    if resolved.search != "none":
        evaluations = Search(np.ravel, np.zeros(1), np.ones(1), resolved, np.random.default_rng(0)).planned_evaluations
    parameters = estimator.get_params()
    return {name: parameters[name] for name in parameters.keys() - {"random_state", "n_jobs", "verbose"}}, evaluations

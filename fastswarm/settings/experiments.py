"""Settings of runs, comparisons, sweeps and batches."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from fastswarm.language import ENGLISH, LANGUAGES
from fastswarm.settings.kinds import FLAG, NONE, Declared, Kind, integer, one_of, require_known, setting, several
from fastswarm.settings.network import JOBS, ClassifierSettings
from fastswarm.settings.reading import TEXT, DataSettings
from fastswarm.settings.recipes import RECIPES
from fastswarm.settings.variants import ForecastSettings

MAX_RUNS = 1_000_000
DEFAULT_METHODS = "bp", "random", "pso", "ssa", "tent-init-ssa", "tent-ssa"
DEFAULT_OPTIMISERS = "pso", "gwo", "woa", "lshade", "tent-ssa"
SUITE_NAMES = "classic", "shifted", "cec2017", "cec2022"
MODEL_FILE = "model.npz"  # in a run's folder
FIGURE_FORMATS = "png", "svg", "pdf"
FIGURES = one_of(*FIGURE_FORMATS, "none")

_SEED_COUNT = Kind("a count", lambda value: tuple(range(integer(1, MAX_RUNS).read(value))))
_SEEDS = _SEED_COUNT | several(integer(0), "a list of seeds")
_FUNCTION_NUMBER = Kind("a number", lambda value: integer(1).read(str(value).strip().lstrip("Ff")))
_FOLDS = NONE | integer(2, 1000)
_RECIPE = one_of(*RECIPES)


@dataclass(eq=False, repr=False, kw_only=True)
class ModelChoice(Declared):
    recipe: str = setting("default", _RECIPE, "Named settings to start from; other options override them.")
    model: str = setting("network", one_of("network", "elm"), "'elm' is an extreme learning machine.")


@dataclass(eq=False, repr=False, kw_only=True)
class Scoring(Declared):
    k_fold: int | None = setting(None, _FOLDS, "Score by cross-validation, and save a model of all rows.")
    refit: bool = setting(False, FLAG, "After scoring, train the saved model on all rows.")


@dataclass(eq=False, repr=False, kw_only=True)
class StudySettings(Declared):
    seeds: Any = setting(10, _SEEDS, "Seeds, counted from 0 or listed.")
    jobs: int | None = setting(
        None, JOBS, "Runs at a time, each in a process; by default 1, or every core for `batch` and `functions`."
    )
    scheduler: str | None = setting(None, NONE | TEXT, "Address of a Dask scheduler to run on instead.")
    figures: str = setting("png", FIGURES, "Format of the figure files.")
    language: str = setting(ENGLISH, one_of(*LANGUAGES), "Of the report, its tables and its figures; 'zh' is Chinese.")
    overwrite: bool = setting(False, FLAG, "Replace the summaries that another release left in the folder.")


@dataclass(eq=False, repr=False, kw_only=True)
class ExperimentSettings(StudySettings, ModelChoice):
    recipe: str = setting("tent-ssa-bp", _RECIPE, "The network and trainer that all methods share.")
    splits: str = setting("per-seed", one_of("per-seed", "fixed"), "A new test split for each seed, or one for all.")
    k_fold: int | None = setting(None, _FOLDS, "Cross-validate with this many folds for each seed.")
    repeat: str = setting(
        "all",
        one_of("all", "final"),
        "'final' searches once on a fixed split, and repeats only the final training, on bootstrap samples.",
    )


@dataclass(eq=False, repr=False, kw_only=True)
class FunctionSettings(StudySettings):
    seeds: Any = setting(30, _SEEDS, "Seeds, counted from 0 or listed.")
    only: tuple[int, ...] | None = setting(
        None, NONE | several(_FUNCTION_NUMBER, "a list such as 1,9 or F1,F9"), "Some of the suite's functions."
    )
    dimensions: int | None = setting(
        None, NONE | integer(2, 10_000), "Of the functions that have a choice; by default 30, or 10 for cec2022."
    )


def names_of(schema: type[Declared]) -> set[str]:
    return {name for name, *_ in schema.declarations()}


class SortedSettings(NamedTuple):
    experiment: ExperimentSettings
    data: DataSettings
    parameters: dict[str, Any]  # those of the model that were given


def sort_settings(values: Mapping[str, Any]) -> SortedSettings:
    """Check a flat mapping, and sort it into the experiment's, the data's and the model's settings."""
    sorted_values: dict[type[Declared], dict[str, Any]] = {
        schema: {} for schema in (ExperimentSettings, DataSettings, ClassifierSettings, ForecastSettings)
    }
    require_known(values, {name for schema in sorted_values for name in names_of(schema)}, "an experiment")
    for name, value in values.items():
        schema = next(schema for schema in sorted_values if name in names_of(schema))
        if name in {"random_state", "n_jobs"}:
            raise ValueError(f"{name!r} is not a setting of an experiment; use seeds and jobs")
        sorted_values[schema] |= schema.read({name: value})
    experiment, data, shared, forecast = sorted_values.values()
    return SortedSettings(ExperimentSettings(**experiment).checked(), DataSettings(**data), shared | forecast)

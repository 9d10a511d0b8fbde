"""Settings of the models that build on the network: extreme learning machines and forecasters."""

from dataclasses import dataclass, field
from typing import Any

from fastswarm.settings.kinds import AUTO, FLAG, NONE, Kind, integer, one_of, setting, several
from fastswarm.settings.network import NetworkSettings
from fastswarm.settings.reading import TEXT, TEXTS

MAX_LAG = MAX_HORIZON = 1000


def _with_default(name: str, default: Any) -> Any:
    return field(default=default, metadata=NetworkSettings.__dataclass_fields__[name].metadata)


@dataclass(eq=False, repr=False, kw_only=True)
class ELMSettings(NetworkSettings):
    hidden_layer_sizes: Any = _with_default("hidden_layer_sizes", (40,))
    activation: str = _with_default("activation", "tanh")
    scaling: str = _with_default("scaling", "minmax")
    search: Any = _with_default("search", "tent-ssa")
    population: Any = _with_default("population", 30)
    generations: Any = _with_default("generations", 50)
    weight_bounds: Any = _with_default("weight_bounds", 1.0)
    fitness_train_share: float = _with_default("fitness_train_share", 0.5)
    log_target: Any = _with_default("log_target", False)
    folds: Any = _with_default("folds", 1)
    racing: bool = _with_default("racing", False)
    n_members: Any = _with_default("n_members", 1)
    trainer: str = _with_default("trainer", "ridge")
    alpha: Any = _with_default("alpha", 0.01)
    early_stopping: bool = _with_default("early_stopping", False)


_LAG_COUNT = Kind("a number of recent steps", integer(1, MAX_LAG).read)


@dataclass(eq=False, repr=False, kw_only=True)
class ForecastSettings(NetworkSettings):
    horizon: int = setting(1, integer(1, MAX_HORIZON), "Steps to forecast.")
    lags: Any = setting(
        "auto",
        AUTO | _LAG_COUNT | several(integer(1, 100_000), "a list such as (1, 2, 24)", most=MAX_LAG),
        "Past steps used as inputs; 1 is the latest value. 'auto' chooses on validation rows.",
    )
    strategy: str = setting(
        "direct", one_of("direct", "recursive"), "One output for each step, or one step fed back into the inputs."
    )
    season: Any = setting("auto", AUTO | integer(1), "Steps in one season.")
    target: str | None = setting(None, NONE | TEXT, "Column to forecast; the last one if not given.")
    date: str | None = setting(None, NONE | TEXT, "Column of dates; found if not given.")
    day_first: Any = setting("auto", AUTO | FLAG, "Whether 01/02/2024 is the first of February.")
    past_inputs: tuple[str, ...] = setting((), TEXTS, "Other columns whose past values are inputs.")
    known_inputs: tuple[str, ...] = setting((), TEXTS, "Columns whose future values are known, and are inputs.")

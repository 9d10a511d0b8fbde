"""Settings of the models that build on the network: extreme learning machines and forecasters."""

import re
from dataclasses import dataclass, field
from typing import Any

from fastswarm.settings.kinds import AUTO, FLAG, NONE, Kind, integer, one_of, setting, several
from fastswarm.settings.network import NetworkSettings
from fastswarm.settings.reading import DATE_FORMAT, TEXT, TEXTS

MAX_LAG = MAX_HORIZON = 1000
# Each unit of a step as pandas spells it, and as people do
_STEP_UNITS = {
    "ms": "ms msec",
    "s": "s sec second",
    "min": "min minute t",
    "h": "h hr hour",
    "D": "d day",
    "W": "w week",
    "MS": "mo month",
    "QS": "q qs quarter",
    "YS": "y ys year",
}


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


def _read_step(value: Any) -> str:
    if not (match := re.fullmatch(r"([1-9]\d{0,5})? *([A-Za-z]+)", value.strip() if isinstance(value, str) else "")):
        raise ValueError
    word = "month" if match[2] == "MS" else match[2].lower()
    for unit, spellings in _STEP_UNITS.items():
        if any(word == own or (word == f"{own}s" and len(own) > 1) for own in spellings.split()):
            return f"{match[1] or 1}{unit}"
    raise ValueError


_STEP = Kind("a length such as 15min, 1h, day or month", _read_step)
_LAG_COUNT = Kind("a number of recent steps", integer(1, MAX_LAG).read)


@dataclass(eq=False, repr=False, kw_only=True)
class ForecastSettings(NetworkSettings):
    horizon: int = setting(1, integer(1, MAX_HORIZON), "Steps to forecast.")
    lags: Any = setting(
        "auto",
        AUTO | _LAG_COUNT | several(integer(1, 100_000), "a list such as (1, 2, 24)", most=MAX_LAG),
        "Past steps used as inputs; 1 is the latest value. 'auto' takes a window of up to 28 seasons.",
    )
    strategy: str = setting(
        "direct", one_of("direct", "recursive"), "Every step from the history, or one step fed back into the inputs."
    )
    season: Any = setting("auto", AUTO | integer(1), "Steps in one season.")
    target: Any = setting(
        None, NONE | TEXT | TEXTS, "Column or columns to forecast; the last one that holds measurements if not given."
    )
    group: str | None = setting(None, NONE | TEXT, "Column that says which series each row belongs to.")
    date: str | None = setting(None, NONE | TEXT, "Column of dates, or a comma list of their parts; else found.")
    day_first: Any = setting("auto", AUTO | FLAG, "Whether 01/02/2024 is the first of February.")
    date_format: str | None = setting(None, DATE_FORMAT, "How dates are written, if they are not recognised.")
    step: str | None = setting(None, NONE | _STEP, "Average the rows over steps of this length.")
    past_inputs: tuple[str, ...] = setting((), TEXTS, "Other columns whose past values are inputs.")
    known_inputs: tuple[str, ...] = setting((), TEXTS, "Columns whose future values are known, and are inputs.")

"""Settings of the optimisers."""

import pkgutil
from dataclasses import dataclass
from typing import Any

from fastswarm.settings.kinds import (
    AUTO,
    FALLING,
    FLAG,
    NONE,
    POSITIVE,
    SHARE,
    Declared,
    Kind,
    integer,
    number,
    one_of,
    setting,
)

OPTIMISER_NAMES = "random", "pso", "ssa", "ga", "de", "gwo", "woa", "dbo"
_PREFIXES = {
    "tent-init-": ("tent", False),
    "logistic-init-": ("logistic", False),
    "sobol-init-": ("sobol", False),
    "tent-": ("tent", True),
    "logistic-": ("logistic", True),
    "": ("uniform", False),
}


def split_method(method: str) -> tuple[str, str, bool]:
    """ "tent-init-ssa" gives the optimiser "ssa", the start "tent" and no perturbation."""
    prefix = next(prefix for prefix in _PREFIXES if method.startswith(prefix))
    return method.removeprefix(prefix), *_PREFIXES[prefix]


def _read_method(value: Any) -> Any:
    if isinstance(value, type):
        return value
    if ":" in str(value):
        try:
            return pkgutil.resolve_name(value)
        except (ImportError, AttributeError) as error:
            raise ValueError from error
    name = str(value).strip().lower()
    if name != "none" and split_method(name)[0] not in OPTIMISER_NAMES:
        raise ValueError
    return name


METHOD = Kind(
    f"'none', one of {', '.join(OPTIMISER_NAMES)} (with an optional prefix such as tent- or tent-init-), "
    "or an Optimiser class (as text, module:Class)",
    _read_method,
)
POPULATION = integer(1, 100_000)
GENERATIONS = integer(0)


@dataclass(eq=False, repr=False, kw_only=True)
class SwarmSettings(Declared):
    search: Any = setting("tent-ssa", METHOD, "The optimiser.")
    population: Any = setting(30, POPULATION, "Individuals in the swarm.")
    generations: Any = setting(50, GENERATIONS, "Generations after the starting one.")
    max_evaluations: int | None = setting(
        None, integer(1) | NONE, "Run for exactly this many evaluations, instead of counting generations."
    )
    init: str = setting(
        "auto", one_of("auto", "uniform", "tent", "logistic", "sobol"), "Starting points; 'auto' follows `search`."
    )
    perturbation: bool | str = setting(
        "auto", AUTO | FLAG, "Try chaotic moves around the best after each generation; 'auto' follows `search`."
    )
    perturbation_share: float = setting(0.2, SHARE, "Share of the swarm that tries a chaotic move.")
    perturbation_amplitude: tuple[float, float] = setting((0.3, 0.05), FALLING, "Its reach, as a share of the range.")
    tent_noise: float = setting(1e-4, number(0, 1, exclusive=True), "Noise inside the chaotic recurrence.")
    inertia: tuple[float, float] = setting((0.9, 0.6), FALLING, "PSO: inertia in the first and last generation.")
    c1: float = setting(1.5, number(0), "PSO: pull towards a particle's own best.")
    c2: float = setting(1.5, number(0), "PSO: pull towards the swarm's best.")
    max_velocity: float = setting(0.2, POSITIVE, "PSO: speed limit, as a share of the range.")
    producer_share: float = setting(0.2, SHARE, "SSA: share of birds that produce.")
    scout_share: float = setting(0.1, SHARE, "SSA: share of birds that scout.")
    safety_threshold: float = setting(0.8, SHARE, "SSA: alarm values below this are safe.")
    crossover_rate: float = setting(0.9, SHARE, "GA and DE: chance of crossover.")
    mutations: float = setting(1.0, number(0), "GA: mutated coordinates per child, on average.")
    differential_weight: float = setting(0.5, number(0, 2), "DE: the factor F.")

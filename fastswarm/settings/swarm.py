"""Settings of the optimisers."""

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
    integer,
    number,
    one_of,
    setting,
)
from fastswarm.settings.methods import CHAOTIC_MAPS, METHOD, RANDOM_STEPS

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
        "auto", one_of("auto", "uniform", "sobol", *CHAOTIC_MAPS), "Starting points; 'auto' follows `search`."
    )
    opposition: bool | str = setting(
        "auto", AUTO | FLAG, "Start from the better half of the points and their opposites; 'auto' follows `search`."
    )
    perturbation: bool | str = setting(
        "auto",
        AUTO | FLAG | one_of(*RANDOM_STEPS),
        "Try moves around the best after each generation, chaotic ones if true; 'auto' follows `search`.",
    )
    perturbation_share: float = setting(0.2, SHARE, "Share of the swarm that tries such a move.")
    perturbation_amplitude: tuple[float, float] = setting(
        (0.3, 0.05), FALLING, "A chaotic move's reach, as a share of the range."
    )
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
    starting_population: Any = setting(
        "auto", AUTO | integer(4, 100_000), "L-SHADE: individuals at the start; 'auto' follows the budget."
    )

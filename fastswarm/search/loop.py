"""The generation loop and its history."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fastswarm.kernels.swarm import summarise
from fastswarm.search.chaos import Chaos, perturb, starting_points
from fastswarm.search.methods import resolve_method
from fastswarm.search.optimiser import Objective
from fastswarm.settings.swarm import SwarmSettings


class Generation(NamedTuple):
    generation: int  # 0 is the starting population
    evaluations: int
    best_fitness: float
    mean_fitness: float
    diversity: float


class Search:
    """Iterate over it to run it; it pauses after each generation."""

    def __init__(
        self, objective: Objective, low: np.ndarray, high: np.ndarray, settings: SwarmSettings, rng: np.random.Generator
    ) -> None:
        kind, self._init, self._perturbs = resolve_method(settings)
        if settings.population < kind.smallest_population:
            raise ValueError(f"population must be at least {kind.smallest_population} for {kind.__name__}")
        self.optimiser = optimiser = kind(objective, low, high, settings, rng)
        self._chaos = Chaos(rng, settings.tent_noise, tent=self._init != "logistic")
        self.history: list[Generation] = []
        self.cost = optimiser.cost + self._perturbs * optimiser.share_of(settings.perturbation_share)
        if settings.max_evaluations:
            optimiser.generations = max(0, math.ceil((settings.max_evaluations - optimiser.size) / self.cost))

    @property
    def planned_evaluations(self) -> int:
        optimiser = self.optimiser
        return optimiser.settings.max_evaluations or optimiser.size + optimiser.generations * self.cost

    def __iter__(self) -> Iterator[Generation]:
        optimiser = self.optimiser
        optimiser.move_to(starting_points(optimiser, self._init, self._chaos))
        optimiser.start()
        yield self._record()
        budgeted = bool(optimiser.settings.max_evaluations)
        while not optimiser.exhausted if budgeted else len(self.history) <= optimiser.generations:
            before = optimiser.evaluations
            optimiser.progress = min(1.0, (len(self.history) - 1) / max(1, optimiser.generations - 1))
            optimiser.step()
            if optimiser.evaluations == before and not optimiser.exhausted:
                raise ValueError(f"{type(optimiser).__name__}.step evaluated no point")
            if self._perturbs:
                perturb(optimiser, self._chaos)
            yield self._record()

    def rescore(self) -> None:
        """Call between generations when the objective has changed."""
        optimiser = self.optimiser
        if not optimiser.exhausted:
            optimiser.best_fitness = math.inf
            optimiser.evaluate(optimiser.best[None].copy())
            optimiser.rescore()

    def _record(self) -> Generation:
        optimiser = self.optimiser
        shape = optimiser.size, len(optimiser.span)
        if optimiser.positions.shape != shape or len(optimiser.fitness) != optimiser.size:
            raise ValueError(f"positions must keep the shape {shape}, with one fitness each")
        spread = summarise(optimiser.positions, optimiser.fitness, optimiser.span, *np.zeros((2, shape[1])))
        self.history.append(Generation(len(self.history), optimiser.evaluations, optimiser.best_fitness, *spread))
        return self.history[-1]

"""L-SHADE (Tanabe and Fukunaga, 2014): differential evolution that learns F and CR while its population shrinks."""

from typing import Any

import numpy as np

from fastswarm.kernels.evolution import learn_rates, shade_trials
from fastswarm.search.optimiser import Optimiser

MEMORY = 6  # H
ARCHIVE = 2.6  # times the population
ELITE = 0.11  # p
LAST_POPULATION = 4
PER_DIMENSION = 18  # individuals at the start, for the paper's budget
_EVALUATIONS_EACH = 200  # that a smaller budget leaves for each of them


class LShade(Optimiser):
    smallest_population = LAST_POPULATION
    max_evaluations: int

    def __init__(self, *arguments: Any) -> None:
        """Its generations get cheaper, so it counts evaluations: as many as a steady population would make."""
        super().__init__(*arguments)
        self.max_evaluations = self.settings.max_evaluations or self.size * (self.generations + 1)
        self._first_size = self.settings.starting_population
        if self._first_size == "auto":
            self._first_size = max(
                self.size, min(PER_DIMENSION * len(self.low), self.max_evaluations // _EVALUATIONS_EACH)
            )
        self._resize(self._first_size)

    @property
    def cost(self) -> int:
        """The mean over its generations."""
        surplus = self._first_size - LAST_POPULATION
        return round(surplus / np.log(self._first_size / LAST_POPULATION)) if surplus else LAST_POPULATION

    def start(self) -> None:
        self.memory = np.full((MEMORY, 2), 0.5)  # the means of F and CR
        self.archive = self.positions[:0].copy()
        self._turn = 0

    def step(self) -> None:
        rng = self.rng
        parents = self.positions.copy()
        before = self.fitness.copy()
        elite = before.argsort(kind="stable")[: max(2, self.share_of(ELITE))]
        rates = np.empty((self.size, 2))
        trials = rng.random(parents.shape)
        draws = rng.random((self.size, 6))
        normals = rng.standard_normal(self.size)
        shade_trials(parents, self.archive, elite, self.memory, self.low, self.high, draws, normals, rates, trials)
        after = self.evaluate(trials)
        is_kept = after <= before
        self.positions[is_kept] = trials[is_kept]
        self.fitness[is_kept] = after[is_kept]
        if learn_rates(rates, before, after, self.memory[self._turn]):
            self._turn = (self._turn + 1) % MEMORY
            self.archive = np.concatenate([self.archive, parents[after < before]])
        self._shrink()

    def _shrink(self) -> None:
        size = round(self._first_size + (LAST_POPULATION - self._first_size) * self.evaluations / self.max_evaluations)
        if size < self.size:
            kept = self.fitness.argsort(kind="stable")[:size]
            self.positions = self.positions[kept]
            self.fitness = self.fitness[kept]
            self._resize(size)
        if len(self.archive) > (most := round(ARCHIVE * size)):
            self.archive = self.archive[self.rng.permutation(len(self.archive))[:most]]

    def _resize(self, size: int) -> None:
        self.size = size
        self.everyone = np.arange(size)

"""Grey wolf optimiser (Mirjalili, Mirjalili and Lewis, 2014), as in the authors' GWO.m."""

import numpy as np

from fastswarm.kernels.hunting import elect_leaders, move_wolves
from fastswarm.search.optimiser import Optimiser


class GreyWolf(Optimiser):
    smallest_population = 3

    def start(self) -> None:
        self.leaders = self.positions[:3].copy()  # alpha, beta and delta; any wolves will do until they are elected
        self.leader_fitness = np.full(3, np.inf)

    def step(self) -> None:
        self._elect()
        draws = self.rng.random((2, 3, *self.positions.shape))
        move_wolves(self.positions, self.leaders, 2 * (1 - self.elapsed), draws)
        self.move_to(self.positions)

    def rescore(self) -> None:
        self._elect()
        fitness = self.evaluate(self.leaders)
        order = fitness.argsort(kind="stable")
        self.leaders = self.leaders[order]
        self.leader_fitness = fitness[order]
        self.fitness[:] = np.inf

    def _elect(self) -> None:
        elect_leaders(self.positions, self.fitness, self.leaders, self.leader_fitness)

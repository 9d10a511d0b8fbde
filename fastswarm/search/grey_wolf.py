"""Grey wolf optimiser (Mirjalili, Mirjalili and Lewis, 2014)."""

import numpy as np

from fastswarm.search.optimiser import Optimiser


class GreyWolf(Optimiser):
    smallest_population = 3

    def start(self) -> None:
        self.leaders = self.positions[:0]
        self.leader_fitness = self.fitness[:0]

    def step(self) -> None:
        self._elect()
        r1, r2 = self.rng.random((2, 3, *self.positions.shape))
        leaders = self.leaders[:, None]
        distance = np.abs(2 * r2 * leaders - self.positions)  # D = |C X_p - X|
        self.move_to((leaders - self.between(2, 0) * (2 * r1 - 1) * distance).mean(axis=0))  # X_p - A D

    def rescore(self) -> None:
        self._elect()
        self.leader_fitness = self.evaluate(self.leaders)
        self.fitness[:] = np.inf

    def _elect(self) -> None:
        """Alpha, beta and delta are the three best points so far."""
        fitness = np.concatenate([self.leader_fitness, self.fitness])
        top = fitness.argsort(kind="stable")[:3]
        self.leaders = np.vstack([self.leaders, self.positions])[top]
        self.leader_fitness = fitness[top]

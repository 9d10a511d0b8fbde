"""Differential evolution, DE/rand/1/bin (Storn and Price, 1997)."""

import numpy as np

from fastswarm.search.optimiser import Optimiser


class DifferentialEvolution(Optimiser):
    smallest_population = 4

    def step(self) -> None:
        rng = self.rng
        x = self.positions
        # Three distinct partners: each draw skips over the individuals already taken.
        taken = self.everyone[None]
        for left in range(self.size - 1, self.size - 4, -1):
            partner = rng.integers(left, size=self.size)
            for earlier in np.sort(taken, axis=0):
                partner += partner >= earlier
            taken = np.vstack([taken, partner])
        mutant = x[taken[1]] + self.settings.differential_weight * (x[taken[2]] - x[taken[3]])
        crosses = rng.random(x.shape) < self.settings.crossover_rate
        crosses[self.everyone, rng.integers(x.shape[1], size=self.size)] = True
        self.try_moves(np.where(crosses, mutant, x))

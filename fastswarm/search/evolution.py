"""Differential evolution, DE/rand/1/bin (Storn and Price, 1997)."""

from fastswarm.kernels.evolution import rand_trials
from fastswarm.search.optimiser import Optimiser


class DifferentialEvolution(Optimiser):
    smallest_population = 4

    def step(self) -> None:
        settings = self.settings
        trials = self.rng.random(self.positions.shape)
        draws = self.rng.random((self.size, 4))
        rand_trials(self.positions, settings.differential_weight, settings.crossover_rate, draws, trials)
        self.try_moves(trials)

"""A real-coded genetic algorithm: binary tournaments, BLX-0.5 crossover (Eshelman and Schaffer, 1993),
non-uniform mutation (Michalewicz, 1992) and one elite.
"""

import numpy as np

from fastswarm.search.optimiser import Optimiser

BLEND = 0.5
MUTATION_DECAY = 5


class GeneticAlgorithm(Optimiser):
    def step(self) -> None:
        rng = self.rng
        shape = self.positions.shape
        first, second = rng.integers(self.size, size=(2, 2, self.size))
        mother, father = self.positions[np.where(self.fitness[first] <= self.fitness[second], first, second)]
        crosses = rng.random((self.size, 1)) < self.settings.crossover_rate
        children = mother + crosses * ((1 + 2 * BLEND) * rng.random(shape) - BLEND) * (father - mother)

        mutates = rng.random(shape) < self.settings.mutations / shape[1]
        bound = np.where(rng.random(shape) < 0.5, self.low, self.high)
        reach = 1 - rng.random(shape) ** ((1 - self.progress) ** MUTATION_DECAY)
        elite = self.best
        elite_fitness = self.best_fitness
        self.move_to(children + mutates * reach * (bound - children))
        if elite_fitness < self.fitness.min():
            worst = self.fitness.argmax()
            self.positions[worst] = elite
            self.fitness[worst] = elite_fitness

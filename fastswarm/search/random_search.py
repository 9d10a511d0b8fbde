"""Random search: the control that every swarm has to beat at equal cost."""

from fastswarm.search.optimiser import Optimiser


class RandomSearch(Optimiser):
    smallest_population = 1

    def step(self) -> None:
        self.move_to(self.low + self.rng.random(self.positions.shape) * self.span)

    def rescore(self) -> None:
        """Only the best point is remembered, and the loop rescores that."""

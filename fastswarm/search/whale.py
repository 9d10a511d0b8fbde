"""Whale optimisation (Mirjalili and Lewis, 2016), as in the authors' WOA.m. The spiral constant b is 1."""

from fastswarm.kernels.hunting import move_whales
from fastswarm.search.optimiser import Optimiser


class Whale(Optimiser):
    def step(self) -> None:
        draws = self.rng.random((4, self.size))
        move_whales(self.positions, self.best, self.elapsed, draws, self.rng.random(self.positions.shape))
        self.move_to(self.positions)

"""Whale optimisation (Mirjalili and Lewis, 2016), with the spiral constant b = 1."""

import numpy as np

from fastswarm.search.optimiser import Optimiser


class Whale(Optimiser):
    def step(self) -> None:
        x = self.positions
        r1, r2, p, turn = self.rng.random((4, self.size, 1))
        a = self.between(2, 0) * (2 * r1 - 1)
        turn = 2 * turn - 1
        prey = np.where(np.abs(a) < 1, self.best, x[self.rng.integers(self.size, size=self.size)])
        encircling = prey - a * np.abs(2 * r2 * prey - x)
        spiral = np.abs(self.best - x) * np.exp(turn) * np.cos(2 * np.pi * turn) + self.best
        self.move_to(np.where(p < 0.5, encircling, spiral))

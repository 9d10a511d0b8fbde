"""Dung beetle optimiser (Xue and Shen, 2023). A beetle's position is the best that it has found."""

import numpy as np

from fastswarm.search.optimiser import Optimiser

ROLE_ENDS = np.array([6, 12, 19]) / 30  # of 30 beetles, 6 roll, 6 breed, 7 forage and 11 steal
DEFLECTION = 0.1  # k
LIGHT = 0.3  # b
THEFT = 0.5  # S
CLEAR_PATH = STRAIGHT = 0.9  # chances of rolling rather than dancing, and of alpha = 1


class DungBeetle(Optimiser):
    smallest_population = 5

    def start(self) -> None:
        self.roles = np.split(self.everyone, [self.share_of(end) for end in ROLE_ENDS])
        self.previous = self.positions[self.roles[0]]

    def step(self) -> None:
        rng = self.rng
        rollers, brood, foragers, thieves = self.roles
        x = self.positions[rollers]
        path, deviation, angle = rng.random((3, len(rollers), 1))
        light = np.abs(x - self.positions[self.fitness.argmax()])
        rolled = x + np.where(deviation < STRAIGHT, 1, -1) * DEFLECTION * self.previous + LIGHT * light
        danced = x + np.tan(np.pi * angle) * np.abs(x - self.previous)
        self.previous = x
        moves = np.where(path < CLEAR_PATH, rolled, danced)
        scores = self.try_moves(moves, rollers)
        local = moves[scores.argmin()]  # X*, the best of this generation so far

        x = self.positions[brood]
        low, high = self._around(local)
        b1, b2 = rng.random((2, *x.shape))
        laid = np.clip(local + b1 * (x - low) + b2 * (x - high), low, high)

        x = self.positions[foragers]
        low, high = self._around(self.best)
        foraged = x + rng.standard_normal((len(x), 1)) * (x - low) + rng.random(x.shape) * (x - high)

        x = self.positions[thieves]
        stolen = self.best + THEFT * rng.standard_normal(x.shape) * (np.abs(x - local) + np.abs(x - self.best))
        self.try_moves(np.vstack([laid, foraged, stolen]), self.everyone[len(rollers) :])

    def _around(self, centre: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """centre (1 - R) to centre (1 + R), in order also where the centre is negative."""
        reach = np.abs(centre) * self.between(1, 0)
        return np.maximum(centre - reach, self.low), np.minimum(centre + reach, self.high)

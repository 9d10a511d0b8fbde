"""Sparrow search (Xue and Shen, 2020). A bird's position is the best that it has found."""

import numpy as np

from fastswarm.kernels.swarm import move_producers, move_scouts, move_scroungers
from fastswarm.search.optimiser import Optimiser


class SparrowSearch(Optimiser):
    @property
    def cost(self) -> int:
        return self.size + self.share_of(self.settings.scout_share)

    def start(self) -> None:
        self._moves = np.empty_like(self.positions)

    def step(self) -> None:
        rng = self.rng
        birds = self.positions
        dimensions = len(self.low)
        ranked = self.fitness.argsort(kind="stable")
        count = self.share_of(self.settings.producer_share)
        worst = birds[ranked[-1]].copy()
        q = rng.standard_normal(self.size)

        safe = rng.random() < self.settings.safety_threshold
        moves = self._moves[:count]
        move_producers(birds, ranked[:count], safe, 1 - rng.random(count), q, self.generations, moves)
        producer = moves[self.try_moves(moves, ranked[:count]).argmin()]

        coins = rng.random((max(0, self.size // 2 - count), dimensions))
        moves = self._moves[count:]
        move_scroungers(birds, ranked[count:], producer, worst, coins, q[count:], moves)
        self.try_moves(moves, ranked[count:])

        scouts = rng.permutation(self.size)[: self.share_of(self.settings.scout_share)]
        moves = self._moves[: len(scouts)]
        move_scouts(birds, self.fitness, scouts, rng.standard_normal(moves.shape), 2 * rng.random() - 1, moves)
        self.try_moves(moves, scouts)

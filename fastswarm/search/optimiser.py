"""What every optimiser shares: bounds, the best point, the evaluation count and the population."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from fastswarm.kernels import swarm
from fastswarm.settings.swarm import SwarmSettings

Objective = Callable[[np.ndarray], np.ndarray]


class Optimiser(ABC):
    """Subclass this and write `step`. Lower fitness is better.

    `positions` [individual][coordinate] and `fitness` are evaluated before `start` is called.
    `progress` runs from 0 in the first generation to 1 in the last. Draw only from `rng`.
    """

    smallest_population = 2
    positions: np.ndarray
    fitness: np.ndarray

    def __init__(
        self, objective: Objective, low: np.ndarray, high: np.ndarray, settings: SwarmSettings, rng: np.random.Generator
    ) -> None:
        self.low = low
        self.high = high
        self.span = high - low
        self.settings = settings
        self.rng = rng
        self.size = settings.population
        self.generations = settings.generations
        self.progress = 0.0
        self.everyone = np.arange(self.size)
        self.best = (low + high) / 2
        self.best_fitness = math.inf
        self.evaluations = 0
        self.max_evaluations = settings.max_evaluations  # if None, the generations are counted
        self._objective = objective

    def start(self) -> None:  # noqa: B027
        """Set up any state beyond the population."""

    @abstractmethod
    def step(self) -> None:
        """Move the population through one generation."""

    @property
    def cost(self) -> int:
        """Evaluations per generation, which sets the pace of `progress` under `max_evaluations`."""
        return self.size

    @property
    def elapsed(self) -> float:
        """The share of the generations that lie before this one. Unlike `progress`, it never reaches 1."""
        return self.progress * (1 - 1 / max(1, self.generations))

    @property
    def exhausted(self) -> bool:
        return self.max_evaluations is not None and self.evaluations >= self.max_evaluations

    def evaluate(self, points: np.ndarray) -> np.ndarray:
        """Clip `points` in place and score them. NaN, and any point past the budget, scores infinity."""
        if points.ndim != 2 or points.shape[1] != len(self.low):
            raise ValueError(f"points must have shape (n, {len(self.low)}), not {points.shape}")
        swarm.clip(points, self.low, self.high)
        count = (
            len(points) if self.max_evaluations is None else min(len(points), self.max_evaluations - self.evaluations)
        )
        scores = np.empty(len(points))
        scores[count:] = np.inf
        if count:
            scores[:count] = self._objective(points[:count])
            self.evaluations += count
            leader = swarm.rank_failures_last(scores)
            if scores[leader] < self.best_fitness:
                self.best = points[leader].copy()
                self.best_fitness = float(scores[leader])
        return scores

    def move_to(self, points: np.ndarray) -> None:
        """Replace the whole population, for better or worse."""
        self.positions = np.ascontiguousarray(points, np.float64)
        if len(self.positions) != self.size:
            raise ValueError(f"the population has {self.size} individuals, not {len(self.positions)}")
        self.fitness = self.evaluate(self.positions)

    def try_moves(self, moves: np.ndarray, who: np.ndarray | None = None) -> np.ndarray:
        """Score one move for each of `who` (default: everyone), and keep those that improve."""
        moves = np.ascontiguousarray(moves, np.float64)
        scores = self.evaluate(moves)
        who = self.everyone if who is None else np.ascontiguousarray(who, np.intp)
        swarm.keep_better(self.positions, self.fitness, who, moves, scores)
        return scores

    def rescore(self) -> None:
        """Score again whatever is remembered, because the objective has changed."""
        self.fitness = self.evaluate(self.positions)

    def share_of(self, fraction: float) -> int:
        """That fraction of the population, rounded, and at least one."""
        return max(1, int(fraction * self.size + 0.5))

    def between(self, first: float, last: float) -> float:
        """A setting that moves linearly over the generations."""
        return first + (last - first) * self.progress

"""The search's objective: score individuals by a short training, and keep the best as candidates."""

import math
from dataclasses import replace

import numpy as np

from fastswarm.training.candidates import Candidate, best_first, epochs_of
from fastswarm.training.context import Context
from fastswarm.training.folds import Folds
from fastswarm.training.space import Proposals, Space


class Fitness:
    def __init__(self, context: Context, space: Space) -> None:
        self._context = context
        self._space = space
        self.folds = context.folds
        self.candidates: list[Candidate] = []  # best first
        self.unfinished: Proposals | None = None  # those in training, if the search is stopped
        self.diverged = 0

    def __call__(self, points: np.ndarray) -> np.ndarray:
        plan = self._context.plan.fitness
        proposals = self._space.propose(points)
        self.unfinished = proposals
        if plan.learning_rate:
            proposals.learners.records["learning_rate"] = plan.learning_rate
        if plan.epochs:
            rows = self.folds.train(proposals.designs)
            epochs = epochs_of(proposals.designs, plan.epochs, self.folds.count)
            for _ in plan.trainer.train(proposals.learners, rows, epochs, self._context.team):
                pass
        scores = self._context.score(proposals.designs, proposals.learners, self.folds)
        self.admit(proposals, scores, plan.epochs)
        return scores

    def admit(self, proposals: Proposals, scores: np.ndarray, epochs: int) -> None:
        """Let `proposals` compete for a place among the candidates."""
        places = self._context.plan.search.candidates
        folds = self.folds.count
        listed = scores.tolist()
        self.diverged += listed.count(math.inf)
        for index in sorted(range(len(listed)), key=listed.__getitem__)[:places]:
            to_beat = self.candidates[-1].score if len(self.candidates) == places else math.inf
            if listed[index] >= to_beat:
                break
            learners = proposals.learners[index * folds : (index + 1) * folds]
            if proposals.borrowed:
                learners = learners.copy()
            start = proposals.starts[index].copy()
            design = proposals.designs[index]
            newcomer = Candidate(listed[index], design, learners, start, design.epochs(epochs))
            self.candidates = best_first([*self.candidates, newcomer])[:places]
        self.unfinished = None

    def use(self, folds: Folds) -> None:
        """Score on other rows from now on. Earlier scores cannot be compared with those, so any newcomer wins."""
        self.folds = folds
        self.candidates = [replace(candidate, score=math.inf) for candidate in self.candidates]

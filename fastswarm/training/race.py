"""The race phase: candidates train on in ever longer rounds, and fewer go into each."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fastswarm.training.candidates import Candidate, best_first
from fastswarm.training.context import Context
from fastswarm.training.learners import Learners
from fastswarm.training.plan import RACE_FACTOR, RacePlan


def race(context: Context, plan: RacePlan, candidates: Sequence[Candidate]) -> list[Candidate]:
    """All the candidates, best first, each as its best round left it."""
    standings = list(candidates)
    running = standings
    places = len(standings)
    for number, epochs in enumerate(plan.round_epochs, 1):
        improved, finished = _round(context, plan, running, epochs, f"Race {number} epochs")
        standings = best_first([improved.get(candidate, candidate) for candidate in standings])
        places = max(context.plan.fewest_candidates, places // RACE_FACTOR)
        running = [candidate for candidate in standings[:places] if candidate in improved.values()]
        if not (finished and running):
            break
    return standings


def _round(
    context: Context, plan: RacePlan, running: list[Candidate], epochs: int, title: str
) -> tuple[dict[Candidate, Candidate], bool]:
    """What became of each candidate that the round improved, and whether the round was finished."""
    designs = [candidate.design for candidate in running]
    learners = Learners.joined([context.resumed(candidate) for candidate in running])
    finished = False
    with context.clock.phase("race"):
        for done in context.plan.trainer.train(learners, context.folds.train(designs), epochs, context.team):
            context.report(title, done, epochs)
        finished = True
    improved = {}
    if not context.clock.interrupted:
        with context.clock.phase("race", has_deadline=False):  # a part of a round may still be a gain
            scores = context.score(designs, learners, context.folds)
            for candidate, score, own in zip(running, scores, learners.in_runs_of(context.folds.count), strict=True):
                if score < (candidate.score if plan.keeps_best_round else math.inf):
                    improved[candidate] = replace(candidate, score=score, learners=own, epochs=epochs)
    return improved, finished and not context.clock.interrupted

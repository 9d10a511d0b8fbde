"""The race phase: the best candidates train on in ever longer rounds, and fewer go into each."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fastswarm.training.candidates import Candidate, best_first, epochs_of
from fastswarm.training.context import Context
from fastswarm.training.learners import Learners
from fastswarm.training.plan import RacePlan

_WORTH_ANOTHER_ROUND = 0.95  # a candidate's score after a round, against before it


def race(context: Context, plan: RacePlan, candidates: Sequence[Candidate]) -> list[Candidate]:
    """All the candidates, best first. When stopping early, each stands as it was after every one of its rounds."""
    standings = list(candidates)
    rising = standings
    for number, (places, epochs) in enumerate(plan.rounds, 1):
        running = [candidate for candidate in standings[:places] if candidate in rising]
        if not running:
            break
        trained, finished = _round(context, running, epochs, f"Race {number} epochs")
        if plan.stops_early:
            rising = [new for old, new in trained.items() if new.score < _WORTH_ANOTHER_ROUND * old.score]
        else:
            rising = list(trained.values())
            standings = [candidate for candidate in standings if candidate not in trained]
        standings = best_first([*standings, *trained.values()])
        if not finished:
            break
    return standings


def _round(
    context: Context, running: list[Candidate], epochs: int, title: str
) -> tuple[dict[Candidate, Candidate], bool]:
    """What became of each candidate that did not diverge, and whether the round was finished."""
    designs = [candidate.design for candidate in running]
    learners = Learners.joined([context.resumed(candidate) for candidate in running])
    own_epochs = epochs_of(designs, epochs, context.folds.count)
    finished = False
    with context.clock.phase("race"):
        for done in context.plan.trainer.train(learners, context.folds.train(designs), own_epochs, context.team):
            context.report(title, done, np.max(own_epochs))
        finished = True
    trained = {}
    if not context.clock.interrupted:
        with context.clock.phase("race", has_deadline=False):  # a part of a round may still be a gain
            scores = context.score(designs, learners, context.folds)
            for candidate, score, own in zip(running, scores, learners.in_runs_of(context.folds.count), strict=True):
                if score < math.inf:
                    trained[candidate] = replace(
                        candidate, score=score, learners=own, epochs=candidate.design.epochs(epochs)
                    )
    return trained, finished and not context.clock.interrupted

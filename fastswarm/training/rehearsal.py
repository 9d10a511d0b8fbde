"""What a recipe does in place of a race: the final training, without the validation rows.

Those rows then give its length and its honest errors.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fastswarm.kernels.blocks.measures import LOSS
from fastswarm.training.candidates import Candidate
from fastswarm.training.context import Context
from fastswarm.training.learners import Learners
from fastswarm.training.plan import RehearsalPlan


def rehearse(context: Context, plan: RehearsalPlan, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The same candidates in the same order, each trained again from its start."""
    rehearsed = list(candidates)
    learners = Learners.joined([candidate.restarted() for candidate in candidates])
    with context.clock.phase("race"):
        if plan.keeps_best_epoch:
            _keep_best_epochs(context, plan, learners, rehearsed)
        else:
            _keep_last_epoch(context, plan, learners, rehearsed)
    return rehearsed


def _keep_last_epoch(context: Context, plan: RehearsalPlan, learners: Learners, rehearsed: list[Candidate]) -> None:
    rows = context.folds.train([candidate.design for candidate in rehearsed])
    for done in context.plan.trainer.train(learners, rows, plan.epochs, context.team):
        context.report("Validation epochs", done, plan.epochs)
    for index, own in enumerate(learners.in_runs_of(context.folds.count)):
        if own.are_finite():
            rehearsed[index] = replace(rehearsed[index], learners=own, epochs=plan.epochs)


def _keep_best_epochs(context: Context, plan: RehearsalPlan, learners: Learners, rehearsed: list[Candidate]) -> None:
    """The judge is the loss. It is smoother than an error rate, on whose plateaus training would stop too soon."""
    designs = [candidate.design for candidate in rehearsed]
    by_candidate = learners.in_runs_of(context.folds.count)
    least_losses = np.full(len(rehearsed), np.inf)
    last_gain = 0
    for done in context.plan.trainer.train(learners, context.folds.train(designs), plan.epochs, context.team, pause=1):
        context.report("Validation epochs", done, plan.epochs)
        losses = context.measure(learners, context.folds.valid(designs), len(designs))[:, LOSS]
        for index in np.flatnonzero(losses < least_losses):
            least_losses[index] = losses[index]
            rehearsed[index] = replace(rehearsed[index], learners=by_candidate[index].copy(), epochs=done)
            last_gain = done
        if plan.patience is not None and done - last_gain >= plan.patience:
            return

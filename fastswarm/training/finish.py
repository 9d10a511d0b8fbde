"""The last phase: each seat's network trains on all the rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fastswarm.kernels.blocks.measures import LOSS
from fastswarm.model.network import Network
from fastswarm.training.candidates import Candidate, Seat
from fastswarm.training.context import SAMPLE_ROWS, Context
from fastswarm.training.learners import Learners
from fastswarm.training.plan import FinishPlan
from fastswarm.training.rows import TrainingRows


@dataclass(frozen=True, eq=False)
class Finished:
    networks: list[Network]  # one for each seat
    loss_curve: np.ndarray  # of the first
    diverged: bool


def finish(context: Context, seats: Sequence[Seat]) -> Finished:
    """A network whose training diverged, or was cut short while it was worse, gives way to what it was before."""
    earlier = Learners.joined([seat.pick(seat.candidate.learners) for seat in seats])
    if context.clock.interrupted:
        return Finished([earlier.network(index) for index in range(len(seats))], np.zeros(0), diverged=False)
    final, loss_curve = _train(context, seats)

    sample = _rows(seats, context.data.all_rows[:SAMPLE_ROWS])
    before = earlier.measure(sample, context.team)[:, LOSS]
    after = final.measure(sample, context.team)[:, LOSS]
    was_cut_short = context.clock.stopped_by is not None
    is_no_worse = after <= before
    has_not_diverged = after < 100 * before + 1
    kept = is_no_worse if was_cut_short else has_not_diverged
    diverged = not was_cut_short and not kept.all()
    if diverged and not seats[0].candidate.epochs:
        raise ValueError("the training diverged; lower learning_rate or weight_bounds, or choose another scaling")
    networks = [(final if kept[index] else earlier).network(index) for index in range(len(seats))]
    return Finished(networks, loss_curve, diverged)


def _train(context: Context, seats: Sequence[Seat]) -> tuple[Learners, np.ndarray]:
    plan = context.plan
    begin = Candidate.restarted if plan.finish.restarts else context.resumed
    learners = Learners.joined([seat.pick(begin(seat.candidate)) for seat in seats])
    learners.records["seed"] ^= np.arange(len(learners))  # seats that hold the same network go their own ways
    epochs = np.array([_epochs(plan.finish, seat.candidate) for seat in seats])
    curves = np.zeros((len(learners), epochs.max()))
    context.folds.unpack_training()  # so that two scaled copies of a large table never exist together
    rows = _rows(seats, context.data.all_rows)
    done = 0
    with context.clock.phase("final"):
        for done in plan.trainer.train(learners, rows, epochs, context.team, curves):
            context.report("Final epochs", done, epochs.max())
        unseen = Learners.joined([candidate.learners for candidate, _ in seats])
        held_out = context.folds.valid([candidate.design for candidate, _ in seats])
        plan.trainer.calibrate(learners, unseen, held_out, context.team)
    return learners, curves[0, : min(done, epochs[0])].copy()


def _epochs(plan: FinishPlan, candidate: Candidate) -> int:
    return plan.epochs or max(1, math.ceil(plan.share * candidate.epochs))


def _rows(seats: Sequence[Seat], order: np.ndarray) -> list[TrainingRows]:
    tables = [seat.candidate.design.table for seat in seats]
    shared = {table: TrainingRows(table, order) for table in set(tables)}
    return [shared[table] for table in tables]

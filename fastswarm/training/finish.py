"""The last phase: each seat's network trains on all the rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fastswarm.kernels.blocks.measures import LOSS
from fastswarm.model.network import Network
from fastswarm.training.candidates import Candidate, Seat
from fastswarm.training.checkpoints import Checkpoints
from fastswarm.training.context import Context
from fastswarm.training.learners import Learners, Rates
from fastswarm.training.plan import FinishPlan
from fastswarm.training.rows import SAMPLE_ROWS, TrainingRows

_CLEARLY_BETTER = 0.95


@dataclass(frozen=True, eq=False)
class Finished:
    networks: list[Network]  # one for each seat
    loss_curve: np.ndarray  # of the first
    diverged: bool


def finish(context: Context, seats: Sequence[Seat]) -> Finished:
    plan = context.plan.finish
    finished = _attempt(context, seats, Candidate.restarted if plan.restarts else context.resumed)
    if plan.retries and not (context.clock.stopped_by or finished.diverged):
        return _retried(context, seats, finished)
    return finished


def as_seated(seats: Sequence[Seat]) -> Finished:
    """Without a final training."""
    return Finished([candidate.learners.network(fold) for candidate, fold in seats], np.zeros(0), diverged=False)


def _retried(context: Context, seats: Sequence[Seat], finished: Finished) -> Finished:
    """A network is in a poor minimum if a rehearsed one fits all the rows better. Then that one trains on instead."""
    stand_ins = {}
    for index, (seat, network) in enumerate(zip(seats, finished.networks, strict=True)):
        final = Learners.of(network.architecture, network.weights[None], Rates())
        losses = _losses(context, [seat], Learners.joined([final, seat.candidate.learners]))
        if losses[1:].min() < _CLEARLY_BETTER * losses[0]:
            stand_ins[index] = Seat(seat.candidate, int(losses[1:].argmin()))
    if not stand_ins:
        return finished
    again = _attempt(context, list(stand_ins.values()), context.resumed)
    networks = dict(enumerate(finished.networks)) | dict(zip(stand_ins, again.networks, strict=True))
    curves = [finished.loss_curve, again.loss_curve] if 0 in stand_ins else [finished.loss_curve]
    return Finished(list(networks.values()), np.concatenate(curves), again.diverged)


def _attempt(context: Context, seats: Sequence[Seat], begin: Callable[[Candidate], Learners]) -> Finished:
    """A network whose training diverged or was cut short gives way to what it was before, if that was better."""
    if context.clock.interrupted:
        return as_seated(seats)
    earlier = Learners.joined([seat.pick(seat.candidate.learners) for seat in seats])
    final = Learners.joined([seat.pick(begin(seat.candidate)) for seat in seats])
    final.records["seed"] ^= np.arange(len(final))  # seats that hold the same network go their own ways
    checkpoints = Checkpoints(context.plan.trainer, final, _rows(seats, context.data.all_rows), context.team)
    before = _losses(context, seats, earlier)
    at_first = _losses(context, seats, final) if context.plan.finish.restarts else before
    loss_curve = _train(context, seats, final, checkpoints)

    is_sound = _losses(context, seats, final) < np.maximum(100 * before + 1, at_first)
    was_cut_short = context.clock.stopped_by is not None
    diverged = not was_cut_short and not is_sound.all()
    if diverged and not seats[0].candidate.epochs:
        raise ValueError("the training diverged; lower learning_rate or weight_bounds, or choose another scaling")
    checkpoints.go_back()
    kept = is_sound & (not was_cut_short)
    if not kept.all():
        kept |= _losses(context, seats, final) <= before
    networks = [(final if kept[index] else earlier).network(index) for index in range(len(seats))]
    return Finished(networks, loss_curve, diverged)


def _train(context: Context, seats: Sequence[Seat], learners: Learners, checkpoints: Checkpoints) -> np.ndarray:
    """Return the first seat's loss curve."""
    plan = context.plan
    epochs = np.array([_epochs(plan.finish, seat.candidate) for seat in seats])
    curves = np.zeros((len(learners), epochs.max()))
    context.folds.unpack_training()  # so that two scaled copies of a large table never exist together
    done = 0
    with context.clock.phase("final"):
        for done in checkpoints.train(epochs, curves):
            context.report("Final epochs", done, epochs.max())
        unseen = Learners.joined([candidate.learners for candidate, _ in seats])
        held_out = context.folds.valid([candidate.design for candidate, _ in seats])
        plan.trainer.calibrate(learners, unseen, held_out, context.team)
    curve = curves[0, : min(done, epochs[0])].copy()
    return np.trim_zeros(curve, "b") if context.clock.stopped_by else curve


def _epochs(plan: FinishPlan, candidate: Candidate) -> int:
    if candidate.stops:
        return candidate.epochs
    return plan.epochs or max(1, math.ceil(plan.share * candidate.epochs))


def _losses(context: Context, seats: Sequence[Seat], learners: Learners) -> np.ndarray:
    """On a sample of all the rows."""
    return learners.measure(_rows(seats, context.data.all_rows[:SAMPLE_ROWS]), context.team)[:, LOSS]


def _rows(seats: Sequence[Seat], order: np.ndarray) -> list[TrainingRows]:
    tables = [seat.candidate.design.table for seat in seats]
    shared = {table: TrainingRows(table, order) for table in set(tables)}
    return [shared[table] for table in tables]

"""What the gradient trainers share: their jobs, and how threads share them out."""

import heapq
from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from fastswarm.arithmetic import ceil_div
from fastswarm.kernels import descent
from fastswarm.kernels.machine.host import TILE
from fastswarm.kernels.machine.parallel import SLICE_FLOPS, Team
from fastswarm.kernels.machine.pointers import aligned_zeros, slice_addresses
from fastswarm.training.learners import Learners, count_parts
from fastswarm.training.rows import TrainingRows
from fastswarm.training.trainer import Epochs, Trainer

_SHARED_STEP_FLOPS = 5e5  # a smaller step is over before the threads have met
_MOST_PARTIAL_BYTES = 64 << 20


class Descent(Trainer):
    is_adam: ClassVar[bool] = True
    variance_decay: ClassVar[float] = 0.999
    can_climb = True

    def train(
        self,
        learners: Learners,
        rows: Sequence[TrainingRows],
        epochs: Epochs,
        team: Team,
        curves: np.ndarray | None = None,
        pause: int = 0,
    ) -> Iterator[int]:
        jobs = learners.jobs(descent.DESCENT, rows)
        return self._descend(jobs, learners, rows, epochs, team, curves, pause)

    def _descend(
        self,
        jobs: np.ndarray,
        learners: Learners,
        rows: Sequence[TrainingRows],
        epochs: Epochs,
        team: Team,
        curves: np.ndarray | None,
        pause: int,
    ) -> Iterator[int]:
        jobs["adam"] = self.is_adam
        jobs["momentum"] = self.momentum
        jobs["variance_decay"] = self.variance_decay
        batch = self.batch_size if self.takes_batches and self.batch_size < max(map(len, rows)) else 0
        if self.takes_batches:
            jobs["batch"] = batch
            jobs["cycle_steps"] = epochs * _steps_per_epoch(learners, rows, batch)
        return take_steps(jobs, learners, rows, epochs, team, curves, pause, batch)


def take_steps(
    jobs: np.ndarray,
    learners: Learners,
    rows: Sequence[TrainingRows],
    epochs: Epochs,
    team: Team,
    curves: np.ndarray | None,
    pause: int,
    batch: int = 0,
) -> Iterator[int]:
    """As `Trainer.train`, given DESCENT records that say how to update."""
    longest = max(map(len, rows))
    alters_inputs = learners.records["input_noise"].any() or learners.records["swap_noise"].any()
    _scale_ahead(rows, bool(batch or alters_inputs), team)
    most_epochs = epochs if isinstance(epochs, int) else int(epochs.max())
    most_steps = ceil_div(longest, batch) if batch else 1
    steps = _steps_per_epoch(learners, rows, batch)
    jobs["cycle_start"] = learners.records["step"]
    if curves is not None:
        jobs["curve"] = slice_addresses(curves.reshape(len(learners), most_epochs))

    step_flops = (batch or longest) * learners.flops_per_row
    parts = max([count_parts(batch or len(selection)) for selection in rows])
    loads = learners.costs if isinstance(epochs, int) else (epochs * learners.costs).tolist()
    advance = _advance_together if _shares_rows(loads, parts, step_flops, team) else _advance_whole
    stride = pause or max(1, int(SLICE_FLOPS * team.size / (step_flops * most_steps)))
    for before in range(0, most_epochs, stride):
        done = min(before + stride, most_epochs)
        stop = jobs["cycle_start"] + _own_epochs(jobs, epochs, done, most_epochs) * steps
        jobs["step"] = learners.records["step"]
        jobs["stop"] = stop
        advance(jobs, learners, (done - before) * most_steps, parts, step_flops, team)
        learners.records["step"] = stop
        yield done


def _own_epochs(jobs: np.ndarray, epochs: Epochs, done: int, most: int) -> Epochs:
    """How far each learner is when the longest is at `done`. Cycles keep in step, so that no thread idles."""
    if done == most:
        return epochs
    return epochs * done // most if jobs["cycle_steps"].any() else np.minimum(epochs, done)


def _steps_per_epoch(learners: Learners, rows: Sequence[TrainingRows], batch: int) -> Epochs:
    return np.resize([ceil_div(len(selection), batch) for selection in rows], len(learners)) if batch else 1


def _scale_ahead(rows: Sequence[TrainingRows], gathers_each_step: bool, team: Team) -> None:
    for selection in rows:
        if gathers_each_step:
            selection.prescale()
        else:
            selection.pack(team)


def _shares_rows(loads: list[int], parts: int, step_flops: int, team: Team) -> bool:
    """Whether threads should share each step's rows rather than take whole networks. The result is the same."""
    if parts == 1 or step_flops < _SHARED_STEP_FLOPS * len(loads):
        return False
    is_uneven = busiest(sorted(loads, reverse=True), team.size) > 1.1 * sum(loads) / team.size
    return is_uneven or step_flops > SLICE_FLOPS * len(loads)


def busiest(loads: Sequence[float], threads: int) -> float:
    """The most work that one thread gets, when each takes the next load as it comes free."""
    totals = [0.0] * threads
    for load in loads:
        heapq.heapreplace(totals, totals[0] + load)
    return max(totals)


def _advance_whole(jobs: np.ndarray, learners: Learners, steps: int, parts: int, step_flops: int, team: Team) -> None:
    if learners.architectures[0] is not learners.architectures[-1]:  # longest first, so that threads finish together
        jobs = jobs[np.argsort((jobs["step"] - jobs["stop"]) * learners.costs, kind="stable")]
    stride = max(1, int(SLICE_FLOPS * len(jobs) / step_flops))
    if steps <= stride:
        team.run(descent.train, jobs, 1, learners.scratch, steps * step_flops)
        return
    stop = jobs["stop"].copy()
    for _ in range(0, steps, stride):
        jobs["stop"] = np.minimum(stop, jobs["step"] + stride)
        team.run(descent.train, jobs, 1, learners.scratch, stride * step_flops)
        jobs["step"] = jobs["stop"]


def _advance_together(
    jobs: np.ndarray, learners: Learners, steps: int, parts: int, step_flops: int, team: Team
) -> None:
    """Each network gets a thread, and threads that are left over or finish early join the others."""
    floats = parts * (max(architecture.length for architecture in learners.architectures) + TILE)
    part_flops = step_flops / (parts * len(jobs))
    at_once = max(1, int(min(len(jobs), _MOST_PARTIAL_BYTES / (4 * floats), SLICE_FLOPS / part_flops)))
    buffers = aligned_zeros(at_once, 2 * descent.COUNTERS + floats)
    counters = buffers.view(np.int64)
    for first in range(0, len(jobs), at_once):
        some = jobs[first : first + at_once]
        some["counters"] = slice_addresses(counters)[: len(some)]
        some["buffers"] = some["counters"] + descent.COUNTERS * counters.itemsize
        stride = max(1, int(SLICE_FLOPS * min(team.size, parts * len(some)) / (part_flops * len(some))))
        for ticket in range(0, 2 * parts * steps, stride):  # a step has at most two tickets per part
            counters[:, [descent.TAKEN, descent.DONE]] = ticket
            some["last_ticket"] = ticket + stride
            team.run(descent.train_together, some, min(parts, team.size), learners.scratch)

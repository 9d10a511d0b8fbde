"""Ridge regression of the output layer alone, which makes a network an extreme learning machine."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import minimize_scalar

from fastswarm.kernels import ridge
from fastswarm.kernels.blocks.measures import LOSS
from fastswarm.kernels.blocks.normal_equations import MOST_GRAM_BYTES
from fastswarm.kernels.machine.host import CHUNK, PITCH, TILE
from fastswarm.kernels.machine.parallel import Team
from fastswarm.kernels.machine.pointers import slice_addresses
from fastswarm.limits import MAX_MARQUARDT_WEIGHTS, require_at_most
from fastswarm.model.architecture import Architecture
from fastswarm.model.layers.dense import Dense
from fastswarm.training.learners import Learners
from fastswarm.training.rows import TrainingRows
from fastswarm.training.trainer import Epochs, Trainer


class Ridge(Trainer):
    solves_last_layer = True

    @classmethod
    def require_architecture(cls, architecture: Architecture) -> None:
        *hidden, last = architecture.layers
        if not hidden or not isinstance(last, Dense):
            raise ValueError("a ridge solve needs a hidden layer, and a dense layer after it")
        require_at_most(last.inputs, MAX_MARQUARDT_WEIGHTS, "hidden units for a ridge solve", "use fewer")

    def train(
        self,
        learners: Learners,
        rows: Sequence[TrainingRows],
        epochs: Epochs,
        team: Team,
        curves: np.ndarray | None = None,
        pause: int = 0,
    ) -> Iterator[int]:
        for selection in rows:
            selection.pack(team)
        all_jobs = learners.jobs(ridge.RIDGE, rows)
        size = max([shape.layers[-1].inputs for shape in learners.architectures]) + 1 + rows[0].table.head.outputs
        steps = max(selection.chunks for selection in rows) + size
        step_flops = CHUNK * (learners.flops_per_row // len(learners) + size * size)
        scratch = learners.scratch + size * (PITCH + TILE)
        at_once = min(len(learners), max(team.size, MOST_GRAM_BYTES // (8 * size * size)))
        grams = np.empty((at_once, size * size))
        for first in range(0, len(learners), at_once):
            jobs = all_jobs[first : first + at_once]
            jobs["gram"] = slice_addresses(grams)[: len(jobs)]
            team.run_in_stretches(ridge.fit_output_layer, jobs, steps, 1, scratch, len(jobs) * steps * step_flops)
        if curves is not None:
            curves[:, 0] = learners.measure(rows, team)[:, LOSS] / len(rows[0])
        yield 1

    def calibrate(self, final: Learners, unseen: Learners, rows: Sequence[TrainingRows], team: Team) -> None:
        """Least-squares class scores are not logits: scale them by the factor that gives the least held-out loss."""
        if final.architectures[0].head.is_least_squares:
            return

        def loss(factor: float) -> float:
            trial = unseen.copy()
            _scale_last_layer(trial, factor)
            return float(trial.measure(rows, team)[:, LOSS].sum())

        best = minimize_scalar(loss, bounds=(0.5, 30), options={"xatol": 0.05})
        _scale_last_layer(final, float(best.x))


def _scale_last_layer(learners: Learners, factor: float) -> None:
    for index, architecture in enumerate(learners.architectures):
        learners.weights(index)[architecture.spans[-1]] *= factor


TRAINER = Ridge

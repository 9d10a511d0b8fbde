"""Keep a training from ending on a spike, by going back to the best weights that it passed through."""

from collections.abc import Iterator, Sequence

import numpy as np

from fastswarm.arithmetic import ceil_div
from fastswarm.kernels.blocks.measures import LOSS, WEIGHT
from fastswarm.kernels.machine.parallel import Team
from fastswarm.training.learners import NOISES, Learners
from fastswarm.training.rows import SAMPLE_ROWS, TrainingRows
from fastswarm.training.trainer import Epochs, Trainer

_CHECKS = 100
_LEAST_PAUSE_IN_A_CYCLE = 5  # epochs; a cosine cycle comes to rest by itself, so it is checked less
_NOISY_TOLERANCE = 1.5  # with batches or noise, a training does not minimise quite what is measured here


class Checkpoints:
    """Iterate over `train`, and then call `go_back`, also if the training was cut short."""

    def __init__(self, trainer: Trainer, learners: Learners, rows: Sequence[TrainingRows], team: Team) -> None:
        self._trainer = trainer
        self._learners = learners
        self._rows = rows
        self._team = team
        self._judged_rows = rows
        if trainer.takes_batches:
            samples = {selection: selection.first(SAMPLE_ROWS) for selection in rows}
            self._judged_rows = [samples[selection] for selection in rows]
        self._row_counts = np.resize([len(selection) for selection in rows], len(learners))
        self._least = np.full(len(learners), np.inf)
        self._best_weights: dict[int, np.ndarray] = {}

    def train(self, epochs: Epochs, curves: np.ndarray | None = None) -> Iterator[int]:
        """As `Trainer.train`."""
        trainer = self._trainer
        if not trainer.can_climb:
            yield from trainer.train(self._learners, self._rows, epochs, self._team, curves)
            return
        pause = ceil_div(int(np.max(epochs)), _CHECKS)
        if trainer.takes_batches:
            pause = max(pause, _LEAST_PAUSE_IN_A_CYCLE)
        self._note()
        for done in trainer.train(self._learners, self._rows, epochs, self._team, curves, pause):
            self._note()
            yield done

    def go_back(self) -> None:
        if not self._best_weights:
            return
        records = self._learners.records
        is_noisy = self._trainer.takes_batches | np.any([records[noise] for noise in NOISES], axis=0)
        is_good = self._objectives() <= self._least * np.where(is_noisy, _NOISY_TOLERANCE, 1)
        for index, weights in self._best_weights.items():
            if not is_good[index]:
                self._learners.weights(index)[:] = weights

    def _note(self) -> None:
        objectives = self._objectives()
        for index in np.flatnonzero(objectives < self._least).tolist():
            self._least[index] = objectives[index]
            self._best_weights[index] = self._learners.weights(index).copy()

    def _objectives(self) -> np.ndarray:
        sums = self._learners.measure(self._judged_rows, self._team)
        with np.errstate(all="ignore"):
            penalties = self._learners.records["alpha"] * self._learners.weight_norms() / 2
            return sums[:, LOSS] / sums[:, WEIGHT] + penalties / self._row_counts

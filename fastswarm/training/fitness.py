"""Score individuals by a short training, and remember the best with the training they have had."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from fastswarm.kernels.blocks.losses import ABSOLUTE, ERRORS, LOSS, SQUARED, WEIGHT
from fastswarm.kernels.machine.parallel import Team
from fastswarm.networks.group import Group
from fastswarm.networks.rows import Rows, Table
from fastswarm.settings.network import NetworkSettings
from fastswarm.tables.splits import Split
from fastswarm.training.space import Batch, Design, Space
from fastswarm.training.trainers import make_trainer

Measure = Callable[[Group, Sequence[Rows], Team], np.ndarray]  # as `Group.measure`

_TIE_BREAK = 1e-7  # times a number below 1: less than one row's worth of error rate
_SMALL_CELLS = 100_000


class Folds:
    """Training and validation rows of every fold, for each of the space's tables."""

    def __init__(self, tables: Sequence[Table], splits: Sequence[Split]) -> None:
        self.count = len(splits)
        self._train = [[Rows(table, train) for train, _ in splits] for table in tables]
        self._valid = [[Rows(table, valid) for _, valid in splits] for table in tables]

    def train(self, designs: Sequence[Design]) -> list[Rows]:
        return self._deal(self._train, designs)

    def valid(self, designs: Sequence[Design]) -> list[Rows]:
        return self._deal(self._valid, designs)

    def pack_validation(self, team: Team, always: bool) -> None:
        for rows in (rows for table in self._valid for rows in table):
            if always or len(rows) * rows.table.inputs < _SMALL_CELLS:
                rows.pack(team)

    def unpack_training(self) -> None:
        for rows in (rows for table in self._train for rows in table):
            rows.unpack()

    @staticmethod
    def _deal(rows: list[list[Rows]], designs: Sequence[Design]) -> list[Rows]:
        return rows[0] if len(rows) == 1 else [fold for design in designs for fold in rows[design.table]]


@dataclass
class Candidate:
    """An individual worth keeping: one trained network per fold."""

    score: float
    design: Design
    networks: Group
    start: np.ndarray  # the first network's starting weights
    epochs: int  # the length of its best spell of training


@dataclass
class Fitness:
    """The search's objective."""

    space: Space
    folds: Folds
    team: Team
    keep: int
    measure: Measure = Group.measure
    leaders: list[Candidate] = field(default_factory=list)
    unfinished: Batch | None = None
    diverged: int = 0

    def __post_init__(self) -> None:
        settings = self.space.settings
        self._trainer = make_trainer(settings.fitness_trainer or settings.trainer, settings)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        settings = self.space.settings
        designs, group, *_ = self.unfinished = self.space.build(points, self.folds.count)
        if settings.fitness_learning_rate:
            group.records["learning_rate"] = settings.fitness_learning_rate
        if settings.fitness_epochs:
            for _ in self._trainer.train(group, self.folds.train(designs), settings.fitness_epochs, self.team):
                pass
        scores = self.score(designs, group, self.folds)
        self.admit(scores, settings.fitness_epochs)
        return scores

    def admit(self, scores: np.ndarray, epochs: int) -> None:
        """Let the batch in progress compete for a place among the leaders."""
        assert self.unfinished
        designs, group, starts, borrowed = self.unfinished
        count = self.folds.count
        listed = scores.tolist()
        self.diverged += listed.count(np.inf)
        for index in sorted(range(len(listed)), key=listed.__getitem__)[: self.keep]:
            if listed[index] >= (self.leaders[-1].score if len(self.leaders) == self.keep else np.inf):
                break
            networks = group[index * count : (index + 1) * count]
            networks = networks.copy() if borrowed else networks
            self.leaders.append(Candidate(listed[index], designs[index], networks, starts[index].copy(), epochs))
            self.leaders = sorted(self.leaders, key=lambda candidate: candidate.score)[: self.keep]
        self.unfinished = None

    def score(self, designs: Sequence[Design], group: Group, folds: Folds) -> np.ndarray:
        """One out-of-fold score per design; infinity if any of its networks has diverged."""
        settings = self.space.settings
        share = self.space.settings.fitness_train_share
        scores = _error(self.measure(group, folds.valid(designs), self.team), designs, settings)
        if share:
            train = _error(self.measure(group, folds.train(designs), self.team), designs, settings)
            scores = (1 - share) * scores + share * train
        return np.fmin(scores, np.inf)


def _error(sums: np.ndarray, designs: Sequence[Design], settings: NetworkSettings) -> np.ndarray:
    if len(sums) > len(designs):
        sums = sums.reshape(len(designs), -1, sums.shape[1]).sum(axis=1)
    means = sums / sums[:, WEIGHT, None]
    if settings.fitness == "cross-entropy":
        return means[:, LOSS]
    if settings.fitness == "error-rate":
        return means[:, ERRORS] + _TIE_BREAK * (1 - 1 / (1 + means[:, LOSS]))
    return means[:, SQUARED if settings.fitness == "mse" else ABSOLUTE] / designs[0].architecture.sizes[-1]

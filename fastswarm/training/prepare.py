"""The first phase: scale a problem's columns, decide the automatic settings, and hold rows out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fastswarm.kernels.machine.parallel import Team
from fastswarm.limits import MAX_CLASSES, MAX_ROWS, require_at_most
from fastswarm.model.columns import Columns
from fastswarm.model.committee import Committee, identity_scale
from fastswarm.model.head import Head
from fastswarm.model.network import Member, Network
from fastswarm.settings.network import ClassifierSettings, NetworkSettings
from fastswarm.tables.copies import copy_groups, joined
from fastswarm.tables.splits import Split, Splitter, oversampled
from fastswarm.training import automatic
from fastswarm.training.alarms import AlarmGoal
from fastswarm.training.learners import Learners
from fastswarm.training.reduction import Reduction
from fastswarm.training.rows import TrainingRows, TrainingTable
from fastswarm.training.scaling import (
    add_bins,
    column_ranges,
    fit_inputs,
    fit_target_scale,
    linear_inputs,
)
from fastswarm.training.validation import validation_splits

Measure = Callable[[Learners, Sequence[TrainingRows], Team], np.ndarray]  # as `Learners.measure`


@dataclass(frozen=True, eq=False)
class Problem:
    """What there is to learn, from training rows only."""

    features: Columns
    levels: list[int]  # per feature: its number of categories, or 0 for a number
    targets: np.ndarray  # [row][target], or class indices
    head: Head
    row_weights: np.ndarray | None = None
    groups: np.ndarray | None = None
    split: Split | None = None  # training and validation rows, if the caller chooses them
    measure: Measure | None = None  # in place of the error on single rows
    periods: Mapping[int, Sequence[float]] | None = None  # of the features that are dates or times
    alarm: AlarmGoal | None = None
    earns_finish: Callable[[Committee], bool] | None = None  # asked of the networks before their final training

    @property
    def labels(self) -> np.ndarray | None:
        return self.targets if self.head.classes else None

    @property
    def answers(self) -> np.ndarray:
        """`targets` as [row][column], whether it has one dimension or two."""
        return self.targets.reshape(len(self.targets), -1)

    def kept_together(self) -> np.ndarray | None:
        """Group numbers that keep the groups whole, and copies of a row with it."""
        if self.split:
            return None
        return joined(self.groups, copy_groups(list(self.features.vectors), list(self.answers.T)))

    def table(self, inputs: np.ndarray, target_scale: np.ndarray) -> TrainingTable:
        answers = self.answers
        if self.head.classes:
            answers = answers.astype(np.float32)
        targets = linear_inputs(*target_scale[:, : self.head.target_columns])
        weights = self.row_weights
        if weights is not None:
            weights = (weights / weights.mean()).astype(np.float32)
        return TrainingTable(self.features, inputs, Columns(answers), targets, self.head, weights)

    def balanced(self, rows: np.ndarray, settings: NetworkSettings, rng: np.random.Generator) -> np.ndarray:
        """Rows to train on, oversampled if the settings say so."""
        if isinstance(settings, ClassifierSettings) and settings.oversample:
            return oversampled(rows, self.targets, rng)
        return rows


@dataclass(frozen=True, eq=False)
class Prepared:
    settings: NetworkSettings  # with the "auto"s decided
    size: automatic.Size
    table: TrainingTable
    binned_table: TrainingTable | None  # the same with bins, if the search chooses between them
    splits: list[Split]  # the folds
    rehearsal_splits: list[Split]  # the same list, unless it has to choose a penalty or needs rows of its own
    groups: np.ndarray | None  # of the rows that stay together
    all_rows: np.ndarray  # what the final training sees
    ranges: np.ndarray  # [lowest, highest][feature]
    target_scale: np.ndarray  # [centre, spread][output]
    reduction: Reduction | None
    measure: Measure | None

    @property
    def head(self) -> Head:
        return self.table.head

    def member(self, table: TrainingTable, network: Network) -> Member:
        """A network that was trained on `table`, as one that takes the problem's own columns."""
        return self.reduction.member(network) if self.reduction else Member(table.inputs, network)


def prepare(problem: Problem, asked: NetworkSettings, seed: int, rng: np.random.Generator, team: Team) -> Prepared:
    n_rows = problem.features.n_rows
    require_at_most(n_rows, MAX_ROWS, "rows", "train on a sample")
    require_at_most(problem.head.outputs, MAX_CLASSES, "classes or targets", "is the task right?")
    ranges = column_ranges(problem.features)
    target_scale = _target_scale(problem, asked.scaling)
    table = problem.table(_inputs(problem, ranges, asked.scaling), target_scale)
    splitter = Splitter(n_rows, rng, problem.labels, problem.kept_together(), ordered=not asked.shuffle)
    reduction = None
    if asked.reduction != "none":
        reduction = Reduction.fit(table, splitter.rows, asked.reduction, asked.reduced_features, seed, team)
        table = reduction.apply(table, team)

    groups = None if problem.groups is None else len(np.unique(problem.groups))
    events = int(np.count_nonzero(problem.targets == problem.alarm.index)) if problem.alarm else None
    size = automatic.Size(n_rows, len(table.inputs), problem.head, groups, events)
    settings = automatic.decide(asked, size)
    binned_table = None
    if settings.bins == "auto":
        binned_table = _with_bins(table, ranges, automatic.bins_for(len(table.inputs)))
    elif settings.bins:
        table = _with_bins(table, ranges, settings.bins)

    splits, rehearsal_splits = validation_splits(splitter, settings, size, problem.split)
    all_rows = rng.permutation(n_rows) if problem.split else splitter.rows
    splits = [(problem.balanced(train, settings, rng), valid) for train, valid in splits]
    all_rows = problem.balanced(all_rows, settings, rng)
    rehearsal_splits = [(problem.balanced(train, settings, rng), valid) for train, valid in rehearsal_splits] or splits
    return Prepared(
        settings=settings,
        size=size,
        table=table,
        binned_table=binned_table,
        splits=splits,
        rehearsal_splits=rehearsal_splits,
        groups=splitter.groups,
        all_rows=all_rows,
        ranges=ranges,
        target_scale=target_scale,
        reduction=reduction,
        measure=problem.measure,
    )


def _inputs(problem: Problem, ranges: np.ndarray, scaling: str) -> np.ndarray:
    if (np.abs(ranges) > 1e300).any():
        raise ValueError("the features hold an infinite value; replace it with a number or make it missing")
    return fit_inputs(problem.features, ranges, problem.levels, scaling, problem.periods)


def _target_scale(problem: Problem, scaling: str) -> np.ndarray:
    if problem.head.classes:
        return identity_scale(problem.head.outputs)
    return fit_target_scale(problem.answers, scaling)


def _with_bins(table: TrainingTable, ranges: np.ndarray, bins: int) -> TrainingTable:
    return replace(table, inputs=add_bins(table.inputs, table.features, ranges, bins))

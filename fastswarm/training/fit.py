"""From encoded columns to a trained committee."""

import time
from dataclasses import dataclass, replace

import numpy as np

from fastswarm.kernels.machine.parallel import Team
from fastswarm.kernels.records import RAMP
from fastswarm.limits import MAX_CLASSES, MAX_MARQUARDT_WEIGHTS, MAX_ROWS, require_at_most, require_memory
from fastswarm.networks.columns import Columns
from fastswarm.networks.committee import Committee, Member
from fastswarm.networks.group import Group
from fastswarm.networks.rows import Rows, Table
from fastswarm.progress import progress
from fastswarm.settings.network import NetworkSettings
from fastswarm.tables.splits import Split, Splitter, oversampled, shuffled_rows
from fastswarm.training import plan
from fastswarm.training.fitness import Measure
from fastswarm.training.pipeline import Outcome, Training
from fastswarm.training.reduction import Reduction
from fastswarm.training.scaling import add_bins, column_ranges, fit_inputs, fit_target_scale, linear_inputs
from fastswarm.training.seating import held_out_errors, held_out_rows
from fastswarm.training.space import RATES, Space, untrained
from fastswarm.training.trainers import make_trainer

MOST_VALIDATION_ROWS = 100_000


@dataclass
class Problem:
    """Training rows only."""

    features: Columns
    levels: list[int]  # per feature: its number of categories, or 0 for a number
    targets: np.ndarray  # [row][target], or class indices
    classes: int = 0
    row_weights: np.ndarray | None = None
    groups: np.ndarray | None = None
    split: Split | None = None  # training and validation rows, if the caller chooses them
    clips_inputs: bool = False  # hold inputs at the ends of their training range
    measure: Measure | None = None  # in place of the error on single rows


@dataclass
class Fit:
    committee: Committee
    held_out: Committee  # the finalists' first-fold networks, which have not seen that fold's validation rows
    start: Member  # the winner before any training
    ranges: np.ndarray  # [lowest, highest][feature]
    residuals: np.ndarray  # held-out absolute errors, sorted, [row][target]; none for classes
    settings: NetworkSettings  # with the "auto"s decided
    outcome: Outcome
    reduction: Reduction | None


def fit_problem(problem: Problem, settings: NetworkSettings, seed: int) -> Fit:
    began = time.perf_counter()
    team = Team(settings.n_jobs)
    rng = np.random.default_rng(seed)
    features = problem.features
    labels = problem.targets if problem.classes else None
    require_at_most(features.n_rows, MAX_ROWS, "rows", "train on a sample")
    ranges = column_ranges(features)
    table, target_scale = scaled_table(problem, ranges, settings.scaling)
    splitter = Splitter(features.n_rows, rng, labels, problem.groups, ordered=not settings.shuffle)
    inputs = table.input_specs
    reduction = None
    if settings.reduction != "none":
        if settings.bins not in {"auto", 0}:
            raise ValueError("bins and reduction cannot be combined; set bins=0")
        reduction = Reduction.fit(table, splitter.rows, settings.reduction, settings.reduced_features, seed, team)
        table = reduction.apply(table, team)

    settings = plan.resolve(settings, features.n_rows, *table.ends)
    tables = [table]
    if settings.bins:
        bins = plan.bins_for(table.inputs) if settings.bins == "auto" else settings.bins
        binned = replace(table, input_specs=add_bins(inputs, features, ranges, bins))
        tables = [table, binned] if settings.bins == "auto" else [binned]
    splits = [problem.split] if problem.split else _validation_splits(splitter, settings)
    all_rows = rng.permutation(np.concatenate(problem.split)) if problem.split else splitter.rows
    if settings.subset and plan.races(settings):
        splits = [(train[: plan.MOST_RACE_ROWS], valid) for train, valid in splits]
    if labels is not None and getattr(settings, "oversample", False):
        splits = [(oversampled(train, labels, rng), valid) for train, valid in splits]
        all_rows = oversampled(all_rows, labels, rng)

    outcome = train(tables, splits, all_rows, settings, rng, team, began, problem.measure or Group.measure)
    winner = outcome.finalists[0]
    start = Member(
        winner.design.architecture, np.pad(winner.start, (0, winner.design.architecture.n_weights - len(winner.start)))
    )
    if not reduction:
        inputs = tables[max(finalist.design.table for finalist in outcome.finalists)].input_specs

    def shared(member: Member) -> Member:
        return reduction.fold(member) if reduction else _behind(inputs, member)

    held_out = [Member(finalist.design.architecture, finalist.networks.weights(0)) for finalist in outcome.finalists]
    return Fit(
        Committee(inputs, tuple(shared(member) for _, member in outcome.members), target_scale),
        Committee(inputs, tuple(map(shared, held_out)), target_scale),
        shared(start),
        ranges,
        np.zeros((0, 0)) if problem.classes else held_out_residuals(outcome, tables, splits, team) * target_scale[1],
        settings,
        outcome,
        reduction,
    )


def retrain(
    committee: Committee, start: Member, problem: Problem, settings: NetworkSettings, epochs: int
) -> tuple[Committee, np.ndarray]:
    """Train `start` on other rows with the committee's scaling; returns it as a committee, and its loss curve."""
    rng = np.random.default_rng(settings.random_state)
    labels = problem.targets if problem.classes else None
    order = shuffled_rows(problem.features.n_rows, labels, rng)
    if labels is not None and getattr(settings, "oversample", False):
        order = oversampled(order, labels, rng)
    settings = plan.resolve_noise(settings, problem.classes > 0)
    curves = np.zeros((1, max(1, epochs)))
    group = untrained(start.architecture, start.weights[None], {name: getattr(settings, name) for name in RATES})
    rows = Rows(_table(problem, committee.inputs, committee.target_scale), order)
    *_, done = make_trainer(settings.trainer, settings).train(group, [rows], curves.size, Team(settings.n_jobs), curves)
    if not np.isfinite(group.weights(0)).all():
        raise ValueError("the training diverged; check the rows for infinite values, or lower learning_rate")
    return replace(committee, members=(Member(start.architecture, group.weights(0).copy()),)), curves[0, :done]


def scaled_table(problem: Problem, ranges: np.ndarray, scaling: str) -> tuple[Table, np.ndarray]:
    """The table, and the [centre, spread][output] that undo its target scaling."""
    targets = problem.targets.reshape(len(problem.targets), -1)
    require_at_most(problem.classes or targets.shape[1], MAX_CLASSES, "classes or targets", "is the task right?")
    if (np.abs(ranges) > 1e300).any():
        raise ValueError("the features hold an infinite value; replace it with a number or make it missing")
    scale = (
        np.array([[0.0], [1.0]]).repeat(problem.classes, 1) if problem.classes else fit_target_scale(targets, scaling)
    )
    inputs = fit_inputs(problem.features, ranges, problem.levels, scaling)
    if problem.clips_inputs:
        inputs["shape"] = RAMP  # linear inputs map their training range to [0, 1] before the gain
    return _table(problem, inputs, scale), scale


def _table(problem: Problem, inputs: np.ndarray, scale: np.ndarray) -> Table:
    targets = problem.targets.reshape(len(problem.targets), -1)
    weights = problem.row_weights
    if problem.classes:
        targets = targets.astype(np.float32)
        scale = scale[:, :1]
    weights = None if weights is None else (weights / weights.mean()).astype(np.float32)
    return Table(problem.features, inputs, Columns(targets), linear_inputs(*scale), problem.classes, weights)


def train(
    tables: list[Table],
    splits: list[Split],
    all_rows: np.ndarray,
    settings: NetworkSettings,
    rng: np.random.Generator,
    team: Team,
    began: float,
    measure: Measure,
) -> Outcome:
    """Refuse a job that cannot be done, and otherwise do it."""
    space = Space(settings, plan.open_genes(settings, len(all_rows), tables[0].classes > 0), tables, rng)
    largest = space.largest.architecture
    if plan.uses_marquardt(settings):
        what = "weights for Levenberg-Marquardt"
        remedy = "use a smaller network or trainer='minibatch'"
        require_at_most(largest.n_weights, MAX_MARQUARDT_WEIGHTS, what, remedy)
    if "ridge" in {settings.trainer, settings.fitness_trainer}:
        require_at_most(largest.sizes[-2], MAX_MARQUARDT_WEIGHTS, "hidden units for a ridge solve", "use fewer")
    individuals = 0 if settings.search == "none" else settings.population
    networks = individuals * len(splits) + 3 * plan.RACE_FACTOR * settings.n_members
    size = 32 * networks * largest.length + 64 * individuals * len(space.high) + 4 * team.size * largest.scratch
    require_memory(size, f"a swarm of {largest} networks", "use a smaller population or network")
    with progress(settings.verbose) as report:
        return Training(space, splits, all_rows, team, report, measure).run(began)


def held_out_residuals(outcome: Outcome, tables: list[Table], splits: list[Split], team: Team) -> np.ndarray:
    """Sorted absolute errors of the finalists' mean, each fold's networks on the rows that they did not see."""
    orders = held_out_rows(splits)
    errors = sum(held_out_errors(finalist, tables, orders, team) for finalist in outcome.finalists)
    return np.sort(np.abs(errors), axis=0) / len(outcome.finalists)


def _validation_splits(splitter: Splitter, settings: NetworkSettings) -> list[Split]:
    if not splitter.can_split:
        return [(splitter.rows, splitter.rows)]
    if settings.folds > 1:
        splits = splitter.folds(settings.folds)
        # Folds can run out on a tiny table; repeating them keeps the committee's size.
        return [splits[index % len(splits)] for index in range(settings.folds)]
    return [splitter.holdout(min(settings.validation_fraction, MOST_VALIDATION_ROWS / splitter.n_rows))]


def _behind(inputs: np.ndarray, member: Member) -> Member:
    """Give a network that was trained without bins zero weights for them, so that all members share their inputs."""
    if member.architecture.sizes[0] == len(inputs):
        return member
    first = member.architecture.layers(member.weights)[0]
    layer = np.zeros((len(inputs) + 1, first.shape[1]), np.float32)
    layer[np.append(inputs["shape"] != RAMP, True)] = first
    return member.with_first_layer(layer)

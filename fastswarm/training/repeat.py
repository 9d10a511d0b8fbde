"""Repeat only a recipe's final training, on other rows, as `compare --repeat final` does."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.calibration import Calibration
from fastswarm.model.network import Member
from fastswarm.model.table_model import TableModel
from fastswarm.settings.network import ClassifierSettings, NetworkSettings
from fastswarm.tables.splits import shuffled_rows
from fastswarm.training.automatic import trainers
from fastswarm.training.checkpoints import Checkpoints
from fastswarm.training.class_weights import weigh_classes
from fastswarm.training.learners import Learners, Rates
from fastswarm.training.logarithm import with_logarithms
from fastswarm.training.prepare import Problem
from fastswarm.training.rows import TrainingRows
from fastswarm.training.trainer import trainer_named


def has_one_start(settings: NetworkSettings) -> bool:
    """Whether a fit ends in one network, which is the searched start after a training that the settings describe."""
    if settings.racing or settings.n_members != 1 or settings.reduction != "none":
        return False
    _, final = trainers(settings)
    rates_are_fixed = "auto" not in (settings.alpha, settings.learning_rate)
    return rates_are_fixed and not final.solves_last_layer


def repeat_final(model: TableModel, X: pd.DataFrame, y: pd.Series | pd.DataFrame) -> TableModel:
    """The model's start, trained for as long and with the same scaling. It has no intervals."""
    record = model.record
    start = record.start
    settings = (NetworkSettings if model.target.classes is None else ClassifierSettings)(**record.settings)
    problem = with_logarithms(_problem(model, settings, X, y), model.committee.logarithmic)
    rng = np.random.default_rng(record.seed)
    order = problem.balanced(shuffled_rows(len(X), problem.labels, rng), settings, rng)
    rows = TrainingRows(problem.table(start.inputs, model.committee.target_scale), order)
    rates = Rates(*(getattr(record.facts.members[0], name) for name in Rates._fields))
    learners = Learners.of(start.network.architecture, start.network.weights[None], rates)
    trainer = trainer_named(settings.trainer)(settings.momentum, settings.batch_size)
    curves = np.zeros((1, max(1, len(record.loss_curve))))
    checkpoints = Checkpoints(trainer, learners, [rows], Team(settings.n_jobs))
    *_, done = checkpoints.train(curves.size, curves)
    if not learners.are_finite():
        raise ValueError("the training diverged; check the rows for infinite values, or lower learning_rate")
    checkpoints.go_back()
    return replace(
        model,
        committee=replace(model.committee, members=(Member(start.inputs, learners.network(0)),)),
        calibration=Calibration.empty(),
        record=replace(record, loss_curve=curves[0, :done]),
    )


def _problem(model: TableModel, settings: NetworkSettings, X: pd.DataFrame, y: pd.Series | pd.DataFrame) -> Problem:
    columns = model.schema.encode(X).columns
    classes = model.target.classes
    if classes is None:
        return Problem(columns, model.schema.levels, y.to_numpy(float), model.committee.head)
    assert isinstance(settings, ClassifierSettings)
    labels = pd.Index(classes).get_indexer(y)
    if (labels < 0).any():
        raise ValueError("y has a class that the model was not fitted with")
    return Problem(columns, model.schema.levels, labels, model.committee.head, weigh_classes(settings, labels, classes))

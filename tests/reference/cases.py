"""Random networks on random tables."""

from dataclasses import dataclass

import numpy as np

from fastswarm.model.architecture import Architecture
from fastswarm.model.columns import Columns
from fastswarm.model.committee import Committee
from fastswarm.model.heads.softmax import Softmax
from fastswarm.model.heads.squared_error import SquaredError
from fastswarm.model.network import Member, Network
from fastswarm.training.learners import Learners, Rates
from fastswarm.training.rows import TrainingRows, TrainingTable
from fastswarm.training.scaling import linear_inputs
from tests.reference.network import ACTIVATIONS


@dataclass
class Case:
    net: Architecture
    weights: np.ndarray
    data: tuple  # X, y, row weights
    rows: TrainingRows

    def learners(self, count=1, **fields):
        learners = Learners.of(self.net, np.tile(self.weights, (count, 1)), Rates())
        for name, value in fields.items():
            learners.records[name] = value
        return learners

    def committee(self):
        outputs = self.net.head.outputs
        member = Member(self.rows.table.inputs, Network(self.net, self.weights))
        return Committee((member,), np.array([np.zeros(outputs), np.ones(outputs)]))


def make_case(seed, rows=None, sizes=None, classifies=None, activation=None):
    rng = np.random.default_rng(seed)
    rows = rows or int(rng.choice([1, 2, 15, 63, 64, 65, 255, 257, 600]))
    classifies = bool(rng.integers(2)) if classifies is None else classifies
    hidden = rng.choice([1, 2, 3, 5, 6, 7, 11, 17, 33], rng.integers(1, 4))
    sizes = sizes or (int(rng.integers(1, 30)), *map(int, hidden), int(rng.integers(1 + classifies, 9)))
    head = (Softmax if classifies else SquaredError)(sizes[-1])
    net = Architecture.dense(sizes[0], sizes[1:-1], activation or str(rng.choice(list(ACTIVATIONS))), head)
    X = rng.standard_normal((rows, sizes[0])).astype(rng.choice(["f4", "f8"]), order=rng.choice(["C", "F"]))
    y = rng.integers(sizes[-1], size=(rows, 1)).astype(float) if classifies else rng.standard_normal((rows, sizes[-1]))
    row_weights = rng.uniform(0.2, 2, rows).astype("f")
    inputs, targets = (linear_inputs(np.zeros(a.shape[1]), np.ones(a.shape[1])) for a in (X, y))
    table = TrainingTable(Columns(X), inputs, Columns(y), targets, head, row_weights)
    weights = (rng.standard_normal(net.n_weights) / np.sqrt(max(sizes[:-1]))).astype("f")
    data = X.astype(float), y, row_weights.astype(float)
    return Case(net, weights, data, TrainingRows(table, rng.permutation(rows)))

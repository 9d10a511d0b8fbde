"""Random networks on random tables, and the means to watch the memory around every kernel buffer."""

from dataclasses import dataclass

import numpy as np

from fastswarm.networks.architecture import Architecture
from fastswarm.networks.columns import Columns
from fastswarm.networks.group import Group
from fastswarm.networks.rows import Rows, Table
from fastswarm.training.scaling import linear_inputs
from tests.reference.network import ACTIVATIONS


@dataclass
class Case:
    net: Architecture
    weights: np.ndarray
    data: tuple  # X, y, row weights
    rows: Rows

    def group(self, count=1, **fields):
        group = Group.of(self.net, np.tile(self.weights, (count, 1)))
        for name, value in fields.items():
            group.records[name] = value
        return group


def make_case(seed, rows=None, sizes=None, classifies=None, activation=None):
    rng = np.random.default_rng(seed)
    rows = rows or int(rng.choice([1, 2, 15, 63, 64, 65, 255, 257, 600]))
    classifies = bool(rng.integers(2)) if classifies is None else classifies
    hidden = rng.choice([1, 2, 3, 5, 6, 7, 11, 17, 33], rng.integers(1, 4))
    sizes = sizes or (int(rng.integers(1, 30)), *map(int, hidden), int(rng.integers(1 + classifies, 9)))
    net = Architecture(sizes, activation or str(rng.choice(list(ACTIVATIONS))), classifies)
    X = rng.standard_normal((rows, sizes[0])).astype(rng.choice(["f4", "f8"]), order=rng.choice(["C", "F"]))
    y = rng.integers(sizes[-1], size=(rows, 1)).astype(float) if classifies else rng.standard_normal((rows, sizes[-1]))
    row_weights = rng.uniform(0.2, 2, rows).astype("f")
    inputs, targets = (linear_inputs(np.zeros(a.shape[1]), np.ones(a.shape[1])) for a in (X, y))
    table = Table(Columns(X), inputs, Columns(y), targets, sizes[-1] * classifies, row_weights)
    weights = (rng.standard_normal(net.n_weights) / np.sqrt(max(sizes[:-1]))).astype("f")
    return Case(net, weights, (X.astype(float), y, row_weights.astype(float)), Rows(table, rng.permutation(rows)))

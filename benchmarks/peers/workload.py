"""One fitness evaluation, as every peer has to do it: short Adam training, then the validation loss."""

import itertools
from dataclasses import dataclass

import numpy as np

LEARNING_RATE = 0.01
POPULATION = 30


@dataclass(frozen=True)
class Workload:
    rows: int  # training rows of one evaluation
    sizes: tuple[int, ...]
    epochs: int
    bound: float = 1.0

    def __str__(self):
        saturated = "-saturated" if self.bound > 1 else ""
        return f"{self.rows}x{'-'.join(map(str, self.sizes))}{saturated}"

    @property
    def classifies(self):
        return self.sizes[-1] > 1

    @property
    def validation_rows(self):
        return round(self.rows * 15 / 85)

    @property
    def flops(self):
        """Multiplies and adds in the matrix products of the training; biases and activations are not counted."""
        products = [a * b for a, b in itertools.pairwise(self.sizes)]
        return (6 * sum(products) - 2 * products[0]) * self.rows * self.epochs

    def data(self):
        rng = np.random.default_rng(0)
        X = rng.random((self.rows + self.validation_rows, self.sizes[0]), np.float32)
        if self.classifies:
            return X, np.argsort(np.argsort(X[:, :3].sum(1))) * self.sizes[-1] // len(X)
        return X, np.sin(X.sum(1))

    def matrices(self):
        """Training inputs and targets, then validation ones, with rows last: the peers' faster layout."""
        X, y = self.data()
        Y = np.eye(self.sizes[-1], dtype=np.float32)[y] if self.classifies else y[:, None]
        return [np.ascontiguousarray(a[rows].T) for rows in (slice(self.rows), slice(self.rows, None)) for a in (X, Y)]

    def starts(self):
        """Per layer, weights [individual][outputs][inputs] and biases [individual][outputs][1]."""
        rng = np.random.default_rng(1)
        return [
            [rng.uniform(-self.bound, self.bound, (POPULATION, b, n)).astype(np.float32) for n in (a, 1)]
            for a, b in itertools.pairwise(self.sizes)
        ]


STANDARD = [
    Workload(100, (7, 6, 1), 80),
    Workload(816, (12, 10, 1), 80),
    Workload(10_000, (28, 32, 1), 10),
    Workload(200_000, (16, 16, 1), 2),
    Workload(1320, (27, 34, 7), 10),
    Workload(1000, (9, 32, 32, 1), 40),
]
AWKWARD = [
    Workload(2000, (1, 3, 1), 80),
    Workload(65, (5, 17, 1), 80),
    Workload(1500, (500, 17, 1), 10),
    Workload(4000, (16, 42, 26), 10),
    Workload(816, (12, 10, 1), 80, bound=50.0),
    Workload(2048, (64, 200, 200, 1), 4),
]

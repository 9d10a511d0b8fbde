"""Fill the committee's seats with the networks whose held-out errors cancel best."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fastswarm.kernels.machine.parallel import Team
from fastswarm.networks.committee import predict
from fastswarm.networks.rows import Rows, Table
from fastswarm.tables.splits import Split
from fastswarm.training.fitness import Candidate

MOST_RESIDUALS = 5000
_MOST_ERROR_CELLS = 5_000_000  # for all the candidates together

Seat = tuple[Candidate, int]  # and the fold whose network takes the seat


def seat_in_order(leaders: Sequence[Candidate], folds: int, count: int) -> list[Seat]:
    return [(leader, fold) for leader in leaders for fold in range(folds)][:count]


def seat_greedily(
    leaders: Sequence[Candidate], tables: Sequence[Table], splits: Sequence[Split], count: int, team: Team
) -> list[Seat]:
    """The best leader, and then again and again the one that most lowers the squared error of the mean.

    A leader may take several seats, which gives it more weight.
    """
    rows = min(MOST_RESIDUALS, _MOST_ERROR_CELLS // (len(leaders) * tables[0].ends[1]))
    orders = held_out_rows(splits, rows)
    errors = np.array([held_out_errors(leader, tables, orders, team) for leader in leaders])
    if tables[0].row_weights is not None:
        errors *= np.sqrt(tables[0].row_weights[np.concatenate(orders), None])
    seats = []
    taken = Counter[int]()
    for index in cancelling(errors.reshape(len(leaders), -1), count):
        seats.append((leaders[index], (index + taken[index]) % len(splits)))
        taken[index] += 1
    return seats


def cancelling(errors: np.ndarray, count: int) -> list[int]:
    """Row 0, and rows that each keep the running sum shortest. einsum, unlike BLAS, ignores the thread count."""
    chosen = [0]
    total = errors[0].copy()
    squares = np.einsum("ij,ij->i", errors, errors)
    while len(chosen) < count:
        chosen.append(int((squares + 2 * np.einsum("ij,j->i", errors, total)).argmin()))
        total += errors[chosen[-1]]
    return chosen


def held_out_rows(splits: Sequence[Split], most: int = MOST_RESIDUALS) -> list[np.ndarray]:
    return [valid[: max(1, most // len(splits))] for _, valid in splits]


def held_out_errors(
    candidate: Candidate, tables: Sequence[Table], orders: Sequence[np.ndarray], team: Team
) -> np.ndarray:
    """[row][output]: each fold's network on its own `orders`, minus the scaled targets or one-hot classes."""
    table = tables[candidate.design.table]
    outputs = [predict(candidate.networks[k : k + 1], Rows(table, order), team) for k, order in enumerate(orders)]
    answers = Rows(replace(table, input_specs=table.input_specs[:1]), np.concatenate(orders)).read(team)[:, 1:]
    return np.concatenate(outputs) - (answers == np.arange(table.classes) if table.classes else answers)

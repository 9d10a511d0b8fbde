"""Fill the committee's seats."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from fastswarm.training.candidates import Candidate, Seat
from fastswarm.training.context import Context
from fastswarm.training.held_out import MOST_HELD_OUT_ROWS, held_out_errors, held_out_rows

_MOST_ERROR_CELLS = 5_000_000  # for all the candidates together


def seat(context: Context, candidates: Sequence[Candidate]) -> list[Seat]:
    """`candidates` are best first."""
    race = context.plan.race
    if race and race.seats_by_error and not context.clock.interrupted:
        with context.clock.phase("race", has_deadline=False):
            return _by_error(context, candidates)
    by_rank = [Seat(candidate, fold) for candidate in candidates for fold in range(context.folds.count)]
    return by_rank[: context.plan.members]


def _by_error(context: Context, candidates: Sequence[Candidate]) -> list[Seat]:
    """The best candidate, and then again and again the one that most lowers the squared error of the mean.

    A candidate may take several seats, which gives it more weight.
    """
    data = context.data
    by_fold = held_out_rows(data, min(MOST_HELD_OUT_ROWS, _MOST_ERROR_CELLS // (len(candidates) * data.head.outputs)))
    errors = np.array([held_out_errors(candidate, by_fold, context.team) for candidate in candidates])
    if data.table.row_weights is not None:
        errors *= np.sqrt(data.table.row_weights[np.concatenate(by_fold), None])
    seats = []
    taken = Counter[int]()
    for index in cancelling(errors.reshape(len(candidates), -1), context.plan.members):
        seats.append(Seat(candidates[index], (index + taken[index]) % len(by_fold)))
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

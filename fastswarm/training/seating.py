"""Fill the committee's seats."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from fastswarm.training.candidates import Candidate, Seat
from fastswarm.training.context import Context
from fastswarm.training.held_out import HeldOutAnswers, HeldOutErrors, held_out_answers

_LEAST_PROBABILITY = 1e-3  # so that no one row decides


def seat(context: Context, candidates: Sequence[Candidate]) -> list[Seat]:
    """`candidates` are best first."""
    if _goes_by_error(context):
        with context.clock.phase("race", has_deadline=False):
            return _by_error(context, candidates)
    by_rank = [Seat(candidate, fold) for candidate in candidates for fold in range(context.folds.count)]
    return by_rank[: context.plan.members]


def _goes_by_error(context: Context) -> bool:
    race = context.plan.race
    return race is not None and race.seats_by_error and not context.clock.interrupted


def _by_error(context: Context, candidates: Sequence[Candidate]) -> list[Seat]:
    """The best candidate, and then again and again the one that most lowers the held-out fitness of the mean.

    A candidate may take several seats, which gives it more weight.
    """
    held = held_out_answers(context.data, candidates, context.team)
    seats = []
    taken = Counter[int]()
    for index in _choose(held, context.plan.fitness.error, context.plan.members):
        seats.append(Seat(candidates[index], (index + taken[index]) % context.folds.count))
        taken[index] += 1
    return seats


def committee_errors(context: Context, candidates: Sequence[Candidate], seats: Sequence[Seat]) -> HeldOutErrors:
    """Of the seats' mean. Seats that go by error fit the rows that chose them, so then each half gets the other's."""
    if not _goes_by_error(context):
        return held_out_answers(context.data, [seat.candidate for seat in seats], context.team).mean()
    held = held_out_answers(context.data, candidates, context.team)
    middle = len(held.rows) // 2
    halves = slice(middle), slice(middle, None)
    errors = np.empty(held.errors.shape[1:])
    for own, other in itertools.permutations(halves):
        chosen = _choose(held.among(other), context.plan.fitness.error, len(seats))
        errors[own] = held.errors[chosen, own].mean(axis=0, dtype=float)
    return HeldOutErrors(held.rows, errors)


def _choose(held: HeldOutAnswers, fitness: str, count: int) -> list[int]:
    if fitness == "cross-entropy":
        return complementing(held.true_class_probabilities(), _log_losses, held.weights, count)
    candidates, rows, outputs = held.errors.shape
    return complementing(
        held.errors.reshape(candidates, rows * outputs), np.square, held.weights.repeat(outputs), count
    )


def _log_losses(probabilities: np.ndarray) -> np.ndarray:
    return -np.log(probabilities + _LEAST_PROBABILITY)


def complementing(
    values: np.ndarray, loss: Callable[[np.ndarray], np.ndarray], weights: np.ndarray, count: int
) -> list[int]:
    """Rows that each give the running mean the least loss. einsum, unlike BLAS, ignores the thread count."""
    chosen: list[int] = []
    total = np.zeros_like(values[0])
    while len(chosen) < count:
        losses = loss((total + values) / (len(chosen) + 1))
        chosen.append(int(np.einsum("ij,j->i", losses, weights).argmin()))
        total += values[chosen[-1]]
    return chosen

"""Fill the committee's seats."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from fastswarm.training.candidates import Candidate, Seat
from fastswarm.training.context import Context
from fastswarm.training.held_out import Answers, held_out_answers

_LEAST_PROBABILITY = 1e-3  # so that no one row decides


def seat(context: Context, candidates: Sequence[Candidate]) -> list[Seat]:
    """`candidates` are best first."""
    race = context.plan.race
    if race and race.seats_by_error and not context.clock.interrupted:
        with context.clock.phase("race", has_deadline=False):
            return _by_error(context, candidates)
    by_rank = [Seat(candidate, fold) for candidate in candidates for fold in range(context.folds.count)]
    return by_rank[: context.plan.members]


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


def _choose(held: Answers, fitness: str, count: int) -> list[int]:
    if fitness == "cross-entropy":
        return complementing(held.true_class_probabilities(), _log_losses, held.weights, count)
    candidates, _, outputs = held.errors.shape
    return complementing(held.errors.reshape(candidates, -1), np.square, held.weights.repeat(outputs), count)


def _log_losses(probabilities: np.ndarray) -> np.ndarray:
    return -np.log(probabilities + _LEAST_PROBABILITY)


def complementing(
    values: np.ndarray, loss: Callable[[np.ndarray], np.ndarray], weights: np.ndarray, count: int
) -> list[int]:
    """Row 0, and rows that each give the running mean the least loss. einsum, unlike BLAS, ignores the thread count."""
    chosen = [0]
    total = values[0].copy()
    while len(chosen) < count:
        losses = loss((total + values) / (len(chosen) + 1))
        chosen.append(int(np.einsum("ij,j->i", losses, weights).argmin()))
        total += values[chosen[-1]]
    return chosen

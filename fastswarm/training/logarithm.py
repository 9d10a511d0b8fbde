"""Which targets are learned as their logarithms: those that span orders of magnitude, if held-out rows agree."""

from dataclasses import replace

import numpy as np

from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.committee import Committee
from fastswarm.progress import silent
from fastswarm.settings.network import NetworkSettings
from fastswarm.training.clock import Clock
from fastswarm.training.context import Context
from fastswarm.training.held_out import MOST_HELD_OUT_ROWS, held_out_answers
from fastswarm.training.plan import make_plan
from fastswarm.training.prepare import Problem, prepare
from fastswarm.training.search import search

_LEAST_SPAN = 50  # from the 1st percentile to the 99th
_MOST_ZEROS = 0.05
_CLEARLY_LESS = 0.5  # relative error
_STANDARD_ERRORS = 2
_SLIGHT_LOSS = 0.02  # of R²
_MOST_DEVIATIONS = 3  # that an error counts for in the shift to the mean


def logarithmic_targets(
    problem: Problem, settings: NetworkSettings, seed: int, team: Team, clock: Clock
) -> tuple[int, ...]:
    """Their places among the targets."""
    if problem.head.classes or not settings.log_target:
        return ()
    answers = problem.answers
    if settings.log_target is True:
        if answers.min() < 0 or not answers.max(axis=0).all():
            raise ValueError("log_target needs targets above zero; this one has negative values, or only zeros")
        return tuple(range(answers.shape[1]))
    wide = tuple(place for place, values in enumerate(answers.T) if _spans_magnitudes(values))
    if not wide:
        return ()
    logged = with_logarithms(problem, wide)
    rows, plain = _trial(problem, settings, seed, team, clock)
    _, logs = _trial(logged, settings, seed, team, clock)
    restored = np.exp(logs[:, wide] + _shift_to_mean(logs[:, wide] - logged.answers[rows][:, wide]))
    return tuple(
        place
        for place, own in zip(wide, restored.T, strict=True)
        if _is_better(own, plain[:, place], answers[rows, place].astype(float))
    )


def with_logarithms(problem: Problem, places: tuple[int, ...]) -> Problem:
    """A zero counts as half the least other value."""
    if not places:
        return problem
    answers = problem.answers.astype(np.result_type(problem.answers, np.float32))
    for place in places:
        values = answers[:, place]
        np.log(np.maximum(values, values.min(where=values > 0, initial=np.inf) / 2), out=values)
    return replace(problem, targets=answers)


def undo_logarithms(
    committee: Committee, places: tuple[int, ...], held_out: np.ndarray, true: np.ndarray
) -> tuple[Committee, np.ndarray]:
    """The committee, and its `held_out` outputs for the `true` ones, both in the targets' own units."""
    shifts = np.zeros(committee.head.outputs)
    shifts[list(places)] = _shift_to_mean((held_out - true)[:, places])
    centres, spreads = committee.target_scale
    committee = Committee(committee.members, np.array([centres + shifts, spreads]), places)
    return committee, committee.exponentiate(held_out + shifts)


def _shift_to_mean(errors: np.ndarray) -> np.ndarray:
    """What to add to predicted logarithms, so that they give the mean and not the median (Duan, 1983)."""
    shortfalls = np.minimum(-errors, _MOST_DEVIATIONS * np.sqrt(np.mean(errors**2, axis=0)))
    return np.log(np.exp(shortfalls).mean(axis=0))


def _spans_magnitudes(values: np.ndarray) -> bool:
    if values.min() < 0 or np.count_nonzero(values) < (1 - _MOST_ZEROS) * len(values):
        return False
    sample = values[:: max(1, len(values) // MOST_HELD_OUT_ROWS)]
    low, high = np.quantile(sample, [0.01, 0.99])
    return bool(high > _LEAST_SPAN * low)


def _trial(
    problem: Problem, asked: NetworkSettings, seed: int, team: Team, clock: Clock
) -> tuple[np.ndarray, np.ndarray]:
    """Held-out rows, and a quick search's predictions for them. Both trials hold out the same rows."""
    rng = np.random.default_rng(seed)
    data = prepare(problem, NetworkSettings(effort="fast", shuffle=asked.shuffle), seed, rng, team)
    found = search(Context(data, make_plan(data), team, clock, silent), rng)
    if clock.interrupted:
        raise KeyboardInterrupt
    held = held_out_answers(data, found.candidates[:2], team).mean()
    return held.rows, held.predictions(problem, data)


def _is_better(restored: np.ndarray, plain: np.ndarray, true: np.ndarray) -> bool:
    """Relative errors must be clearly less, and squared errors hardly greater than chance explains."""
    positive = true > 0
    if not np.ptp(true):
        return False
    relative = [np.median(np.abs(predicted[positive] / true[positive] - 1)) for predicted in (restored, plain)]
    spread = (true / true.max()).std() * true.max()  # squares of the raw values could overflow
    excess = ((restored - true) / spread) ** 2 - ((plain - true) / spread) ** 2
    is_no_worse = excess.mean() <= _SLIGHT_LOSS + _STANDARD_ERRORS * excess.std() / np.sqrt(len(excess))
    return bool(relative[0] < _CLEARLY_LESS * relative[1] and is_no_worse)

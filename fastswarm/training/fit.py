"""The one training algorithm, phase by phase.

A recipe is this with a fixed design, searched starting weights, one fold and a rehearsal in place of the race.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fastswarm.kernels.machine.ahead import compile_ahead
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.alarm import Alarm
from fastswarm.model.calibration import Calibration
from fastswarm.model.committee import Committee
from fastswarm.model.facts import FitFacts, MemberFacts
from fastswarm.model.guard import Guard
from fastswarm.model.network import Network
from fastswarm.model.record import FitRecord, history_frame
from fastswarm.progress import progress
from fastswarm.settings.network import NetworkSettings
from fastswarm.training.alarms import choose_alarm
from fastswarm.training.candidates import Candidate, Seat
from fastswarm.training.checks import require_consistent
from fastswarm.training.clock import Clock
from fastswarm.training.context import Context
from fastswarm.training.finish import Finished, as_seated, finish
from fastswarm.training.held_out import calibrate
from fastswarm.training.logarithm import logarithmic_targets, undo_logarithms, with_logarithms
from fastswarm.training.plan import make_plan
from fastswarm.training.prepare import Prepared, Problem, prepare
from fastswarm.training.race import race
from fastswarm.training.rehearsal import rehearse
from fastswarm.training.search import Found, search
from fastswarm.training.seating import committee_errors, seat
from fastswarm.training.target_limits import fit_guard


@dataclass(frozen=True, eq=False)
class Fit:
    """The parts of a model that training makes."""

    committee: Committee
    held_out: Committee  # the seats' first-fold networks, which have not seen that fold's validation rows
    ranges: np.ndarray
    guard: Guard
    calibration: Calibration
    record: FitRecord
    alarm: Alarm | None


def fit_problem(problem: Problem, settings: NetworkSettings, seed: int, feature_names: Sequence[str] = ()) -> Fit:
    """Out of time or interrupted, it still returns the best networks so far. `feature_names` are for the record."""
    require_consistent(settings, problem.head)
    if settings.n_jobs != 1:
        compile_ahead()
    team = Team(settings.n_jobs)
    clock = Clock(team, settings.max_time)
    rng = np.random.default_rng(seed)
    logarithmic = logarithmic_targets(problem, settings, seed, team, clock)
    learned = with_logarithms(problem, logarithmic)
    data = prepare(learned, settings, seed, rng, team)
    plan = make_plan(data)
    with progress(settings.verbose, settings.callback) as report:
        context = Context(data, plan, team, clock, report)
        found = search(context, rng)
        candidates = found.candidates
        if plan.race and not clock.interrupted:
            candidates = race(context, plan.race, candidates)
        seats = seat(context, candidates)
        if plan.rehearsal and not clock.interrupted:
            context = context.for_rehearsal()
            seats = rehearse(context, plan.rehearsal, seats)
        held_out = _committee(data, seats, [candidate.learners.network(0) for candidate, _ in seats])
        is_worth_it = problem.earns_finish is None or problem.earns_finish(held_out)
        finished = finish(context, seats) if is_worth_it else as_seated(seats)

    numeric_targets = problem.answers[:, :0] if problem.head.classes else problem.answers
    guard = fit_guard(numeric_targets, settings.target_range, logarithmic)
    committee = _committee(data, seats, finished.networks)
    calibration = Calibration.empty()
    if not (problem.head.classes or problem.split):  # who chooses the rows also calibrates on them
        held = committee_errors(context, candidates, seats)
        rows = held.rows
        outputs = held.predictions(learned, context.data)
        if logarithmic:
            committee, outputs = undo_logarithms(committee, logarithmic, outputs, learned.answers[rows])
        calibration = calibrate(problem, context.data, rows, outputs.clip(*guard.prediction_limits), committee, team)
    winner = seats[0].candidate
    record = FitRecord(
        seed=seed,
        settings=data.settings.as_dict() | {"random_state": seed},
        facts=_facts(context, found, seats, finished, feature_names, len(logarithmic)),
        history=history_frame(found.history),
        loss_curve=finished.loss_curve,
        start=data.member(winner.design.table, winner.starting_network),
    )
    return Fit(
        committee=committee,
        held_out=held_out,
        ranges=data.ranges,
        guard=guard,
        calibration=calibration,
        record=record,
        alarm=_alarm(problem, context, candidates, seats),
    )


def _alarm(problem: Problem, context: Context, candidates: Sequence[Candidate], seats: Sequence[Seat]) -> Alarm | None:
    if not (goal := problem.alarm):
        return None
    calibrated = [Seat(context.calibrated(candidate), fold) for candidate, fold in seats]
    held = committee_errors(context, list(map(context.calibrated, candidates)), calibrated)
    is_event = problem.targets[held.rows] == goal.index
    return choose_alarm(goal.among(held.rows), is_event, is_event + held.errors[:, goal.index])


def _committee(data: Prepared, seats: Sequence[Seat], networks: Sequence[Network]) -> Committee:
    tables = [candidate.design.table for candidate, _ in seats]
    return Committee(tuple(map(data.member, tables, networks, strict=False)), data.target_scale)


def _facts(
    context: Context,
    found: Found,
    seats: Sequence[Seat],
    finished: Finished,
    feature_names: Sequence[str],
    log_targets: int,
) -> FitFacts:
    designs = [candidate.design for candidate, _ in seats]
    reduction = context.data.reduction
    return FitFacts(
        evaluations=found.evaluations,
        diverged=found.diverged,
        final_diverged=finished.diverged,
        share_on_bounds=found.share_on_bounds,
        stopped_by=context.clock.stopped_by,
        seconds=context.clock.seconds,
        members=tuple(MemberFacts(str(design.architecture), **design.rates._asdict()) for design in designs),
        selected_features=tuple(feature_names[column] for column in reduction.selected) if reduction else (),
        log_targets=log_targets,
    )

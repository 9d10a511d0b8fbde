"""The one training algorithm: search, race, then train the winners on all rows.

A recipe is this with a fixed design, searched starting weights, one fold and no race.
"""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fastswarm.kernels.blocks.losses import LOSS
from fastswarm.kernels.machine.parallel import OutOfTimeError, Team
from fastswarm.networks.committee import Member
from fastswarm.networks.group import Group
from fastswarm.networks.rows import Rows
from fastswarm.progress import Report
from fastswarm.search.loop import Generation, Search
from fastswarm.tables.splits import Split
from fastswarm.training import plan, subsets
from fastswarm.training.fitness import Candidate, Fitness, Folds, Measure
from fastswarm.training.ridge import best_sharpness, sharpen
from fastswarm.training.seating import Seat, seat_greedily, seat_in_order
from fastswarm.training.space import Design, Space
from fastswarm.training.trainers import make_trainer

HISTORY_COLUMNS = [*Generation._fields, "subset"]
_RESCUE_ROWS = 2048


@dataclass
class Outcome:
    members: list[tuple[Design, Member]] = field(default_factory=list)
    finalists: list[Candidate] = field(default_factory=list)  # one per member, before it saw the validation rows
    history: list[tuple[Any, ...]] = field(default_factory=list)
    loss_curve: np.ndarray = field(default_factory=lambda: np.zeros(0))
    evaluations: int = 0
    diverged: int = 0  # individuals of the search
    final_diverged: bool = False
    share_on_bounds: float = 0.0
    stopped_by: str | None = None  # "max_time" or "interrupt"
    seconds: dict[str, float] = field(default_factory=dict)


class Training:
    """`splits` are the folds; `all_rows` is what the final training sees."""

    def __init__(
        self,
        space: Space,
        splits: Sequence[Split],
        all_rows: np.ndarray,
        team: Team,
        report: Report,
        measure: Measure = Group.measure,
    ) -> None:
        self.space = space
        self.splits = splits
        self.all_rows = all_rows
        self.team = team
        self.report = report
        self.settings = settings = space.settings
        self.folds = Folds(space.tables, splits)
        self.races = plan.races(settings)
        self.finalist_count = math.ceil(settings.n_members / len(splits))
        entrants = self.finalist_count * plan.RACE_FACTOR if self.races else self.finalist_count
        self.fitness = Fitness(space, self.folds, team, entrants, measure)
        self.trainer = make_trainer(settings.trainer, settings)
        self.outcome = Outcome()
        self._seats: list[Seat] = []
        self._final: Group | None = None

    def run(self, began: float) -> Outcome:
        """Out of time or interrupted, it still returns the best networks so far."""
        phases: list[tuple[str, Callable[[], None], float]] = [
            ("search", self._draw if self.settings.search == "none" else self._search, 0.4),
            ("race", self._race if self.races else self._rehearse, 0.7),
            ("final", self._finish, 1.0),
        ]
        try:
            for name, phase, time_share in phases:
                with self._timed(name, began + time_share * (self.settings.max_time or math.inf)):
                    phase()
                self._require_leaders()
        except KeyboardInterrupt:
            self.outcome.stopped_by = "interrupt"
            if not (self.fitness.leaders or self.fitness.unfinished):
                raise
            self._require_leaders()
        return self._conclude()

    @contextmanager
    def _timed(self, name: str, deadline: float) -> Iterator[None]:
        began = time.perf_counter()
        self.team.deadline = deadline
        try:
            yield
        except OutOfTimeError:
            self.outcome.stopped_by = "max_time"
        finally:
            self.outcome.seconds[name] = time.perf_counter() - began
            self.team.deadline = math.inf

    def _search(self) -> None:
        settings = self.settings
        fitness = self.fitness
        outcome = self.outcome
        search = Search(fitness, -self.space.high, self.space.high, settings, self.space.rng)
        if search.planned_evaluations < self.finalist_count:
            raise ValueError(f"n_members={settings.n_members} needs more individuals; raise population or generations")
        optimiser = search.optimiser
        rows = len(self.splits[0][0])
        share = math.nan

        def enter_stage(generation: int) -> None:
            nonlocal share
            fewest = 50 * settings.batch_size if settings.trainer == "minibatch" else 200
            wanted = subsets.share_at(generation, optimiser.generations, rows, fewest) if settings.subset else 1.0
            if wanted != share:
                share = wanted
                fitness.folds = (
                    self.folds if share == 1 else Folds(self.space.tables, subsets.shrink(self.splits, share))
                )
                fitness.folds.pack_validation(self.team, always=settings.trainer != "minibatch")
                if generation:
                    for leader in fitness.leaders:
                        leader.score = math.inf  # scores from different stages cannot be compared
                    search.rescore()

        try:
            enter_stage(0)
            for record in search:
                outcome.history.append((*record, share))
                self.report("Search evaluations", record.evaluations, search.planned_evaluations)
                enter_stage(min(record.generation + 1, optimiser.generations))
        finally:
            outcome.evaluations = optimiser.evaluations
        outcome.share_on_bounds = self.space.share_on_bounds(optimiser.positions)

    def _draw(self) -> None:
        """Without a search: mid-range design choices and random starting weights."""
        points = self.space.rng.uniform(-self.space.high, self.space.high, (self.finalist_count, len(self.space.high)))
        points[:, : len(self.space.genes)] = 0
        self.fitness.unfinished = self.space.build(points, self.folds.count)
        self.fitness.admit(np.zeros(len(points)), 0)

    def _race(self) -> None:
        """Train the leaders on in ever longer rounds. One that a round makes worse goes back, and stops."""
        leaders = self.fitness.leaders
        epochs = max(1, self.settings.fitness_epochs)
        runners = list(leaders)
        places = len(leaders)
        out_of_time = False
        for number in range(1, plan.EFFORTS[self.settings.effort].race_rounds + 1):
            epochs *= plan.RACE_FACTOR
            designs, group = self._lineup(runners, from_start=False)
            try:
                for done in self.trainer.train(group, self.folds.train(designs), epochs, self.team):
                    self.report(f"Race {number} epochs", done, epochs)
            except OutOfTimeError:  # a part of a round may still be a gain
                self.outcome.stopped_by = "max_time"
                self.team.deadline = math.inf
                out_of_time = True
            scores = self.fitness.score(designs, group, self.folds)
            for runner, score, networks in zip(runners, scores, self._by_candidate(group), strict=True):
                if score < (runner.score if self.settings.early_stopping else math.inf):
                    runner.score = score
                    runner.networks = networks
                    runner.epochs = epochs
            leaders.sort(key=lambda candidate: candidate.score)
            places = max(self.finalist_count, places // plan.RACE_FACTOR)
            if out_of_time or not (runners := [leader for leader in leaders[:places] if leader.epochs == epochs]):
                break
        if self.settings.fitness == "mse" and self.fitness.measure is Group.measure:
            self.team.deadline = math.inf
            self._seats = seat_greedily(leaders, self.space.tables, self.splits, self.settings.n_members, self.team)

    def _seated(self) -> list[Seat]:
        return self._seats or seat_in_order(self.fitness.leaders, self.folds.count, self.settings.n_members)

    def _members(self) -> list[Candidate]:
        """Each seat's candidate, with its one network."""
        return [replace(candidate, networks=candidate.networks[fold : fold + 1]) for candidate, fold in self._seated()]

    def _rehearse(self) -> None:
        """Do the final training without the validation rows, which then give its length and its honest errors."""
        settings = self.settings
        leaders = self.fitness.leaders
        if self.space.tables[0].classes and not (settings.early_stopping or settings.trainer == "ridge"):
            return
        designs, group = self._lineup(leaders, from_start=True)
        pause = 1 if settings.early_stopping else 0
        best = np.full(len(leaders), np.inf)
        best_epoch = np.zeros(len(leaders), int)
        for done in self.trainer.train(group, self.folds.train(designs), settings.epochs, self.team, pause=pause):
            self.report("Validation epochs", done, settings.epochs)
            scores = self._validation_loss(designs, group) if pause else best
            for index in np.flatnonzero(scores < best):
                best[index] = scores[index]
                best_epoch[index] = done
                leaders[index].networks = self._by_candidate(group)[index].copy()
                leaders[index].epochs = done
            # A cosine cycle earns most at its end, so it is never cut short.
            if pause and settings.trainer != "minibatch" and done - best_epoch.max() >= settings.patience:
                return
        if not pause:
            for leader, networks in zip(leaders, self._by_candidate(group), strict=True):
                if _is_finite(networks):
                    leader.networks = networks
                    leader.epochs = settings.epochs

    def _validation_loss(self, designs: Sequence[Design], group: Group) -> np.ndarray:
        """Smoother than an error rate, on whose plateaus training would stop too soon."""
        sums = self.fitness.measure(group, self.folds.valid(designs), self.team)
        return sums[:, LOSS].reshape(len(designs), -1).sum(axis=1)

    def _finish(self) -> None:
        settings = self.settings
        finalists = self._members()
        designs, group = self._lineup(finalists, from_start=not self.races)
        group.records["seed"] ^= np.arange(len(group))  # seats that hold the same network go their own ways
        if settings.epochs == "auto" or (settings.early_stopping and not self.races):
            seen = min(1, plan.MOST_RACE_ROWS / len(self.all_rows))  # the race may have had fewer rows per epoch
            factor = plan.FINAL_SHARE * seen if self.races else 1
            lengths = [max(1, math.ceil(factor * finalist.epochs)) for finalist in finalists]
        else:
            lengths = [settings.epochs] * len(finalists)
        self.folds.unpack_training()  # so that two scaled copies of a large table never exist together
        everything = [Rows(table, self.all_rows) for table in self.space.tables]
        rows = [everything[design.table] for design in designs]
        epochs = np.array(lengths)
        curves = np.zeros((len(group), epochs.max()))
        self._final = group
        for done in self.trainer.train(group, rows, epochs, self.team, curves):
            self.outcome.loss_curve = curves[0, : min(done, epochs[0])]
            self.report("Final epochs", done, epochs.max())
        if settings.trainer == "ridge" and self.space.tables[0].classes:
            held_out = Group.joined([candidate.networks for candidate, _ in self._seated()])
            sharpen(group, best_sharpness(held_out, self.folds.valid(designs), self.team))

    def _lineup(self, candidates: Sequence[Candidate], from_start: bool) -> tuple[list[Design], Group]:
        """Copies of the candidates' networks, ready for the final trainer."""
        groups = []
        for candidate in candidates:
            networks = candidate.networks.copy()
            if from_start or self.settings.fitness_trainer not in {None, self.settings.trainer}:
                networks.forget()
            if from_start:
                for state in networks.states:
                    state[0] = 0
                    state[0, : len(candidate.start)] = candidate.start
                networks.records["alpha"] = candidate.design.rates["alpha"]
            networks.records["learning_rate"] = candidate.design.rates["learning_rate"]
            groups.append(networks)
        return [candidate.design for candidate in candidates], Group.joined(groups)

    def _by_candidate(self, group: Group) -> list[Group]:
        count = self.folds.count
        return [group[first : first + count] for first in range(0, len(group), count)]

    def _sample_folds(self) -> Folds:
        return Folds(self.space.tables, [(train[:_RESCUE_ROWS], valid[:_RESCUE_ROWS]) for train, valid in self.splits])

    def _require_leaders(self) -> None:
        fitness = self.fitness
        if not (fitness.leaders or fitness.unfinished or fitness.diverged):  # stopped before the first individual
            self._draw()
        if not fitness.leaders and fitness.unfinished:
            fitness.admit(fitness.score(*fitness.unfinished[:2], self._sample_folds()), self.settings.fitness_epochs)
        if not fitness.leaders:
            raise ValueError("every network diverged; lower learning_rate or weight_bounds, or choose another scaling")

    def _conclude(self) -> Outcome:
        outcome = self.outcome
        members = self._members()
        outcome.finalists = [candidate for candidate, _ in self._seated()]
        outcome.diverged = self.fitness.diverged
        designs = [member.design for member in members]
        earlier = Group.joined([member.networks for member in members])
        # A final training that diverged, or was cut short while worse than before, gives way to what it started from.
        sample = [Rows(table, self.all_rows[:_RESCUE_ROWS]) for table in self.space.tables]
        rows = [sample[design.table] for design in designs]
        final = self._final or earlier
        before, after = (group.measure(rows, self.team)[:, LOSS] for group in (earlier, final))
        failed = ~(after < 100 * before + 1) if not outcome.stopped_by else ~(after <= before)
        outcome.final_diverged = bool(failed.any()) and not outcome.stopped_by
        if outcome.final_diverged and not outcome.finalists[0].epochs:
            raise ValueError("the training diverged; lower learning_rate or weight_bounds, or choose another scaling")
        for index, design in enumerate(designs):
            weights = (earlier if failed[index] else final).weights(index).copy()
            outcome.members.append((design, Member(design.architecture, weights)))
        return outcome


def _is_finite(group: Group) -> bool:
    return all(np.isfinite(state[0]).all() for state in group.states)

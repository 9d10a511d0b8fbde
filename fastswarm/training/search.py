"""The search phase: a swarm proposes networks, and the best become candidates."""

from dataclasses import dataclass

import numpy as np

from fastswarm.limits import require_memory
from fastswarm.search.loop import Search
from fastswarm.training import subsets
from fastswarm.training.candidates import Candidate
from fastswarm.training.context import Context
from fastswarm.training.fitness import Fitness
from fastswarm.training.folds import Folds
from fastswarm.training.rows import SAMPLE_ROWS
from fastswarm.training.space import Space


@dataclass(frozen=True)
class Found:
    candidates: list[Candidate]  # best first; there is at least one
    history: list[tuple[float, ...]]  # each generation's record, and the share of the rows that it saw
    evaluations: int
    diverged: int
    share_on_bounds: float


def search(context: Context, rng: np.random.Generator) -> Found:
    """Out of time or interrupted, it still finds candidates, unless Ctrl-C came before the first individual."""
    space = Space(context.plan.space, context.data, rng)
    _require_feasible(context, space)
    fitness = Fitness(context, space)
    history: list[tuple[float, ...]] = []
    evaluations = 0
    share_on_bounds = 0.0
    if swarm := context.plan.search.swarm:
        loop = Search(fitness, -space.high, space.high, swarm, rng)
        if loop.planned_evaluations < context.plan.fewest_candidates:
            raise ValueError(
                f"n_members={context.plan.members} needs more individuals; raise population or generations"
            )
        with context.clock.phase("search"):
            _run(context, loop, fitness, history)
            share_on_bounds = space.share_on_bounds(loop.optimiser.positions)
        evaluations = loop.optimiser.evaluations
    if not fitness.candidates:
        _make_do(context, space, fitness)
    if not fitness.candidates:
        raise ValueError("every network diverged; lower learning_rate or weight_bounds, or choose another scaling")
    return Found(fitness.candidates, history, evaluations, fitness.diverged, share_on_bounds)


def _require_feasible(context: Context, space: Space) -> None:
    plan = context.plan
    largest = space.largest.architecture
    plan.trainer.require_architecture(largest)
    plan.fitness.trainer.require_architecture(largest)
    individuals = plan.search.swarm.population if plan.search.swarm else 0
    learners = (individuals + plan.search.candidates) * len(context.data.splits) + 2 * plan.members
    size = 24 * learners * largest.length + 64 * individuals * len(space.high) + 4 * context.team.size * largest.scratch
    require_memory(size, f"a swarm of {largest} networks", "use a smaller population or network")


def _run(context: Context, loop: Search, fitness: Fitness, history: list[tuple[float, ...]]) -> None:
    generations = loop.optimiser.generations
    share = _share_at(context, 0, generations)
    fitness.use(_folds_of(context, share))
    for record in loop:
        history.append((*record, share))
        context.report("Search evaluations", record.evaluations, loop.planned_evaluations)
        next_share = _share_at(context, min(record.generation + 1, generations), generations)
        if next_share != share:
            share = next_share
            fitness.use(_folds_of(context, share))
            loop.rescore()


def _share_at(context: Context, generation: int, generations: int) -> float:
    fewest = context.plan.search.fewest_subset_rows
    if fewest is None:
        return 1.0
    train, _ = context.data.splits[0]
    return subsets.share_at(generation, generations, len(train), fewest)


def _folds_of(context: Context, share: float) -> Folds:
    folds = context.folds if share == 1 else Folds(context.data, subsets.shrink(context.data.splits, share))
    folds.pack_validation(context.team, always=not context.plan.trainer.takes_batches)
    return folds


def _make_do(context: Context, space: Space, fitness: Fitness) -> None:
    """Find candidates where there was no swarm, or it was stopped before it had scored any."""
    if proposals := fitness.unfinished:
        sample = [(train[:SAMPLE_ROWS], valid[:SAMPLE_ROWS]) for train, valid in context.data.splits]
        scores = context.score(proposals.designs, proposals.learners, Folds(context.data, sample))
        fitness.admit(proposals, scores, context.plan.fitness.epochs)
    elif context.clock.interrupted:
        raise KeyboardInterrupt
    elif not fitness.diverged:
        points = space.rng.uniform(-space.high, space.high, (context.plan.fewest_candidates, len(space.high)))
        points[:, : space.n_genes] = 0  # mid-range design choices
        fitness.admit(space.propose(points), np.zeros(len(points)), epochs=0)

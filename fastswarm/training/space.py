"""What a point of the search means: design choices that the user left open, then starting weights."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastswarm.model.architecture import Architecture
from fastswarm.training.candidates import Design
from fastswarm.training.learners import NOISES, Learners, Rates
from fastswarm.training.plan import SpacePlan
from fastswarm.training.prepare import Prepared

_MOST_REUSED = 6
_LAST_LAYER_SHARE = 0.1  # so that a network starts near a constant, and not with random bumps to unlearn


class Proposals(NamedTuple):
    """The networks for some points of the search."""

    designs: list[Design]
    learners: Learners
    starts: Sequence[np.ndarray] | np.ndarray  # the starting weights of each design's first learner
    borrowed: bool  # whether later proposals will reuse the learners' memory


class Space:
    """Points lie within plus or minus `high`. Their first coordinates are the genes, on [-1, 1]."""

    def __init__(self, plan: SpacePlan, data: Prepared, rng: np.random.Generator) -> None:
        self._plan = plan
        self._data = data
        self._reused: dict[int, Learners] = {}
        self.rng = rng
        self.n_genes = len(plan.genes)
        self.largest = self._unpaced(np.ones(self.n_genes))
        smallest = self._unpaced(-np.ones(self.n_genes))
        self._typical_cost = math.sqrt(smallest.architecture.flops_per_row * self.largest.architecture.flops_per_row)
        shape_is_fixed = not plan.genes.keys() & {"width", "depth", "bins"}
        self._searches_weights = plan.weight_bounds is not None and shape_is_fixed
        self.high = self._reach()

    def _reach(self) -> np.ndarray:
        if not self._searches_weights:
            # With nothing left to choose, individuals differ only in their random starting weights.
            return np.ones(max(1, self.n_genes))
        architecture = self.largest.architecture
        bounds = self._weight_bounds(architecture)
        if not self._plan.proposes_last_layer:
            bounds = bounds[: architecture.spans[-1].start]
        return np.concatenate([np.ones(self.n_genes), bounds])

    def design(self, point: np.ndarray) -> Design:
        design = self._unpaced(point)
        if not self._plan.evens_work:
            return design
        return design._replace(pace=self._typical_cost / design.architecture.flops_per_row)

    def _unpaced(self, point: np.ndarray) -> Design:
        chosen = dict(self._plan.fixed)
        shares = {name: (float(coordinate) + 1) / 2 for name, coordinate in zip(self._plan.genes, point, strict=False)}
        for name, gene in self._plan.genes.items():
            # A table that needs little penalty needs little noise, and a design with much of only one is wasted.
            chosen[name] = gene((shares[name] + shares["alpha"]) / 2 if name in NOISES else shares[name])
        table = self._data.binned_table if chosen.get("bins") else self._data.table
        assert table
        hidden = (chosen["width"],) * chosen["depth"] if "width" in chosen else chosen["hidden_layer_sizes"]
        architecture = Architecture.dense(len(table.inputs), hidden, chosen["activation"], table.head)
        return Design(architecture, table, Rates(*(chosen[name] for name in Rates._fields)))

    def propose(self, points: np.ndarray) -> Proposals:
        """An untrained network for each point and fold."""
        folds = len(self._data.splits)
        proposals = self._of_many_designs(points, folds) if self.n_genes else self._of_one_design(points, folds)
        if self._plan.draws_seeds:
            proposals.learners.records["seed"] = self.rng.integers(2**63, size=len(proposals.learners))
        return proposals

    def share_on_bounds(self, points: np.ndarray) -> float:
        """The share of searched weights that sit on a bound."""
        pinned = (np.abs(points) >= self.high)[:, self.n_genes :]
        return float(pinned.mean()) if self._searches_weights else 0.0

    def _of_many_designs(self, points: np.ndarray, folds: int) -> Proposals:
        designs = [self.design(point) for point in points]
        learners = []
        starts = []
        for design, point in zip(designs, points, strict=True):
            weights = self._starts(design.architecture, point[None], folds)
            learners.append(Learners.of(design.architecture, weights, design.rates))
            starts.append(weights[0])
        return Proposals(designs, Learners.joined(learners), starts, borrowed=False)

    def _of_one_design(self, points: np.ndarray, folds: int) -> Proposals:
        """Each count of points needs its learners only once."""
        design = self.largest
        weights = self._starts(design.architecture, points, folds)
        if len(weights) not in self._reused:
            if len(self._reused) == _MOST_REUSED:
                self._reused.clear()
            self._reused[len(weights)] = Learners.of(design.architecture, weights, design.rates)
        learners = self._reused[len(weights)]
        learners.restart(weights)
        return Proposals([design] * len(points), learners, weights[::folds], borrowed=True)

    def _starts(self, architecture: Architecture, points: np.ndarray, folds: int) -> np.ndarray:
        if not self._searches_weights:
            return self._draw(architecture, len(points) * folds)
        weights = points[:, self.n_genes :].astype(np.float32)
        return weights if folds == 1 else weights.repeat(folds, axis=0)

    def _weight_bounds(self, architecture: Architecture) -> np.ndarray:
        bounds = np.array(self._plan.weight_bounds)
        counts = [layer.n_weights for layer in architecture.layers]
        if len(bounds) not in {1, len(counts)}:
            raise ValueError(f"weight_bounds has {len(bounds)} values, but the network has {len(counts)} layers")
        return np.broadcast_to(bounds, len(counts)).repeat(counts)

    def _draw(self, architecture: Architecture, count: int) -> np.ndarray:
        weights = 2 * self.rng.random((count, architecture.n_weights), np.float32) - 1
        if self._plan.weight_bounds is not None:
            return weights * self._weight_bounds(architecture).astype(np.float32)
        weights = architecture.starting_weights(weights)
        weights[:, architecture.spans[-1]] *= _LAST_LAYER_SHARE
        return weights

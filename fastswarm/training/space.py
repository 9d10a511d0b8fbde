"""What a point of the search means: design choices that the user left open, then starting weights."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastswarm.networks.architecture import Architecture
from fastswarm.networks.group import Group
from fastswarm.networks.rows import Table
from fastswarm.settings.network import NetworkSettings

Gene = Callable[[float], Any]  # from [0, 1] to a setting's value


def logarithmic(low: float, high: float) -> Gene:
    return lambda share: low * math.pow(high / low, share)


def among(*options: Any) -> Gene:
    return lambda share: options[min(int(share * len(options)), len(options) - 1)]


class Design(NamedTuple):
    architecture: Architecture
    table: int  # index into the space's tables
    alpha: float
    learning_rate: float


@dataclass
class Space:
    """`genes` are searched on [-1, 1]. `tables` are the plain inputs and, if bins are searched, the binned ones."""

    settings: NetworkSettings
    genes: dict[str, Gene]
    tables: Sequence[Table]
    rng: np.random.Generator

    def __post_init__(self) -> None:
        self.largest = self.design(np.ones(len(self.genes)))
        shape_is_fixed = not self.genes.keys() & {"width", "depth", "bins"}
        self._searches_weights = self.settings.weight_bounds != "auto" and shape_is_fixed
        weights = self._weight_bounds(self.largest.architecture) if self._searches_weights else []
        if self.settings.trainer == "ridge":
            weights = weights[: -self.largest.architecture.layer_counts[-1]]
        # With nothing left to choose, individuals differ only in their random starting weights.
        self.high = np.concatenate([np.ones(len(self.genes) or int(not self._searches_weights)), weights])

    def design(self, point: np.ndarray) -> Design:
        chosen = {name: gene((float(x) + 1) / 2) for (name, gene), x in zip(self.genes.items(), point, strict=False)}
        settings, table = self.settings, chosen.get("bins", 0)
        hidden = (chosen["width"],) * chosen["depth"] if "width" in chosen else settings.hidden_layer_sizes
        inputs, outputs, classifies = self.tables[table].ends
        shape = (inputs, *hidden, outputs), chosen.get("activation", settings.activation), classifies
        alpha, rate = chosen.get("alpha", settings.alpha), chosen.get("learning_rate", settings.learning_rate)
        return Design(Architecture(*shape), table, alpha, rate)

    def build(self, points: np.ndarray, copies: int) -> tuple[list[Design], Group]:
        """Each point's design, and `copies` untrained networks of each, side by side."""
        if not self.genes:
            return [self.largest] * len(points), self._networks(self.largest, points, copies)
        designs = [self.design(point) for point in points]
        return designs, Group.joined([self._networks(d, p[None], copies) for d, p in zip(designs, points, strict=True)])

    def share_on_bounds(self, points: np.ndarray) -> float:
        """The share of searched weights that sit on a bound."""
        pinned = (np.abs(points) >= self.high)[:, len(self.genes) :]
        return float(pinned.mean()) if self._searches_weights else 0.0

    def _networks(self, design: Design, points: np.ndarray, copies: int) -> Group:
        if self._searches_weights:
            weights = points[:, len(self.genes) :] if copies == 1 else points[:, len(self.genes) :].repeat(copies, 0)
        else:
            weights = self._draw(design.architecture, len(points) * copies)
        group = Group.of(design.architecture, weights)
        group.records["alpha"], group.records["learning_rate"] = design.alpha, design.learning_rate
        if "minibatch" in (self.settings.trainer, self.settings.fitness_trainer):
            group.records["seed"] = self.rng.integers(2**63, size=len(group))
        return group

    def _weight_bounds(self, architecture: Architecture) -> np.ndarray:
        bounds, counts = np.atleast_1d(self.settings.weight_bounds), architecture.layer_counts
        if len(bounds) not in {1, len(counts)}:
            raise ValueError(f"weight_bounds has {len(bounds)} values, but the network has {len(counts)} layers")
        return np.broadcast_to(bounds, len(counts)).repeat(counts)

    def _draw(self, architecture: Architecture, count: int) -> np.ndarray:
        weights = 2 * self.rng.random((count, architecture.n_weights), np.float32) - 1
        if self.settings.weight_bounds != "auto":
            return weights * self._weight_bounds(architecture)
        # Unit variance through every layer; the first layer's biases spread its units over the inputs' range.
        bounds = np.zeros(architecture.n_weights, np.float32)
        layers = architecture.layers(bounds)
        for layer in layers:
            layer[:-1] = math.sqrt(3 / (len(layer) - 1))
        layers[0][-1] = 1
        return weights * bounds

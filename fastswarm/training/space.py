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


def zero_or_up_to(most: float, zeros: float) -> Gene:
    """Zero over the first `zeros` of the range, then rising evenly."""
    return lambda share: most * max(0.0, share - zeros) / (1 - zeros)


def among(*options: Any) -> Gene:
    return lambda share: options[min(int(share * len(options)), len(options) - 1)]


_MOST_REUSED = 6
RATES = "alpha", "learning_rate", "dropout", "input_noise"  # settings that a network's record holds


class Design(NamedTuple):
    architecture: Architecture
    table: int  # index into the space's tables
    rates: dict[str, float]  # each of RATES


class Batch(NamedTuple):
    designs: list[Design]
    group: Group
    starts: Sequence[np.ndarray] | np.ndarray  # the starting weights of each design's first network
    borrowed: bool  # whether the next batch will reuse the networks' memory


def untrained(architecture: Architecture, weights: np.ndarray, rates: dict[str, float]) -> Group:
    group = Group.of(architecture, weights)
    for name, value in rates.items():
        group.records[name] = value
    return group


@dataclass
class Space:
    """`genes` are searched on [-1, 1]. `tables` are the plain inputs and, if bins are searched, the binned ones."""

    settings: NetworkSettings
    genes: dict[str, Gene]
    tables: Sequence[Table]
    rng: np.random.Generator

    def __post_init__(self) -> None:
        self._reused: dict[int, Group] = {}
        self.largest = self.design(np.ones(len(self.genes)))
        shape_is_fixed = not self.genes.keys() & {"width", "depth", "bins"}
        self._searches_weights = self.settings.weight_bounds != "auto" and shape_is_fixed
        weights = self._weight_bounds(self.largest.architecture) if self._searches_weights else np.zeros(0)
        if self.settings.trainer == "ridge":
            weights = weights[: -self.largest.architecture.layer_counts[-1]]
        # With nothing left to choose, individuals differ only in their random starting weights.
        self.high = np.concatenate([np.ones(len(self.genes) or int(not self._searches_weights)), weights])

    def design(self, point: np.ndarray) -> Design:
        chosen = {name: gene((float(x) + 1) / 2) for (name, gene), x in zip(self.genes.items(), point, strict=False)}
        settings = self.settings
        table = chosen.get("bins", 0)
        hidden = (chosen["width"],) * chosen["depth"] if "width" in chosen else settings.hidden_layer_sizes
        inputs, outputs, classifies = self.tables[table].ends
        shape = (inputs, *hidden, outputs), chosen.get("activation", settings.activation), classifies
        return Design(Architecture(*shape), table, {name: chosen.get(name, getattr(settings, name)) for name in RATES})

    def build(self, points: np.ndarray, copies: int) -> Batch:
        """`copies` untrained networks for each point, side by side."""
        if self.genes:
            designs = [self.design(point) for point in points]
            starts = [self._starts(design, point[None], copies) for design, point in zip(designs, points, strict=True)]
            group = Group.joined(
                [untrained(d.architecture, start, d.rates) for d, start in zip(designs, starts, strict=True)]
            )
            batch = Batch(designs, group, [start[0] for start in starts], borrowed=False)
        else:  # one design, so each size of batch needs its networks only once
            weights = self._starts(self.largest, points, copies)
            if len(weights) not in self._reused:
                if len(self._reused) == _MOST_REUSED:
                    self._reused.clear()
                self._reused[len(weights)] = untrained(self.largest.architecture, weights, self.largest.rates)
            group = self._reused[len(weights)]
            group.restart(weights)
            batch = Batch([self.largest] * len(points), group, weights[::copies], borrowed=True)
        settings = self.settings
        if "minibatch" in (settings.trainer, settings.fitness_trainer) or settings.dropout or settings.input_noise:
            group.records["seed"] = self.rng.integers(2**63, size=len(group))
        return batch

    def share_on_bounds(self, points: np.ndarray) -> float:
        """The share of searched weights that sit on a bound."""
        pinned = (np.abs(points) >= self.high)[:, len(self.genes) :]
        return float(pinned.mean()) if self._searches_weights else 0.0

    def _starts(self, design: Design, points: np.ndarray, copies: int) -> np.ndarray:
        if not self._searches_weights:
            return self._draw(design.architecture, len(points) * copies)
        weights = points[:, len(self.genes) :].astype(np.float32)
        return weights if copies == 1 else weights.repeat(copies, axis=0)

    def _weight_bounds(self, architecture: Architecture) -> np.ndarray:
        bounds = np.atleast_1d(self.settings.weight_bounds)
        counts = architecture.layer_counts
        if len(bounds) not in {1, len(counts)}:
            raise ValueError(f"weight_bounds has {len(bounds)} values, but the network has {len(counts)} layers")
        return np.broadcast_to(bounds, len(counts)).repeat(counts)

    def _draw(self, architecture: Architecture, count: int) -> np.ndarray:
        weights = 2 * self.rng.random((count, architecture.n_weights), np.float32) - 1
        if self.settings.weight_bounds != "auto":
            return weights * self._weight_bounds(architecture).astype(np.float32)
        # Unit variance through every layer; the first layer's biases spread its units over the inputs' range.
        bounds = np.zeros(architecture.n_weights, np.float32)
        layers = architecture.layers(bounds)
        for layer in layers:
            layer[:-1] = math.sqrt(3 / (len(layer) - 1))
        layers[0][-1] = 1
        return weights * bounds

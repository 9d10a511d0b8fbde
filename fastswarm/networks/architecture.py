"""The shape of a network and the layout of its flat weight vector."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fastswarm.kernels.blocks.activations import CODES
from fastswarm.kernels.blocks.losses import MEASURES
from fastswarm.kernels.machine.host import PITCH, TILE
from fastswarm.kernels.machine.pointers import address, aligned_zeros
from fastswarm.kernels.records import NETWORK
from fastswarm.limits import MAX_WEIGHTS, require_at_most


@dataclass(frozen=True)
class Architecture:
    """Weights are stored layer by layer as [inputs + 1][outputs]; the last row holds the biases."""

    sizes: tuple[int, ...]  # inputs, hidden widths, outputs
    activation: str
    classifies: bool

    def __post_init__(self) -> None:
        if len(self.sizes) < 2 or min(self.sizes) < 1 or self.activation not in CODES:
            raise ValueError(f"{self} is not a network")
        require_at_most(self.n_weights, MAX_WEIGHTS, "weights in one network", "use narrower layers or fewer features")

    def __str__(self) -> str:
        return f"{'-'.join(map(str, self.sizes))} {self.activation}"

    @cached_property
    def ends(self) -> tuple[int, int, bool]:
        return self.sizes[0], self.sizes[-1], self.classifies

    @cached_property
    def layer_counts(self) -> list[int]:
        return [(inputs + 1) * outputs for inputs, outputs in itertools.pairwise(self.sizes)]

    @cached_property
    def n_weights(self) -> int:
        return sum(self.layer_counts)

    @cached_property
    def length(self) -> int:
        """`n_weights` rounded up to whole vectors."""
        return -(-self.n_weights // TILE) * TILE

    @cached_property
    def scratch(self) -> int:
        """Floats that one thread needs: two gradients, output sums, a chunk, and each layer's values and deltas."""
        units = self.sizes[0] + 2 * self.sizes[-1] + 2 + sum(2 * width + 1 for width in self.sizes[1:])
        return 2 * self.length + MEASURES * TILE + units * PITCH

    @cached_property
    def flops_per_row(self) -> int:
        """The rough cost of training on one row, activations included."""
        return 6 * self.n_weights + 60 * sum(self.sizes[1:]) + 100

    def layers(self, weights: np.ndarray) -> list[np.ndarray]:
        """Views of `weights`, one matrix per layer."""
        ends = itertools.accumulate(self.layer_counts)
        spans = zip(ends, self.layer_counts, self.sizes[1:], strict=True)
        return [weights[end - count : end].reshape(-1, width) for end, count, width in spans]

    @cached_property
    def penalised(self) -> np.ndarray:
        """1 for weights; 0 for biases and padding."""
        mask = aligned_zeros(self.length)
        for layer in self.layers(mask):
            layer[:-1] = 1
        return mask

    @cached_property
    def _sizes(self) -> np.ndarray:
        return np.array(self.sizes, np.int64)

    def records(self, count: int) -> np.ndarray:
        """NETWORK records of this shape, valid while this object lives."""
        return np.frombuffer(bytearray(self._record * count), NETWORK)

    @cached_property
    def _record(self) -> bytes:
        record = np.zeros(1, NETWORK)
        record["sizes"] = address(self._sizes)
        record["penalised"] = address(self.penalised)
        record["layers"] = len(self.sizes) - 1
        record["length"] = self.length
        record["activation"] = CODES[self.activation]
        record["classifies"] = self.classifies
        return record.tobytes()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Architecture, (self.sizes, self.activation, self.classifies)

"""Networks in training, each with its own shape, rows and trainer state."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fastswarm.kernels import scoring
from fastswarm.kernels.batches import MAX_PARTS
from fastswarm.kernels.blocks.losses import MEASURES
from fastswarm.kernels.machine.host import CHUNK
from fastswarm.kernels.machine.parallel import Team
from fastswarm.kernels.machine.pointers import address, aligned_zeros
from fastswarm.networks.architecture import Architecture
from fastswarm.networks.rows import Rows


def count_parts(rows: int, most: int = MAX_PARTS) -> int:
    """The number of parts that the kernels cut `rows` into."""
    chunks = -(-rows // CHUNK)
    return -(-chunks // -(-chunks // most))


def slice_addresses(array: np.ndarray) -> np.ndarray:
    first = address(array)
    stride = array.strides[0]
    return np.arange(first, first + len(array) * stride, stride)


@dataclass
class Group:
    records: np.ndarray  # NETWORK
    architectures: list[Architecture]
    states: Any  # a list or an array, each [weights, velocity, variance][length]; the records point into them

    @classmethod
    def of(cls, architecture: Architecture, weights: np.ndarray) -> "Group":
        """Untrained networks of one shape, one for each row of `weights`; weights not given are zero."""
        states = aligned_zeros(len(weights), 3, architecture.length)
        states[:, 0, : weights.shape[1]] = weights
        records = architecture.records(len(weights))
        starts = slice_addresses(states)
        records["weights"] = starts
        records["velocity"] = starts + states.strides[1]
        records["variance"] = starts + 2 * states.strides[1]
        return cls(records, [architecture] * len(weights), states)

    @classmethod
    def joined(cls, groups: Sequence["Group"]) -> "Group":
        if len(groups) == 1:
            return groups[0]
        records = np.frombuffer(bytearray().join(group.records.tobytes() for group in groups), groups[0].records.dtype)
        return cls(records, [a for g in groups for a in g.architectures], [s for g in groups for s in g.states])

    def __len__(self) -> int:
        return len(self.architectures)

    def __getitem__(self, which: slice) -> "Group":
        """A view: training it trains these networks."""
        return Group(self.records[which], self.architectures[which], self.states[which])

    def copy(self) -> "Group":
        states = [aligned_zeros(*state.shape) for state in self.states]
        records = self.records.copy()
        for fresh, state in zip(states, self.states, strict=True):
            fresh[:] = state
        moved = np.array([address(state) for state in states]) - records["weights"]
        for field in "weights", "velocity", "variance":
            records[field] += moved
        return Group(records, self.architectures, states)

    def restart(self, weights: np.ndarray) -> None:
        """Make networks from `Group.of` new again. The first call decides what their records go back to."""
        live, blank = self._blank
        live[:] = blank
        self.states[:, 1:] = 0
        self.states[:, 0, : weights.shape[1]] = weights

    @cached_property
    def _blank(self) -> tuple[np.ndarray, np.ndarray]:
        plain = self.records.view(np.int64)  # which copies much faster than fields do
        return plain, plain.copy()

    def forget(self) -> None:
        """Clear the trainer's memory and keep the weights."""
        self.records["step"] = self.records["damping"] = 0
        for state in self.states:
            state[1:] = 0

    def weights(self, index: int) -> np.ndarray:
        return self.states[index][0, : self.architectures[index].n_weights]

    @cached_property
    def scratch(self) -> int:
        return max([architecture.scratch for architecture in self.architectures])

    @cached_property
    def costs(self) -> list[int]:
        return [architecture.flops_per_row for architecture in self.architectures]

    @cached_property
    def flops_per_row(self) -> int:
        return sum(self.costs)

    @cached_property
    def _ends(self) -> list[tuple[int, int, bool]]:
        return [architecture.ends for architecture in self.architectures]

    def use(self, rows: Sequence[Rows]) -> None:
        """Point the networks at `rows` in turn, starting over when the list runs out."""
        for turn, selection in enumerate(rows):
            ends = self._ends[turn :: len(rows)]
            if ends.count(selection.table.ends) < len(ends):
                raise ValueError("a network's inputs and outputs do not fit its table")
            self.records["rows"][turn :: len(rows)] = selection.address

    def measure(self, rows: Sequence[Rows], team: Team) -> np.ndarray:
        """Weighted sums [network][measure] over `rows`, which are dealt out as in `use`."""
        longest = max(map(len, rows))
        self.use(rows)
        parts = max([count_parts(len(selection)) for selection in rows])
        sums = np.empty((len(self), parts, MEASURES))
        self.records["out"] = slice_addresses(sums)
        team.run(scoring.score, self.records, parts, self.scratch, longest * self.flops_per_row / 3)
        return sums[:, 0] if parts == 1 else sums.sum(axis=1)

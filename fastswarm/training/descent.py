"""Adam and momentum descent, on all rows at once or in mini-batches."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastswarm.kernels import descent
from fastswarm.kernels.host import TILE
from fastswarm.kernels.parallel import SLICE_FLOPS, Team
from fastswarm.kernels.pointers import aligned_zeros
from fastswarm.networks.group import Group, count_parts, slice_addresses
from fastswarm.networks.rows import Rows

_CORE_CACHE_BYTES = 1 << 20
_SHARED_STEP_FLOPS = 4e6  # per thread; a smaller step is over before the threads have met
_MOST_PARTIAL_BYTES = 64 << 20


@dataclass(frozen=True)
class Descent:
    adam: bool
    momentum: float
    batch_size: int = 0  # 0 takes all rows at a constant rate; mini-batches follow one cosine cycle per call

    def train(
        self,
        group: Group,
        rows: Sequence[Rows],
        epochs: Any,
        team: Team,
        curves: np.ndarray | None = None,
        pause: int = 0,
    ) -> Iterator[int]:
        """Train as it is iterated, yielding the epochs done: every `pause` epochs if given, and at the end.

        `rows` are dealt out as in `Group.use`. `epochs` is one number, or an array with one for each network.
        `curves` is float64 zeros [network][most epochs], and gets the loss.
        """
        longest, records = max(map(len, rows)), group.records
        most_epochs = epochs if isinstance(epochs, int) else int(epochs.max())
        batch = self.batch_size if self.batch_size < longest else 0
        if not batch:
            for selection in rows:
                selection.pack(team)
        group.use(rows)
        start = records["step"].copy()
        steps = np.resize([-(-len(selection) // batch) for selection in rows], len(group)) if batch else 1
        records["adam"], records["momentum"], records["batch"] = self.adam, self.momentum, batch
        records["variance_decay"] = 0.99 if self.batch_size else 0.999
        records["cycle_start"], records["cycle_steps"] = start, epochs * steps if self.batch_size else 0
        records["curve"] = 0 if curves is None else slice_addresses(curves.reshape(len(group), most_epochs))

        step_flops = (batch or longest) * group.flops_per_row
        parts = max([count_parts(batch or len(selection)) for selection in rows])
        streams = not batch and len(group) > 1 and 4 * longest * rows[0].table.inputs > _CORE_CACHE_BYTES
        advance = _advance_by_parts if _shares_rows(group, parts, step_flops, streams, team) else _advance_whole
        most_steps = -(-longest // batch) if batch else 1
        stride = pause or max(1, int(SLICE_FLOPS * team.size / (step_flops * most_steps)))
        for done in range(0, most_epochs, stride):
            if done:
                group.use(rows)  # scoring during the pause has pointed the networks at other rows
            count = min(stride, most_epochs - done)
            records["stop"] = (
                start + (epochs if done + count == most_epochs else np.minimum(epochs, done + count)) * steps
            )
            advance(group, count * most_steps, parts, step_flops, team)
            yield done + count


def _shares_rows(group: Group, parts: int, step_flops: int, streams: bool, team: Team) -> bool:
    """Whether threads should share each step's rows rather than take whole networks. The result is the same."""
    if parts == 1 or step_flops < _SHARED_STEP_FLOPS * team.size:
        return False
    if step_flops > SLICE_FLOPS * len(group):
        return True
    fits = 4 * parts * sum(architecture.length for architecture in group.architectures) < _MOST_PARTIAL_BYTES
    return fits and (streams or _idle_share(group, team) > 0.15)


def _idle_share(group: Group, team: Team) -> float:
    """How much longer than an even share the busiest thread works, when each takes whole networks."""
    loads = [0] * team.size
    for cost in sorted((architecture.flops_per_row for architecture in group.architectures), reverse=True):
        heapq.heapreplace(loads, loads[0] + cost)
    return max(loads) * team.size / sum(loads) - 1


def _advance_whole(group: Group, steps: int, parts: int, step_flops: int, team: Team) -> None:
    records, stride = group.records, max(1, int(SLICE_FLOPS * len(group) / step_flops))
    if group.architectures[0] is not group.architectures[-1]:  # largest first, so that threads finish together
        order = np.argsort([-architecture.flops_per_row for architecture in group.architectures], kind="stable")
        records = records[order]
    stop = records["stop"].copy()
    for _ in range(0, steps, stride):
        if steps > stride:
            records["stop"] = np.minimum(stop, records["step"] + stride)
        team.run(descent.train, records, 1, group.scratch, min(steps, stride) * step_flops)
    group.records["step"] = group.records["stop"]


def _advance_by_parts(group: Group, steps: int, parts: int, step_flops: int, team: Team) -> None:
    floats = parts * (max(architecture.length for architecture in group.architectures) + TILE)
    at_once, scratch = max(1, _MOST_PARTIAL_BYTES // (4 * floats)), group.scratch
    partials = aligned_zeros(min(at_once, len(group)), floats)
    for first in range(0, len(group), at_once):
        records = group.records[first : first + at_once]
        records["out"] = slice_addresses(partials[: len(records)])
        for _ in range(steps):
            team.run(descent.part_gradient, records, parts, scratch, step_flops * len(records) / len(group))
            team.run(descent.apply_parts, records)

"""Adam and momentum descent, on all rows at once or in mini-batches."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastswarm.kernels import descent
from fastswarm.kernels.machine.host import TILE
from fastswarm.kernels.machine.parallel import SLICE_FLOPS, Team
from fastswarm.kernels.machine.pointers import aligned_zeros
from fastswarm.networks.group import Group, count_parts, slice_addresses
from fastswarm.networks.rows import Rows

_SHARED_STEP_FLOPS = 5e5  # a smaller step is over before the threads have met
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
        longest = max(map(len, rows))
        records = group.records
        most_epochs = epochs if isinstance(epochs, int) else int(epochs.max())
        batch = self.batch_size if self.batch_size < longest else 0
        for selection in rows:
            if batch or np.count_nonzero(records["input_noise"]):
                selection.prescale()
            else:
                selection.pack(team)
        group.use(rows)
        start = records["step"].copy()
        steps = np.resize([-(-len(selection) // batch) for selection in rows], len(group)) if batch else 1
        records["adam"] = self.adam
        records["momentum"] = self.momentum
        records["batch"] = batch
        records["variance_decay"] = 0.99 if self.batch_size else 0.999
        records["cycle_start"] = start
        records["cycle_steps"] = epochs * steps if self.batch_size else 0
        records["curve"] = 0 if curves is None else slice_addresses(curves.reshape(len(group), most_epochs))

        step_flops = (batch or longest) * group.flops_per_row
        parts = max([count_parts(batch or len(selection)) for selection in rows])
        advance = _advance_together if _shares_rows(group, parts, step_flops, team) else _advance_whole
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
            records["step"] = records["stop"]
            yield done + count


def _shares_rows(group: Group, parts: int, step_flops: int, team: Team) -> bool:
    """Whether threads should share each step's rows rather than take whole networks. The result is the same."""
    if parts == 1 or step_flops < _SHARED_STEP_FLOPS * len(group):
        return False
    return step_flops > SLICE_FLOPS * len(group) or _idle_share(group, team) > 0.1


def _idle_share(group: Group, team: Team) -> float:
    """How much longer than an even share the busiest thread works, when each takes whole networks."""
    loads = [0] * team.size
    for cost in sorted(group.costs, reverse=True):
        heapq.heapreplace(loads, loads[0] + cost)
    return max(loads) * team.size / sum(loads) - 1


def _advance_whole(group: Group, steps: int, parts: int, step_flops: int, team: Team) -> None:
    records = group.records
    stride = max(1, int(SLICE_FLOPS * len(group) / step_flops))
    if group.architectures[0] is not group.architectures[-1]:  # largest first, so that threads finish together
        records = records[np.argsort(np.negative(group.costs), kind="stable")]
    if steps <= stride:
        team.run(descent.train, records, 1, group.scratch, steps * step_flops)
        return
    stop = records["stop"].copy()
    for _ in range(0, steps, stride):
        records["stop"] = np.minimum(stop, records["step"] + stride)
        team.run(descent.train, records, 1, group.scratch, stride * step_flops)
        records["step"] = records["stop"]


def _advance_together(group: Group, steps: int, parts: int, step_flops: int, team: Team) -> None:
    """Each network gets a thread, and threads that are left over or finish early join the others."""
    floats = parts * (max(architecture.length for architecture in group.architectures) + TILE)
    part_flops = step_flops / (parts * len(group))
    at_once = max(1, int(min(len(group), _MOST_PARTIAL_BYTES / (4 * floats), SLICE_FLOPS / part_flops)))
    buffers = aligned_zeros(at_once, 2 * descent.COUNTERS + floats)
    counters = buffers.view(np.int64)
    starts = slice_addresses(buffers)
    for first in range(0, len(group), at_once):
        records = group.records[first : first + at_once]
        records["counters"], records["out"] = starts[: len(records)], starts[: len(records)] + 8 * descent.COUNTERS
        stride = max(1, int(SLICE_FLOPS * min(team.size, parts * len(records)) / (part_flops * len(records))))
        for ticket in range(0, 2 * parts * steps, stride):  # a step has at most two tickets per part
            counters[:, descent.TAKEN] = counters[:, descent.DONE] = ticket
            records["last"] = ticket + stride
            team.run(descent.train_together, records, min(parts, team.size), group.scratch)

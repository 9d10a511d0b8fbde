"""Ridge regression of the output layer alone, which makes a network an extreme learning machine."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar

from fastswarm.kernels import ridge
from fastswarm.kernels.blocks.losses import LOSS
from fastswarm.kernels.blocks.normal_equations import MOST_GRAM_BYTES
from fastswarm.kernels.machine.host import CHUNK, PITCH, TILE
from fastswarm.kernels.machine.parallel import Team
from fastswarm.networks.group import Group, slice_addresses
from fastswarm.networks.rows import Rows


class Ridge:
    def train(
        self,
        group: Group,
        rows: Sequence[Rows],
        epochs: Any,
        team: Team,
        curves: np.ndarray | None = None,
        pause: int = 0,
    ) -> Iterator[int]:
        """As `Descent.train`, but exact after one epoch."""
        for selection in rows:
            selection.pack(team)
        group.use(rows)
        size = max(a.sizes[-2] + 1 + a.sizes[-1] for a in group.architectures)
        items = -(-max(map(len, rows)) // CHUNK) + size
        scratch = size * (PITCH + TILE) + group.scratch
        item_flops = CHUNK * (group.flops_per_row // len(group) + size * size)
        grams = np.empty((min(len(group), max(team.size, MOST_GRAM_BYTES // (8 * size * size))), size * size))
        for first in range(0, len(group), len(grams)):
            records = group.records[first : first + len(grams)]
            records["out"] = slice_addresses(grams)[: len(records)]
            team.run_in_stretches(ridge.fit_output_layer, records, items, 1, scratch, len(records) * items * item_flops)
        if curves is not None:
            curves[:, 0] = group.measure(rows, team)[:, LOSS] / len(rows[0])
        yield 1


def sharpen(group: Group, factor: float) -> None:
    for index, architecture in enumerate(group.architectures):
        architecture.layers(group.weights(index))[-1] *= factor


def best_sharpness(group: Group, rows: Sequence[Rows], team: Team) -> float:
    """Least-squares class scores are not logits: the factor that makes their softmax fit held-out `rows` best."""

    def cross_entropy(factor: float) -> float:
        trial = group.copy()
        sharpen(trial, factor)
        return float(trial.measure(rows, team)[:, LOSS].sum())

    return float(minimize_scalar(cross_entropy, bounds=(0.5, 30), options={"xatol": 0.05}).x)

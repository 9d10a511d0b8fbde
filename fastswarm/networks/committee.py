"""Trained networks with their scaling: everything that turns numeric columns into predictions."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fastswarm.kernels import prediction
from fastswarm.kernels.machine.host import CHUNK
from fastswarm.kernels.machine.parallel import Team
from fastswarm.kernels.machine.pointers import address
from fastswarm.kernels.records import INPUT, SHAPES
from fastswarm.networks.architecture import Architecture
from fastswarm.networks.columns import Columns
from fastswarm.networks.group import Group
from fastswarm.networks.rows import Rows, Table


@dataclass(frozen=True)
class Member:
    architecture: Architecture
    weights: np.ndarray  # float32, flat

    @property
    def coefs(self) -> list[np.ndarray]:
        return [layer[:-1] for layer in self.architecture.layers(self.weights)]

    @property
    def intercepts(self) -> list[np.ndarray]:
        return [layer[-1] for layer in self.architecture.layers(self.weights)]

    def with_first_layer(self, layer: np.ndarray) -> "Member":
        """The same network behind other inputs; `layer` is [inputs + 1][first width]."""
        architecture = replace(self.architecture, sizes=(len(layer) - 1, *self.architecture.sizes[1:]))
        rest = self.weights[self.architecture.layer_counts[0] :]
        return Member(architecture, np.concatenate([layer.ravel(), rest], dtype=np.float32))


@dataclass(frozen=True)
class Committee:
    """Predicts the mean of its members' outputs or class probabilities."""

    inputs: np.ndarray  # INPUT records
    members: tuple[Member, ...]
    target_scale: np.ndarray  # float64 [centre, spread][output]

    def __post_init__(self) -> None:
        """Kernels trust these shapes, and they may come from a file."""
        inputs = self.inputs
        scale = self.target_scale
        sound = (
            (inputs.dtype, inputs.ndim, scale.dtype, scale.ndim) == (INPUT, 1, np.float64, 2)
            and inputs.flags.c_contiguous
            and scale.flags.c_contiguous
            and len(scale) == 2
            and len({member.architecture.classifies for member in self.members}) == 1
            and all(
                (member.architecture.sizes[0], member.architecture.sizes[-1]) == (len(inputs), scale.shape[1])
                and (member.weights.shape, member.weights.dtype) == ((member.architecture.n_weights,), np.float32)
                and np.isfinite(member.weights).all()
                for member in self.members
            )
            and inputs["column"].min() >= 0
            and np.isin(inputs["shape"], SHAPES).all()
        )
        if not sound:
            raise ValueError("the weights, the scaling and the layer sizes do not agree")

    @property
    def classifies(self) -> bool:
        return self.members[0].architecture.classifies

    @cached_property
    def group(self) -> Group:
        return Group.joined([Group.of(member.architecture, member.weights[None]) for member in self.members])

    def predict(self, columns: Columns, team: Team) -> np.ndarray:
        """float64 [row][output]. A row with an infinite input gives NaN."""
        return predict(self.group, Rows(Table(columns, self.inputs)), team, self.target_scale)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Committee, (self.inputs, self.members, self.target_scale)  # `group` holds addresses


def predict(group: Group, rows: Rows, team: Team, target_scale: np.ndarray | None = None) -> np.ndarray:
    """The mean prediction of networks that all fit `rows`; without a `target_scale`, in scaled units."""
    outputs = group.architectures[0].sizes[-1]
    if {architecture.ends[:2] for architecture in group.architectures} != {(rows.table.inputs, outputs)}:
        raise ValueError("a network's inputs and outputs do not fit its table")
    if target_scale is None:
        target_scale = np.array([np.zeros(outputs), np.ones(outputs)])
    out = np.empty((len(rows), outputs))
    fields = rows.address, address(group.records), len(group), address(target_scale), address(out), outputs
    job = np.array([fields], prediction.PASS)
    flops = len(rows) * group.flops_per_row / 3
    team.run(prediction.predict, job, -(-len(rows) // CHUNK), group.scratch, flops)
    return out

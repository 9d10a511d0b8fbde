"""SOAP on mini-batches, with a gate for each input. The rate warms up, stays level, and falls evenly to zero."""

from collections.abc import Iterator, Sequence

import numpy as np

from fastswarm.arithmetic import round_up
from fastswarm.kernels import descent, soap
from fastswarm.kernels.machine.host import TILE
from fastswarm.kernels.machine.parallel import Team
from fastswarm.kernels.machine.pointers import address, aligned_zeros, slice_addresses
from fastswarm.model.architecture import Architecture
from fastswarm.model.layer import Layer
from fastswarm.model.layers.dense import Dense
from fastswarm.training.descent import Descent
from fastswarm.training.learners import Learners
from fastswarm.training.rows import TrainingRows
from fastswarm.training.trainer import Epochs

_MOST_TURNED_OUTPUTS = 256  # a wider layer gets plain Adam, since finding axes costs the cube of the width


class Soap(Descent):
    learning_rates = 0.01, 0.025
    takes_batches = True
    has_gates = True
    variance_decay = 0.95

    def train(
        self,
        learners: Learners,
        rows: Sequence[TrainingRows],
        epochs: Epochs,
        team: Team,
        curves: np.ndarray | None = None,
        pause: int = 0,
    ) -> Iterator[int]:
        is_dense = [isinstance(architecture.layers[0], Dense) for architecture in learners.architectures]
        if learners.records["gate_rate"][np.logical_not(is_dense)].any():
            raise ValueError("gates need a dense first layer; set gate_rate=0")
        layouts = {architecture: _layout(architecture) for architecture in set(learners.architectures)}
        sizes = [layouts[architecture] for architecture in learners.architectures]
        buffer = aligned_zeros(sum(map(sum, sizes)) + TILE)
        places = _places(sizes, buffer)
        memories = np.zeros(len(learners), soap.MEMORY)
        memories["turned"] = places[:, 0]
        memories["gate_vectors"] = places[:, 1]
        memories["squares"] = slice_addresses(places[:, 2:])
        jobs = learners.jobs(descent.DESCENT, rows)
        jobs["rule"] = soap.rule.address
        jobs["memory"] = slice_addresses(memories)
        yield from self._descend(jobs, learners, rows, epochs, team, curves, pause)


def _layout(architecture: Architecture) -> list[int]:
    """The floats of each part of a learner's memory: `turned`, `gate_vectors`, and each layer's `squares`."""
    gate_vectors = soap.GATE_VECTORS * round_up(architecture.inputs, TILE)
    return [architecture.length, gate_vectors, *map(_square_floats, architecture.layers)]


def _square_floats(layer: Layer) -> int:
    is_turned = isinstance(layer, Dense) and 1 < layer.outputs <= _MOST_TURNED_OUTPUTS
    return soap.SQUARES * round_up(layer.outputs**2, TILE) if is_turned else 0


def _places(sizes: Sequence[list[int]], buffer: np.ndarray) -> np.ndarray:
    """The address of each [learner][part] in `buffer`, or 0 for an empty one."""
    most = max(map(len, sizes))
    floats = np.array([own + [0] * (most - len(own)) for own in sizes], np.int64)
    starts = floats.cumsum().reshape(floats.shape) - floats
    return np.where(floats, address(buffer) + buffer.itemsize * starts, 0)


TRAINER = Soap

"""A trained network, and a member: a network with the inputs that it takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fastswarm.kernels.records import INPUT, SHAPES
from fastswarm.model.architecture import Architecture
from fastswarm.model.head import Head
from fastswarm.model.layer import Layer
from fastswarm.model.layers.dense import Dense


@dataclass(frozen=True, eq=False)
class Network:
    architecture: Architecture
    weights: np.ndarray  # float32, flat

    def __post_init__(self) -> None:
        if not is_vector(self.weights, np.float32, self.architecture.n_weights):
            raise ValueError("the weights do not fit the layers")

    @classmethod
    def of(cls, parts: Sequence[tuple[Layer, np.ndarray]], head: Head) -> Self:
        layers, weights = zip(*parts, strict=True)
        return cls(Architecture(layers, head), np.concatenate([own.ravel() for own in weights], dtype=np.float32))

    @property
    def parts(self) -> list[tuple[Layer, np.ndarray]]:
        """Each layer with its own weights."""
        architecture = self.architecture
        return [
            (layer, self.weights[span]) for layer, span in zip(architecture.layers, architecture.spans, strict=True)
        ]

    @property
    def matrices(self) -> list[np.ndarray]:
        """The dense layers' weights, each [inputs + 1][outputs]."""
        return [layer.matrix(weights) for layer, weights in self.parts if isinstance(layer, Dense)]

    @property
    def coefs(self) -> list[np.ndarray]:
        """As scikit-learn's `coefs_`."""
        return [matrix[:-1] for matrix in self.matrices]

    @property
    def intercepts(self) -> list[np.ndarray]:
        return [matrix[-1] for matrix in self.matrices]


@dataclass(frozen=True, eq=False)
class Member:
    inputs: np.ndarray  # INPUT records: how each of the network's inputs is made from a numeric column
    network: Network

    def __post_init__(self) -> None:
        if not is_vector(self.inputs, INPUT, self.network.architecture.inputs):
            raise ValueError("the inputs do not fit the first layer")
        if self.inputs["column"].min() < 0 or not set(self.inputs["shape"].tolist()) <= set(SHAPES):
            raise ValueError("an input has no column, or an unknown shape")

    def network_over(self, inputs: np.ndarray) -> Network:
        """Its network as one that takes `inputs`, among which are its own. The others get zero weights."""
        if np.array_equal(inputs, self.inputs):
            return self.network
        (first, weights), *rest = self.network.parts
        assert isinstance(first, Dense)
        places = {spec: place for place, spec in enumerate(inputs.tolist())}
        own_rows = [places[spec] for spec in self.inputs.tolist()]
        matrix = np.zeros((len(inputs) + 1, first.outputs), np.float32)
        matrix[[*own_rows, -1]] = first.matrix(weights)
        return Network.of([(replace(first, inputs=len(inputs)), matrix), *rest], self.network.architecture.head)


def is_vector(array: np.ndarray, dtype: np.dtype | type, length: int) -> bool:
    """Kernels trust the arrays that they are given, which may come from a file."""
    return array.dtype == dtype and array.shape == (length,) and array.flags.c_contiguous

"""The dense layer: every output is an activation of a weighted sum of all the inputs."""

import math
from dataclasses import dataclass

import numpy as np

from fastswarm.model.activations import ACTIVATIONS
from fastswarm.model.export.graph import Graph
from fastswarm.model.layer import Layer

_C_SUMS = """static void dense(const float *weights, const float *source, int inputs, float *values, int outputs) {
    for (int j = 0; j < outputs; j++) values[j] = weights[inputs * outputs + j];
    for (int i = 0; i < inputs; i++)
        for (int j = 0; j < outputs; j++) values[j] += source[i] * weights[i * outputs + j];
}"""


@dataclass(frozen=True)
class Dense(Layer):
    @property
    def n_weights(self) -> int:
        return (self.inputs + 1) * self.outputs

    def matrix(self, weights: np.ndarray) -> np.ndarray:
        """A view of its weights as [inputs + 1][outputs]; the last row holds the biases."""
        return weights.reshape(self.inputs + 1, self.outputs)

    def penalised(self) -> np.ndarray:
        return np.arange(self.n_weights) < self.inputs * self.outputs

    def starting_weights(self, draws: np.ndarray, is_first: bool) -> np.ndarray:
        """Unit variance through every layer. The first layer's biases spread its units over the inputs' range."""
        bounds = np.full(self.n_weights, math.sqrt(3 / self.inputs), np.float32)
        self.matrix(bounds)[-1] = 1 if is_first else 0
        return draws * bounds

    def c_functions(self) -> list[str]:
        if self.activation is None:
            return [_C_SUMS]
        return [_C_SUMS, ACTIVATIONS[self.activation].c_function]

    def c_statement(self, weights: str, source: str, values: str) -> str:
        sums = f"dense({weights}, {source}, {self.inputs}, {values}, {self.outputs});"
        if self.activation is None:
            return sums
        return f"{sums} {ACTIVATIONS[self.activation].c_statement(values, self.outputs)}"

    def onnx_values(self, graph: Graph, weights: np.ndarray, source: str) -> str:
        matrix = self.matrix(weights)
        sums = graph.add("Gemm", source, matrix[:-1], matrix[-1])
        if self.activation is None:
            return sums
        return ACTIVATIONS[self.activation].onnx_values(graph, sums)


LAYER = Dense

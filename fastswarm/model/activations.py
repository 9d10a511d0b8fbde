"""The exported forms of the activations in `kernels/blocks/activations.py`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fastswarm.kernels.blocks.activations import GELU_CUBIC, GELU_LINEAR
from fastswarm.model.export.graph import Graph


@dataclass(frozen=True)
class Activation:
    name: str
    c_formula: str  # of the float z
    onnx_values: Callable[[Graph, str], str]

    @property
    def c_function(self) -> str:
        return f"static float {self.name}_unit(float z) {{ return {self.c_formula}; }}"

    def c_statement(self, values: str, count: int) -> str:
        return f"for (int j = 0; j < {count}; j++) {values}[j] = {self.name}_unit({values}[j]);"


def _onnx_gelu(graph: Graph, z: str) -> str:
    """The operator Gelu needs a later opset. (1 + tanh x) / 2 is the sigmoid of 2 x."""
    cubic = graph.add("Mul", graph.add("Mul", z, z), np.float32(2 * GELU_CUBIC))
    doubled = graph.add("Mul", z, graph.add("Add", cubic, np.float32(2 * GELU_LINEAR)))
    return graph.add("Mul", z, graph.add("Sigmoid", doubled))


_ALL = (
    Activation("tanh", "tanhf(z)", lambda graph, z: graph.add("Tanh", z)),
    Activation("logistic", "0.5f + 0.5f * tanhf(0.5f * z)", lambda graph, z: graph.add("Sigmoid", z)),
    Activation("relu", "z < 0 ? 0 : z", lambda graph, z: graph.add("Relu", z)),
    Activation(
        "silu", "z * (0.5f + 0.5f * tanhf(0.5f * z))", lambda graph, z: graph.add("Mul", z, graph.add("Sigmoid", z))
    ),
    Activation("gelu", f"z * (0.5f + 0.5f * tanhf(z * ({GELU_LINEAR}f + {GELU_CUBIC}f * z * z)))", _onnx_gelu),
)
ACTIVATIONS = {activation.name: activation for activation in _ALL}

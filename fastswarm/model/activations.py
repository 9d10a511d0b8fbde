"""The exported forms of the activations in `kernels/blocks/activations.py`."""

from collections.abc import Callable
from dataclasses import dataclass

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


_ALL = (
    Activation("tanh", "tanhf(z)", lambda graph, z: graph.add("Tanh", z)),
    Activation("logistic", "0.5f + 0.5f * tanhf(0.5f * z)", lambda graph, z: graph.add("Sigmoid", z)),
    Activation("relu", "z < 0 ? 0 : z", lambda graph, z: graph.add("Relu", z)),
    Activation(
        "silu", "z * (0.5f + 0.5f * tanhf(0.5f * z))", lambda graph, z: graph.add("Mul", z, graph.add("Sigmoid", z))
    ),
)
ACTIVATIONS = {activation.name: activation for activation in _ALL}

"""An ONNX graph under construction, as plain data, so that layers and heads need no onnx package."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

# ONNX's TensorProto.DataType
FLOAT = 1
INT64 = 7
DOUBLE = 11


class Node(NamedTuple):
    operator: str
    inputs: list[str]
    result: str
    attributes: dict[str, Any]


class Output(NamedTuple):
    name: str
    element_type: int
    row_shape: tuple[int, ...]


@dataclass
class Graph:
    nodes: list[Node] = field(default_factory=list)
    constants: dict[str, np.ndarray] = field(default_factory=dict)
    outputs: list[Output] = field(default_factory=list)
    _names: dict[object, str] = field(default_factory=dict)

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Return the name of the result. An input is the name of an earlier result, or an array."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        result = f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(Node(operator, names, result, attributes))
        return result

    def output(self, name: str, value: str, element_type: int, *row_shape: int) -> None:
        self.nodes.append(Node("Identity", [value], name, {}))
        self.outputs.append(Output(name, element_type, row_shape))

    def _constant(self, value: Any) -> str:
        """Equal ones are stored once."""
        array = np.array(value, order="C")
        name = self._names.setdefault((array.dtype, array.shape, array.tobytes()), f"constant_{len(self.constants)}")
        self.constants[name] = array
        return name

"""A model as an ONNX graph, with its scaling and its committee."""

from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

from fastswarm import __version__
from fastswarm.files import to_json
from fastswarm.kernels.records import ASINH, IS_ZERO, RAMP
from fastswarm.networks.committee import Member
from fastswarm.storage.trained import Trained

_OPSET = 13
_IR_VERSION = 7


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        """An input is the name of an earlier result, or an array."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        name = name or f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def _constant(self, value: Any) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.array(value), name))
        return name


def onnx_model(trained: Trained) -> ModelProto:
    graph = _Graph()
    committee = trained.committee
    inputs = _scale(graph, committee.inputs)
    mean = graph.add("Mean", *(_network(graph, member, inputs) for member in committee.members))
    shape = ["rows", committee.target_scale.shape[1]]
    if committee.classifies:
        graph.add("Identity", mean, name="probabilities")
        graph.add("ArgMax", mean, name="class_index", axis=1, keepdims=0)
        outputs = [("probabilities", TensorProto.FLOAT, shape), ("class_index", TensorProto.INT64, ["rows"])]
    else:
        centre, spread = committee.target_scale
        graph.add(
            "Add", graph.add("Mul", graph.add("Cast", mean, to=TensorProto.DOUBLE), spread), centre, name="prediction"
        )
        outputs = [("prediction", TensorProto.DOUBLE, shape)]
    features = helper.make_tensor_value_info("features", TensorProto.DOUBLE, ["rows", len(trained.encoder.used)])
    results = [helper.make_tensor_value_info(*output) for output in outputs]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "fastswarm", [features], results, graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="fastswarm",
        producer_version=__version__,
    )
    labels = {
        "features": [{"name": feature.name, "categories": feature.categories} for feature in trained.encoder.used],
        "targets": trained.target_names,
        "classes": trained.classes,
    }
    helper.set_model_props(model, {key: to_json(value) for key, value in labels.items()})
    return model


def _scale(graph: _Graph, specs: np.ndarray) -> str:
    x = graph.add("Gather", "features", specs["column"], axis=1)
    x = graph.add("Where", graph.add("IsNaN", graph.add("Cast", x, to=TensorProto.FLOAT)), specs["fill"], x)
    z = graph.add("Cast", graph.add("Mul", graph.add("Sub", x, specs["centre"]), specs["scale"]), to=TensorProto.FLOAT)
    zero = np.float32(0)
    one = np.float32(1)
    result = z
    shapes = {
        ASINH: lambda: graph.add("Asinh", z),
        IS_ZERO: lambda: graph.add("Cast", graph.add("Equal", z, zero), to=TensorProto.FLOAT),
        RAMP: lambda: graph.add("Clip", z, zero, one),
    }
    for shape, build in shapes.items():
        if (has_shape := specs["shape"] == shape).any():
            result = graph.add("Where", has_shape, build(), result)
    return graph.add("Add", graph.add("Mul", result, specs["gain"].astype("f")), specs["shift"].astype("f"))


def _network(graph: _Graph, member: Member, values: str) -> str:
    activation = member.architecture.activation
    for layer, (weights, biases) in enumerate(zip(member.coefs, member.intercepts, strict=True)):
        if layer and activation == "silu":
            values = graph.add("Mul", values, graph.add("Sigmoid", values))
        elif layer:
            values = graph.add({"tanh": "Tanh", "logistic": "Sigmoid", "relu": "Relu"}[activation], values)
        values = graph.add("Gemm", values, weights, biases)
    return graph.add("Softmax", values, axis=1) if member.architecture.classifies else values

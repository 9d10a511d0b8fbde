"""What the ONNX graphs of all models share: a committee with its scaling, and the finished file."""

import numpy as np
from onnx import ModelProto, helper, numpy_helper

from fastswarm import __version__
from fastswarm.files import to_json
from fastswarm.kernels.records import ASINH, IS_ZERO, RAMP, SINE
from fastswarm.model.committee import Committee
from fastswarm.model.export.graph import DOUBLE, FLOAT, Graph
from fastswarm.model.network import Network
from fastswarm.model.schema import Feature

_OPSET = 13
_IR_VERSION = 7
_TURN = np.float32(2 * np.pi)


def finished(graph: Graph, inputs: dict[str, list[int]], metadata: dict[str, str]) -> ModelProto:
    """`inputs` are doubles, each with the shape of one row."""
    proto = helper.make_model(
        helper.make_graph(
            [helper.make_node(node.operator, node.inputs, [node.result], **node.attributes) for node in graph.nodes],
            "fastswarm",
            [helper.make_tensor_value_info(name, DOUBLE, ["rows", *shape]) for name, shape in inputs.items()],
            [helper.make_tensor_value_info(name, kind, ["rows", *shape]) for name, kind, shape in graph.outputs],
            [numpy_helper.from_array(array, name) for name, array in graph.constants.items()],
        ),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="fastswarm",
        producer_version=__version__,
    )
    helper.set_model_props(proto, metadata)
    return proto


def features_text(features: list[Feature]) -> str:
    return to_json([{"name": own.name, "kind": own.kind, "categories": own.labels} for own in features])


def committee_outputs(graph: Graph, committee: Committee, columns: str) -> str:
    answers = []
    for inputs, networks in committee.by_inputs:
        scaled = _scale(graph, columns, inputs)
        answers += [_network(graph, network, scaled) for network in networks]
    outputs = committee.head.onnx_combine(graph, graph.add("Mean", *answers), committee.target_scale)
    if committee.logarithmic:
        return graph.add("Where", committee.is_logarithmic, graph.add("Exp", outputs), outputs)
    return outputs


def within(graph: Graph, values: str, lowest: np.ndarray, highest: np.ndarray) -> str:
    """Runtimes' Min and Max differ on NaN."""
    values = graph.add("Where", graph.add("Less", values, lowest), lowest, values)
    return graph.add("Where", graph.add("Greater", values, highest), highest, values)


def is_nan(graph: Graph, doubles: str) -> str:
    return graph.add("IsNaN", graph.add("Cast", doubles, to=FLOAT))


def _scale(graph: Graph, features: str, specs: np.ndarray) -> str:
    x = graph.add("Gather", features, specs["column"], axis=1)
    x = graph.add("Where", is_nan(graph, x), specs["fill"], x)
    z = graph.add("Cast", graph.add("Mul", graph.add("Sub", x, specs["centre"]), specs["scale"]), to=FLOAT)
    shapes = {
        ASINH: lambda: graph.add("Asinh", z),
        IS_ZERO: lambda: graph.add("Cast", graph.add("Equal", z, np.float32(0)), to=FLOAT),
        RAMP: lambda: graph.add("Clip", z, np.float32(0), np.float32(1)),
        SINE: lambda: graph.add("Sin", graph.add("Mul", graph.add("Sub", z, graph.add("Round", z)), _TURN)),
    }
    shaped = z
    for shape, build in shapes.items():
        if (has_shape := specs["shape"] == shape).any():
            shaped = graph.add("Where", has_shape, build(), shaped)
    return graph.add("Add", graph.add("Mul", shaped, specs["gain"].astype("f")), specs["shift"].astype("f"))


def _network(graph: Graph, network: Network, values: str) -> str:
    for layer, weights in network.parts:
        values = layer.onnx_values(graph, weights, values)
    return network.architecture.head.onnx_link(graph, values)

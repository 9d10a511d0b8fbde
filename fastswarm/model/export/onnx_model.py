"""A model as an ONNX graph, with its scaling and its committee."""

import numpy as np
from onnx import ModelProto, helper, numpy_helper

from fastswarm import __version__
from fastswarm.files import to_json
from fastswarm.kernels.records import ASINH, IS_ZERO, RAMP, SINE
from fastswarm.model.committee import Committee
from fastswarm.model.export.graph import DOUBLE, FLOAT, INT64, Graph
from fastswarm.model.guard import WILD_MARGIN
from fastswarm.model.network import Network
from fastswarm.model.schema import Schema
from fastswarm.model.table_model import TableModel
from fastswarm.tables.labels import missing_keys

_OPSET = 13
_IR_VERSION = 7
_TURN = np.float32(2 * np.pi)


def onnx_model(model: TableModel, coverage: float | None) -> ModelProto:
    graph = Graph()
    given = _with_missing(graph, "features", model.schema)
    features = _within(graph, given, *model.feature_limits.T) if model.guard else given
    outputs = _committee(graph, model.committee, features)
    width = model.committee.head.outputs
    if model.target.classes is not None:
        graph.output("probabilities", outputs, FLOAT, width)
        graph.output("class_index", graph.add("ArgMax", outputs, axis=1, keepdims=0), INT64)
    else:
        if model.guard:
            outputs = _within(graph, outputs, *model.guard.prediction_limits)
        graph.output("prediction", outputs, DOUBLE, width)
    if coverage:
        reach = _widened(graph, model, given, _reach(graph, model, features, outputs, coverage))
        for name, operator in ("lower", "Sub"), ("upper", "Add"):
            bound = graph.add(operator, outputs, reach)
            graph.output(
                name, _within(graph, bound, *model.guard.target_limits) if model.guard else bound, DOUBLE, width
            )

    proto = helper.make_model(
        helper.make_graph(
            [helper.make_node(node.operator, node.inputs, [node.result], **node.attributes) for node in graph.nodes],
            "fastswarm",
            [helper.make_tensor_value_info("features", DOUBLE, ["rows", len(model.schema.used)])],
            [helper.make_tensor_value_info(name, kind, ["rows", *shape]) for name, kind, shape in graph.outputs],
            [numpy_helper.from_array(array, name) for name, array in graph.constants.items()],
        ),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="fastswarm",
        producer_version=__version__,
    )
    helper.set_model_props(proto, _metadata(model) | {"coverage": to_json(coverage)})
    return proto


def _metadata(model: TableModel) -> dict[str, str]:
    classes = model.target.classes
    return {
        "features": to_json(
            [
                {"name": feature.name, "kind": feature.kind, "categories": feature.labels}
                for feature in model.schema.used
            ]
        ),
        "missing": to_json(sorted(missing_keys(model.schema.spelling.na_texts))),
        "targets": to_json(model.target.names),
        "classes": to_json([] if classes is None else classes),
    }


def _committee(graph: Graph, committee: Committee, columns: str) -> str:
    answers = []
    for inputs, networks in committee.by_inputs:
        scaled = _scale(graph, columns, inputs)
        answers += [_network(graph, network, scaled) for network in networks]
    outputs = committee.head.onnx_combine(graph, graph.add("Mean", *answers), committee.target_scale)
    if committee.logarithmic:
        return graph.add("Where", committee.is_logarithmic, graph.add("Exp", outputs), outputs)
    return outputs


def _within(graph: Graph, values: str, lowest: np.ndarray, highest: np.ndarray) -> str:
    """Runtimes' Min and Max differ on NaN."""
    values = graph.add("Where", graph.add("Less", values, lowest), lowest, values)
    return graph.add("Where", graph.add("Greater", values, highest), highest, values)


def _reach(graph: Graph, model: TableModel, features: str, outputs: str, coverage: float) -> str | np.ndarray:
    """As in `Calibration.reach`."""
    reach: str | np.ndarray = model.calibration.quantile(coverage)
    if spread := model.calibration.spread:
        logs = _committee(graph, spread, graph.add("Concat", features, outputs, axis=1))
        reach = graph.add("Mul", graph.add("Exp", logs), reach)
    if model.committee.logarithmic:
        reach = graph.add("Mul", graph.add("Where", model.committee.is_logarithmic, outputs, 1.0), reach)
    return reach


def _widened(graph: Graph, model: TableModel, features: str, reach: str | np.ndarray) -> str | np.ndarray:
    """As in `TableModel.bounds`."""
    if not (model.guard and len(model.measured)):
        return reach
    low, high = model.ranges[:, model.measured]
    values = graph.add("Gather", features, model.measured, axis=1)
    values = graph.add("Where", _is_nan(graph, values), low, values)
    distances = graph.add("Abs", graph.add("Sub", values, _within(graph, values, low, high)))
    beyond = graph.add("ReduceMax", graph.add("Div", distances, high - low), axes=[1])
    stretched = graph.add("Mul", graph.add("Add", graph.add("Min", beyond, 1.0), 1.0), reach)
    wildness = graph.add("Min", graph.add("Div", beyond, WILD_MARGIN), 1.0)
    return graph.add("Add", stretched, graph.add("Mul", graph.add("Mul", wildness, wildness), model.guard.target_spans))


def _with_missing(graph: Graph, features: str, schema: Schema) -> str:
    """A missing category has a code of its own. A missing number is NaN, however the training file wrote it."""
    codes = np.array([schema.missing_codes.get(place, np.nan) for place in range(len(schema.used))], float)
    for number in schema.spelling.na_numbers:
        marks = np.where(np.isnan(codes), number, np.nan)  # NaN equals nothing, so categories are spared
        features = graph.add("Where", graph.add("Equal", features, marks), np.nan, features)
    if schema.missing_codes:
        features = graph.add("Where", _is_nan(graph, features), codes, features)
    return features


def _is_nan(graph: Graph, doubles: str) -> str:
    return graph.add("IsNaN", graph.add("Cast", doubles, to=FLOAT))


def _scale(graph: Graph, features: str, specs: np.ndarray) -> str:
    x = graph.add("Gather", features, specs["column"], axis=1)
    x = graph.add("Where", _is_nan(graph, x), specs["fill"], x)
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

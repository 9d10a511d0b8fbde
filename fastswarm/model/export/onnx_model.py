"""A model as an ONNX graph, with its scaling and its committee."""

from dataclasses import asdict

import numpy as np
from onnx import ModelProto

from fastswarm.files import to_json
from fastswarm.model.export.graph import DOUBLE, FLOAT, INT64, Graph
from fastswarm.model.export.onnx_parts import committee_outputs, features_text, finished, is_nan, within
from fastswarm.model.guard import WILD_MARGIN
from fastswarm.model.schema import Schema
from fastswarm.model.table_model import TableModel
from fastswarm.tables.labels import missing_keys


def onnx_model(model: TableModel, coverage: float | None) -> ModelProto:
    graph = Graph()
    given = _with_missing(graph, "features", model.schema)
    features = within(graph, given, *model.feature_limits.T) if model.guard else given
    outputs = committee_outputs(graph, model.committee, features)
    width = model.committee.head.outputs
    if model.target.classes is not None:
        graph.output("probabilities", outputs, FLOAT, width)
        graph.output("class_index", graph.add("ArgMax", outputs, axis=1, keepdims=0), INT64)
    else:
        if model.guard:
            outputs = within(graph, outputs, *model.guard.prediction_limits)
        graph.output("prediction", outputs, DOUBLE, width)
    if coverage:
        reach = _widened(graph, model, given, _reach(graph, model, features, outputs, coverage))
        for name, operator in ("lower", "Sub"), ("upper", "Add"):
            bound = graph.add(operator, outputs, reach)
            graph.output(
                name, within(graph, bound, *model.guard.target_limits) if model.guard else bound, DOUBLE, width
            )

    inputs = {"features": [len(model.schema.used)]}
    return finished(graph, inputs, _metadata(model) | {"coverage": to_json(coverage)})


def _metadata(model: TableModel) -> dict[str, str]:
    classes = model.target.classes
    derivation = model.derivation
    of_raw_data = {"features_of": derivation.raw_data, "derivation": to_json(asdict(derivation))} if derivation else {}
    return of_raw_data | {
        "features": features_text(model.schema.used),
        "missing": to_json(sorted(missing_keys(model.schema.spelling.na_texts))),
        "targets": to_json(model.target.names),
        "classes": to_json([] if classes is None else classes),
    }


def _reach(graph: Graph, model: TableModel, features: str, outputs: str, coverage: float) -> str | np.ndarray:
    """As in `Calibration.reach`."""
    reach: str | np.ndarray = model.calibration.quantile(coverage)
    if spread := model.calibration.spread:
        logs = committee_outputs(graph, spread, graph.add("Concat", features, outputs, axis=1))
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
    values = graph.add("Where", is_nan(graph, values), low, values)
    distances = graph.add("Abs", graph.add("Sub", values, within(graph, values, low, high)))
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
        features = graph.add("Where", is_nan(graph, features), codes, features)
    return features

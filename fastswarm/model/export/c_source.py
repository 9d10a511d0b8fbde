"""A model as one C99 file that needs only <math.h> and <string.h>."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import jinja2
import numpy as np

from fastswarm.kernels import records
from fastswarm.model.committee import Committee
from fastswarm.model.export.series_inputs import input_names, wave_terms
from fastswarm.model.guard import WILD_MARGIN
from fastswarm.model.network import Network
from fastswarm.model.schema import Schema
from fastswarm.model.series import backbone, taps
from fastswarm.model.series.windows import WAVE_EPOCH
from fastswarm.model.series_model import SeriesModel
from fastswarm.model.table_model import TableModel
from fastswarm.tables.cells import label_text
from fastswarm.tables.labels import folded, missing_keys

_SPACES = "\t\n\v\f\r\u00a0\u3000"
_IN_ANY_KEY = "0123456789+-.,truefalse"
_FULL_WIDTH = 0xFEE0  # from an ASCII character to its full-width form
_SPARE_BYTES = 64  # for the zeros that a number may be padded with


def c_source(model: TableModel, coverage: float | None) -> str:
    classes = model.target.classes
    return _render(
        "model.c.jinja",
        model.schema,
        model.committee,
        [model.calibration.spread],
        output_names=model.target.names if classes is None else [label_text(label) for label in classes],
        model=model,
        coverage=coverage,
        wild_margin=WILD_MARGIN,
    )


def c_forecaster(model: SeriesModel, coverage: float | None) -> str:
    shape = model.shape
    return _render(
        "forecaster.c.jinja",
        replace(model.schema, features=model.schema.features[shape.targets :]),
        model.committee,
        [own.effects for own in model.backbones],
        model=model,
        shape=shape,
        taps=model.correction.taps,
        coverage=coverage,
        input_names=input_names(model),
        waves=wave_terms(shape),
        units=backbone,
        features=taps,
        wave_epoch=WAVE_EPOCH,
    )


def _render(template: str, schema: Schema, committee: Committee, helpers: list[Committee | None], **values: Any) -> str:
    """The `helpers` are the model's other networks."""
    loader = jinja2.PackageLoader("fastswarm.model.export", ".")
    templates = jinja2.Environment(loader=loader, trim_blocks=True, keep_trailing_newline=True)
    templates.filters |= {"string": _string, "floats": _floats, "doubles": _doubles, "statements": _statements}
    templates.filters |= {"table": _table}
    members = [member for own in (committee, *helpers) if own for member in own.members]
    layers = [layer for member in members for layer in member.network.architecture.layers]
    return templates.get_template(template).render(
        schema=schema,
        **_label_tables(schema),
        missing_codes=schema.missing_codes,
        na_numbers=[_double(number) for number in schema.spelling.na_numbers],
        shapes=records,
        committee=committee,
        layer_functions=dict.fromkeys(function for layer in layers for function in layer.c_functions()),
        most_inputs=max(len(member.inputs) for member in committee.members),
        widest=max(layer.outputs for layer in layers),
        **values,
    )


def _label_tables(schema: Schema) -> dict[str, Any]:
    """What `fastswarm_category` needs to match a label as `Categories` does."""
    by_place = {place: schema.categories[f.name] for place, f in enumerate(schema.used) if f.labels}
    labels = [(place, name, code) for place, own in by_place.items() for name, code in own.by_name.items()]
    keys = [(place, key, code) for place, own in by_place.items() for key, code in own.by_key.items()]
    marks = sorted(missing_keys(schema.spelling.na_texts))
    texts = [text for _, text, _ in labels + keys] + marks + [_IN_ANY_KEY]
    return {
        "labels": labels,
        "keys": keys,
        "missing_keys": marks,
        "folds": _folds(set("".join(texts))),
        "text_bytes": max(len(text.encode()) for text in texts) + _SPARE_BYTES,
    }


def _folds(characters: set[str]) -> list[tuple[str, str]]:
    """The other forms of these characters, each with its plain one. C lowers ASCII letters by itself."""
    cases = {form for character in characters for form in (character, character.upper(), character.lower())}
    wide = {chr(ord(form) + _FULL_WIDTH) for form in cases if len(form) == 1 and "!" <= form <= "~"}
    forms = sorted(form for form in cases | wide if not form.isascii() and folded(form) != form)
    return [(space, " ") for space in _SPACES] + [(form, folded(form)) for form in forms]


def _double(number: float) -> str:
    if math.isinf(number):
        return "INFINITY" if number > 0 else "-INFINITY"
    return repr(float(number))


def _doubles(numbers: Iterable[float]) -> str:
    return ", ".join(map(_double, numbers))


def _table(values: Any) -> str:
    """The body of a flat array of ints or doubles. C has no empty ones."""
    flat = np.ravel(values)
    texts = list(map(_double if flat.dtype.kind == "f" else str, flat.tolist())) or ["0"]
    return ",\n    ".join(", ".join(texts[at : at + 8]) for at in range(0, len(texts), 8))


def _string(text: str) -> str:
    """A C string literal in which nothing can end the string, or start a comment or a trigraph."""
    safe = (chr(b) if chr(b) in " _-.()" or (b < 128 and chr(b).isalnum()) else f"\\{b:03o}" for b in text.encode())
    return f'"{"".join(safe)}"'


def _floats(values: Iterable[float]) -> str:
    texts = [f"{value:.8e}f" for value in values]
    return ",\n    ".join(", ".join(texts[at : at + 6]) for at in range(0, len(texts), 6))


def _statements(network: Network, weights: str) -> str:
    """From `scaled` to the outputs. Layers write to `even` and `odd` in turn, counted back from the last."""
    architecture = network.architecture
    statements = []
    source = "scaled"
    for index, (layer, span) in enumerate(zip(architecture.layers, architecture.spans, strict=True)):
        values = "odd" if (len(architecture.layers) - 1 - index) % 2 else "even"
        statements.append(layer.c_statement(f"{weights} + {span.start}", source, values))
        source = values
    return "\n".join(statements)

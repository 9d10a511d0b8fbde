"""Predictions as table columns, and predictions for a whole file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.settings.reading import ReadSettings
from fastswarm.tables.cells import label_text
from fastswarm.tables.dataset import columns_for
from fastswarm.tables.reading.blocks import list_lines
from fastswarm.tables.reading.table import Source
from fastswarm.tables.writing import write_table

_SAFE_NUMBER = r"(-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d\d?)?)?"


def prediction_columns(model: Any, features: pd.DataFrame, coverage: float | None) -> pd.DataFrame:
    """The prediction, with class probabilities or, if the model supports `coverage`, an interval."""
    trained = model.trained
    if trained.committee.classifies:
        probabilities = model.predict_proba(features)
        names = [f"probability_{label_text(label)}" for label in trained.classes]
        columns = {"prediction": trained.classes[probabilities.argmax(axis=1)]}
        return pd.DataFrame(columns | dict(zip(names, probabilities.astype(np.float32).T, strict=True)))
    values = model.predict(features).reshape(len(features), -1)
    columns = {}
    for index, target in enumerate(trained.target_names):
        suffix = f"_{target}" * (len(trained.target_names) > 1)
        columns[f"prediction{suffix}"] = values[:, index]
        if coverage:
            reach = trained.interval_reach(coverage)[index]
            columns |= {f"lower{suffix}": values[:, index] - reach, f"upper{suffix}": values[:, index] + reach}
    return pd.DataFrame(columns)


def default_coverage(model: Any) -> float | None:
    """90%, unless too few rows were held out to calibrate it."""
    return 0.9 if len(model.trained.residuals) >= 9 else None


def beside(inputs: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """Both frames' columns; an added one whose name is taken gets a mark, so that no input is lost."""
    names = {name: name for name in added.columns}
    for name in names:
        while names[name] in inputs.columns:
            names[name] += "_new"
    return pd.concat([inputs.reset_index(drop=True), added.rename(columns=names)], axis=1)


def predict_file(model: Any, data: Path, out: Path, settings: ReadSettings, coverage: float | None) -> dict[str, Any]:
    """Write `data` with its predictions to `out`, a part at a time; return the row count and notes."""
    trained = model.trained
    source = Source(data, settings)
    used = trained.encoder.used
    origin = trained.facts.get("file", {})
    names = [feature.name for feature in used]
    positions = origin.get("columns", [feature.name for feature in trained.encoder.features])
    if len(source.names) not in {len(positions), len(names)}:  # the training file's layout, without its targets
        positions = [name for name in positions if name not in trained.target_names]
    columns = columns_for(names, positions, origin.get("named", trained.named), source)
    kinds = {column: "text" if f.categories else "number" for column, f in zip(columns, used, strict=True)}
    counts = {"rows": 0, "unseen": 0, "missing": 0}
    far_lines = list[int]()
    notes = dict[str, None]()

    def parts() -> Iterator[pd.DataFrame]:
        for reading, verbatim in source.parts(kinds):
            reading.require_sound(columns)
            features = reading.frame[columns].set_axis(names, axis=1)
            inputs = features if trained.named else features.reindex(columns=[f.name for f in trained.encoder.features])
            counts["rows"] += len(features)
            counts["missing"] += int(features.isna().any(axis=1).sum())
            counts["unseen"] += int(trained.encoder.unseen(features).sum())
            far_lines.extend(features.index[model.far_outside(inputs)])
            notes.update(dict.fromkeys(note for note in reading.notes if not note.startswith("left out")))
            shown = beside(verbatim, prediction_columns(model, inputs, coverage or default_coverage(model)))
            yield _numbers_as_numbers(shown, reading.frame) if out.suffix.lower() == ".xlsx" else shown
        if not counts["rows"]:
            raise ValueError(f"{data} has no data rows")

    write_table(out, parts())
    remarks = (
        (
            len(far_lines),
            "lies",
            "lie",
            f"far outside the training range, where predictions are guesses: {list_lines(far_lines)}",
        ),
        (counts["unseen"], "has", "have", "a category that the model has not seen, which counts as none"),
        (counts["missing"], "has", "have", "missing features, which were imputed"),
    )
    said = [f"1 row {one} {rest}" if n == 1 else f"{n:,} rows {many} {rest}" for n, one, many, rest in remarks if n]
    all_notes = source.left_out.notes() + list(notes) + said
    return {"rows": counts["rows"], "far_outside": len(far_lines), "out": str(out), "notes": all_notes}


def _numbers_as_numbers(shown: pd.DataFrame, converted: pd.DataFrame) -> pd.DataFrame:
    """In a workbook numbers should be numbers, but a code such as 007 stays as it was written."""
    for name, column in shown.items():
        if not pd.api.types.is_string_dtype(column):
            continue
        if name in converted and converted[name].dtype.kind in "fiu":
            shown[name] = converted[name].to_numpy()
        elif not name.startswith("prediction") and column.astype(str).str.fullmatch(_SAFE_NUMBER).all():
            shown[name] = pd.to_numeric(column, errors="coerce")
    return shown

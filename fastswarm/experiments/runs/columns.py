"""Predictions and forecasts as the columns of a table."""

import numpy as np
import pandas as pd

from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.calibration import Calibration
from fastswarm.model.series_model import SeriesModel
from fastswarm.model.table_model import TableModel
from fastswarm.tables.cells import label_text
from fastswarm.tables.timeline import Timeline


def prediction_columns(model: TableModel, outputs: np.ndarray, coverage: float | None = None) -> pd.DataFrame:
    """The likeliest class with each one's probability, or each target with its interval."""
    target = model.target
    if target.classes is not None:
        names = [f"probability_{label_text(label)}" for label in target.classes]
        probabilities = dict(zip(names, outputs.astype(np.float32).T, strict=True))
        return pd.DataFrame({"prediction": model.predictions(outputs)} | probabilities)
    parts = _with_interval(outputs, model.calibration, coverage)
    suffixes = [f"_{name}" for name in target.names] if len(target.names) > 1 else [""]
    return pd.DataFrame(
        {part + suffix: values[:, index] for index, suffix in enumerate(suffixes) for part, values in parts.items()}
    )


def forecast_table(model: SeriesModel, timeline: Timeline, team: Team, coverage: float | None = None) -> pd.DataFrame:
    values = model.forecast(timeline, team)
    columns = pd.DataFrame(_with_interval(values, model.calibration, coverage))
    return beside(time_column(timeline.following(len(values))), columns)


def _with_interval(values: np.ndarray, calibration: Calibration, coverage: float | None) -> dict[str, np.ndarray]:
    coverage = coverage or calibration.default_coverage
    if coverage is None:
        return {"prediction": values}
    interval = calibration.interval(values, coverage)
    return {"prediction": values, "lower": interval[..., 0], "upper": interval[..., 1]}


def time_column(index: pd.Index) -> pd.DataFrame:
    if isinstance(index, pd.DatetimeIndex):
        return pd.DataFrame({index.name or "date": index})
    return pd.DataFrame({"row": index + 1})


def beside(inputs: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """Both frames' columns; an added one whose name is taken gets a mark, so that no input is lost."""
    names = {name: name for name in added.columns}
    for name in names:
        while names[name] in inputs.columns:
            names[name] += "_new"
    return pd.concat([inputs.reset_index(drop=True), added.rename(columns=names)], axis=1)

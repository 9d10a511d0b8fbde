"""Predictions and forecasts as the columns of a table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fastswarm.model.predicted import Predicted
from fastswarm.model.series.windows import Windows
from fastswarm.tables.cells import label_text
from fastswarm.tables.frames import beside

STEPS_AHEAD = "steps_ahead"


def prediction_columns(predicted: Predicted, targets: Sequence[str]) -> pd.DataFrame:
    """The likeliest class with each one's probability, or each target with its interval."""
    if predicted.classes is not None:
        names = [f"probability_{label_text(label)}" for label in predicted.classes]
        probabilities = dict(zip(names, predicted.outputs.astype(np.float32).T, strict=True))
        return pd.DataFrame({"prediction": predicted.labels} | probabilities)
    parts = _parts(predicted.outputs, predicted.bounds)
    suffixes = target_suffixes(targets)
    return pd.DataFrame(
        {part + suffix: values[:, index] for index, suffix in enumerate(suffixes) for part, values in parts.items()}
    )


def true_columns(true: pd.DataFrame) -> pd.DataFrame:
    return true.set_axis([f"true{suffix}" for suffix in target_suffixes(list(true.columns))], axis=1)


def target_suffixes(targets: Sequence[str]) -> list[str]:
    """What follows a column's name for each target."""
    return [f"_{name}" for name in targets] if len(targets) > 1 else [""]


def forecast_table(windows: Windows, future: Predicted, targets: Sequence[str]) -> pd.DataFrame:
    return beside(windows.timeline.future_keys(windows.shape.horizon), prediction_columns(future, targets))


def _parts(values: np.ndarray, bounds: np.ndarray | None) -> dict[str, np.ndarray]:
    if bounds is None:
        return {"prediction": values}
    return {"prediction": values, "lower": bounds[..., 0], "upper": bounds[..., 1]}

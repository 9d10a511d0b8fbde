"""Raw signals and logs, as the features of a model that was fitted on such data."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.files import StrPath
from fastswarm.model.table_model import TableModel
from fastswarm.settings.reading import DataSettings
from fastswarm.tables.frames import as_pandas
from fastswarm.tables.sensors.windowing import Windowing
from fastswarm.wording import worded


def as_features(model: TableModel, X: Any, n_jobs: int | None) -> Any:
    """X itself, if it holds the features already."""
    derivation = model.derivation
    if derivation is None:
        return X
    X = as_pandas(X)
    if isinstance(X, pd.DataFrame):
        return X if derivation.names[-1] in X.columns else read_raw(model, X, DataSettings())
    array = np.asarray(X)
    are_features = array.shape[1:] == (len(model.schema.features),)
    if not isinstance(derivation, Windowing):
        return array if are_features else read_raw(model, pd.DataFrame(array), DataSettings())
    if array.ndim == 1 or array.shape[1:] == (len(derivation.channels),):
        return derivation.of_signal(array, n_jobs)
    if are_features and array.shape[1] != derivation.features.length:
        return array
    return derivation.of_windows(array, n_jobs)


def read_raw(model: TableModel, data: StrPath | pd.DataFrame, settings: DataSettings) -> pd.DataFrame:
    from fastswarm.tables.gathering import gather_new  # noqa: PLC0415 (slow to import)

    assert model.derivation
    reading = gather_new(data, settings, model.derivation, model.expectation).reading
    for note in worded(reading.notes):
        warnings.warn(note, stacklevel=5)
    return reading.frame.reset_index(drop=True)

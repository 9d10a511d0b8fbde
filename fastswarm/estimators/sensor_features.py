"""The features of windows and of machines' histories, as scikit-learn transformers."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from fastswarm.settings.reading import FEATURE_SETS, WINDOW, DataSettings
from fastswarm.tables.frames import as_pandas
from fastswarm.tables.gathering import gather, gather_new
from fastswarm.tables.sensors.history import History
from fastswarm.tables.sensors.signal_features import SignalFeatures
from fastswarm.tables.sensors.windowing import Windowing


@dataclass(eq=False, repr=False)
class WindowFeatures(TransformerMixin, BaseEstimator):
    """One row of features for each window of X, which is [window][sample] or [window][channel][sample].

    `rate` is in samples per second. docs/sensors.md defines the features.
    """

    rate: float | None = None
    feature_sets: Any = FEATURE_SETS
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Only X's shape matters."""
        shape = self._windows(X, ensure_all_finite=False).shape
        if len(shape) > 3:
            raise ValueError(f"X must be [window][sample] or [window][channel][sample], not of the shape {shape}")
        try:
            length = WINDOW.read(shape[-1])
        except ValueError:
            raise ValueError(f"a window's length must be {WINDOW.description}, not {shape[-1]}") from None
        channels = tuple(f"channel{number + 1}" for number in range(shape[1] if len(shape) == 3 else 1))
        settings = DataSettings(**DataSettings.read({"rate": self.rate, "feature_sets": self.feature_sets}))
        features = SignalFeatures.for_windows(length, settings.feature_sets)
        self.windowing_ = Windowing(features, length, channels, rate=settings.rate)
        self.n_features_in_ = shape[1]
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        features = self.windowing_.of_windows(self._windows(X), self.n_jobs)
        return features.set_axis(X.index) if isinstance(X, pd.DataFrame) else features

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.windowing_.names, object)

    def _windows(self, X: Any, ensure_all_finite: bool = True) -> np.ndarray:
        return check_array(X, allow_nd=True, ensure_all_finite=ensure_all_finite, estimator=self, input_name="X")


@dataclass(eq=False, repr=False)
class HistoryFeatures(TransformerMixin, BaseEstimator):
    """For each row of a log, its machine's age and each sensor's level, trend and drift, from that machine's past.

    `group` and `order` are columns, by name or by number from 1. Give `transform` whole logs, from their start.
    """

    group: str | int | None = None
    order: str | int | None = None
    half_lives: Any = "auto"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Every other column of numbers that varies is a sensor."""
        frame = _frame(X)
        gathered = gather(frame, DataSettings(history=True, **DataSettings.read(self.get_params())), has_target=False)
        assert isinstance(gathered.derivation, History)
        self.history_ = gathered.derivation
        self._expectation = gathered.reading.expectation(self.history_.columns)
        self.n_features_in_ = frame.shape[1]
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        frame = _frame(X)
        reading = gather_new(frame, DataSettings(), self.history_, self._expectation).reading
        return reading.frame[self.history_.names].set_axis(frame.index)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.history_.names, object)


def _frame(X: Any) -> pd.DataFrame:
    return pd.DataFrame(as_pandas(X))

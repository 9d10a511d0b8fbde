"""SwarmForecaster."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from fastswarm.estimators.base import SwarmEstimator
from fastswarm.model.series_model import SeriesModel
from fastswarm.settings.seeds import resolve_seed
from fastswarm.settings.variants import ForecastSettings
from fastswarm.tables.frames import Provenance
from fastswarm.tables.timeline import Timeline, as_frame, make_timeline
from fastswarm.wording import say


@dataclass(eq=False, repr=False, kw_only=True)
class SwarmForecaster(SwarmEstimator[SeriesModel], ForecastSettings):
    """Forecast the next `horizon` steps: a ridge autoregression, corrected by swarm-searched networks.

    A series is an array, a pandas Series or a DataFrame; dates come from its index or from a column.
    """

    _settings_type = ForecastSettings

    def fit(self, series: Any, y: None = None) -> Self:
        from fastswarm.forecasting.fit import fit_series  # noqa: PLC0415 (predicting must not import training)

        settings = ForecastSettings.taken_from(self)
        timeline = series
        if not isinstance(series, Timeline):
            timeline = _noting(make_timeline(series, settings, Provenance.of(series).spelling))
        return self._finish_fit(fit_series(timeline, settings, resolve_seed(settings.random_state)))

    @property
    def lags_(self) -> tuple[int, ...]:
        return self.model_.stepping.shape.lags

    @property
    def season_(self) -> int:
        return self.model_.stepping.season

    def predict(self, history: Any, future: Any = None) -> Any:
        """The `horizon` values after the last observed one: a dated Series if `history` has dates, else an array.

        Known inputs come from `future`, or from rows at the end of `history` that have no target.
        """
        model = self.model_
        frame = as_frame(history)
        if future is not None:
            frame = pd.concat([frame, as_frame(future).drop(columns=model.target_name, errors="ignore")])
        timeline = _noting(model.timeline(frame, self.date, self.day_first))
        values = model.forecast(timeline, self._team())
        if timeline.step is None:
            return values
        return pd.Series(values, timeline.following(len(values)), name=model.target_name)

    def predict_interval(self, history: Any, coverage: float = 0.9, future: Any = None) -> np.ndarray:
        """[step][lower, upper], calibrated for each step on the validation origins."""
        return self.model_.calibration.interval(np.asarray(self.predict(history, future)), coverage)


def _noting(timeline: Timeline) -> Timeline:
    for note in timeline.notes:
        warnings.warn(say(note), stacklevel=4)
    return timeline

"""SwarmForecaster."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from fastswarm.estimators.base import SwarmEstimator
from fastswarm.model.series.history import History, read_history
from fastswarm.model.series.windows import Windows
from fastswarm.model.series_model import SeriesModel
from fastswarm.settings.seeds import resolve_seed
from fastswarm.settings.variants import ForecastSettings
from fastswarm.tables.frames import Provenance, beside
from fastswarm.tables.series.log import as_frame, with_future
from fastswarm.tables.series.timeline import Timeline
from fastswarm.wording import say


@dataclass(eq=False, repr=False, kw_only=True)
class SwarmForecaster(SwarmEstimator[SeriesModel], ForecastSettings):
    """Forecast the next `horizon` steps of one series or many: a linear model, corrected by swarm-searched networks.

    A series is an array, a pandas Series or a DataFrame; dates come from its index or from its columns.
    """

    _settings_type = ForecastSettings

    def fit(self, series: Any, y: None = None) -> Self:
        from fastswarm.forecasting.fit import fit_series  # noqa: PLC0415 (predicting must not import training)

        settings = ForecastSettings.taken_from(self)
        history = series
        if not isinstance(series, History):
            history = read_history(as_frame(series), settings, Provenance.of(series).spelling)
            _warn_of(history.timeline, stacklevel=3)
        return self._finish_fit(fit_series(history, settings, resolve_seed(settings.random_state)))

    def adopt(self, model: SeriesModel) -> Self:
        super().adopt(model)
        self.log_target_ = np.array([backbone.logarithmic for backbone in model.backbones])
        return self

    @property
    def targets_(self) -> tuple[str, ...]:
        return self.model_.roles.targets

    @property
    def step_(self) -> str | None:
        calendar = self.model_.calendar
        return calendar.text() if calendar else None

    @property
    def season_(self) -> int:
        return self.model_.shape.season

    @property
    def lags_(self) -> tuple[int, ...]:
        return self.model_.shape.lags

    def predict(self, history: Any, future: Any = None) -> Any:
        """The `horizon` values after the last observed one. Known inputs come from `future`, or from last rows.

        For one target it is a dated Series if `history` has dates, else an array. For a list of targets it is a
        DataFrame with a column for each. With a `group`, it has that column, any date, and `prediction` or the targets.
        """
        model = self.model_
        windows = self._windows(history, future)
        timeline = windows.timeline
        values = model.future(windows, self._team()).outputs
        names = list(self.targets_)
        is_one_target = len(names) == 1 and not isinstance(self.target, list | tuple)
        keys = timeline.future_keys(model.shape.horizon)
        if model.group:
            keys = keys if timeline.dating else keys.iloc[:, :-1]
            return beside(keys, pd.DataFrame(values, columns=["prediction"] if is_one_target else names))
        index = (
            pd.DatetimeIndex(keys.iloc[:, 0], freq="infer").rename(timeline.dating.name) if timeline.dating else None
        )
        if not is_one_target:
            return pd.DataFrame(values, index, names)
        return values[:, 0] if index is None else pd.Series(values[:, 0], index, name=names[0])

    def predict_interval(self, history: Any, coverage: float = 0.9, future: Any = None) -> np.ndarray:
        """[row of `predict`][lower, upper]; with several targets, [row][target][lower, upper]."""
        self.model_.calibration.quantile(coverage)  # raises for one that it cannot give
        windows = self._windows(history, future)
        bounds = self.model_.future(windows, self._team(), coverage).bounds
        assert bounds is not None
        return bounds[:, 0] if bounds.shape[1] == 1 else bounds

    def _windows(self, history: Any, future: Any) -> Windows:
        model = self.model_
        if future is None:
            frame, spelling = as_frame(history), Provenance.of(history).spelling
        else:
            frame, spelling = with_future(history, future, self.targets_)
        of_dates = {"date": self.date, "day_first": self.day_first, "date_format": self.date_format}
        timeline = model.timeline(frame, ForecastSettings(**ForecastSettings.read(of_dates)), spelling)
        _warn_of(timeline, stacklevel=4)
        return Windows(timeline, model.shape)


def _warn_of(timeline: Timeline, stacklevel: int) -> None:
    for note in timeline.notes:
        warnings.warn(say(note), stacklevel=stacklevel)

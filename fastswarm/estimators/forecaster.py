"""SwarmForecaster."""

import warnings
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from fastswarm.estimators.base import SwarmModel
from fastswarm.forecasting.fit import fit_forecaster
from fastswarm.forecasting.paths import forecast
from fastswarm.forecasting.windows import Windows, WindowShape, find_season
from fastswarm.settings.seeds import resolve_seed
from fastswarm.settings.variants import ForecastSettings
from fastswarm.storage.trained import Trained
from fastswarm.tables.encoding import Encoder, Feature
from fastswarm.tables.timeline import Timeline, as_frame, make_timeline


@dataclass(eq=False, repr=False, kw_only=True)
class SwarmForecaster(SwarmModel, ForecastSettings):
    """Forecast the next `horizon` steps: a ridge autoregression, corrected by swarm-searched networks.

    A series is an array, a pandas Series or a DataFrame; dates come from its index or from a column.
    """

    _schema = ForecastSettings

    def fit(self, series: Any, y: None = None) -> Self:
        settings = ForecastSettings.taken_from(self)
        timeline = series if isinstance(series, Timeline) else _noting(make_timeline(series, settings))
        season = find_season(timeline) if settings.season == "auto" else settings.season
        seed = resolve_seed(settings.random_state)
        fit, shape, backbone = fit_forecaster(timeline, settings, season, seed)
        state = {"shape": asdict(shape), "season": season, "step": timeline.step, "backbone": backbone.tolist()}
        names = list(timeline.frame.columns)
        encoder = Encoder(tuple(map(Feature, names)))
        return self._finish_fit(Trained.of(fit, seed, encoder, True, names[:1], series=state))

    def _adopt(self, trained: Trained) -> None:
        """The state may come from a file, so all of it is read and checked here."""
        super()._adopt(trained)
        state = trained.series
        stored = trained.series["shape"]
        self.shape_ = WindowShape(**stored | {"lags": tuple(stored["lags"]), "cycles": tuple(stored["cycles"])})
        self.lags_ = self.shape_.lags
        self.season_ = int(state["season"])
        self._backbone = np.array(state["backbone"], float)
        self._step = None if state["step"] is None else pd.tseries.frequencies.to_offset(str(state["step"])).freqstr
        columns = 1 + self.shape_.past_inputs + self.shape_.known_inputs
        if (self.shape_.horizon, columns) != (trained.residuals.shape[1], len(trained.encoder.features)):
            raise ValueError("the horizon, the intervals and the columns do not agree")

    def predict(self, history: Any, future: Any = None) -> Any:
        """The `horizon` values after the last observed one: a dated Series if `history` has dates, else an array.

        Known inputs come from `future`, or from rows at the end of `history` that have no target.
        """
        timeline = history if isinstance(history, Timeline) else self.timeline(history, future)
        shape = self.shape_
        steps = len(timeline.target)
        known = timeline.frame.iloc[steps : steps + shape.horizon, 1 + shape.past_inputs :]
        if shape.known_inputs and (len(known) < shape.horizon or known.isna().any(axis=None)):
            raise ValueError(
                f"give the next {shape.horizon} values of {', '.join(known.columns)}, in rows with no target"
            )
        windows = Windows(timeline, shape)
        values = self.forecast_from(windows, np.array([windows.count - 1]))[0]
        if timeline.step is None:
            return values
        return pd.Series(values, timeline.index(steps + shape.horizon)[steps:], name=self.trained.target_names[0])

    def predict_interval(self, history: Any, coverage: float = 0.9, future: Any = None) -> np.ndarray:
        """[step][lower, upper], calibrated for each step on the validation origins."""
        centre = np.asarray(self.predict(history, future))
        reach = self.trained.interval_reach(coverage)
        return np.stack([centre - reach, centre + reach], axis=-1)

    def forecast_from(self, windows: Windows, origins: np.ndarray) -> np.ndarray:
        return forecast(self.trained.committee, self._backbone, windows, origins, self._team())

    def timeline(self, history: Any, future: Any = None) -> Timeline:
        """`history` on the model's steps, with the model's columns."""
        target, *inputs = (feature.name for feature in self.trained.encoder.features)
        shape = self.shape_
        frame = as_frame(history)
        if future is not None:
            frame = pd.concat([frame, as_frame(future).drop(columns=target, errors="ignore")])
        past = tuple(inputs[: shape.past_inputs])
        known = tuple(inputs[shape.past_inputs :])
        settings = ForecastSettings(
            target=target, date=self.date, day_first=self.day_first, past_inputs=past, known_inputs=known
        )
        timeline = _noting(make_timeline(frame, settings, self._step, fitted=True))
        if shape.cycles and timeline.step is None:
            raise ValueError("the model uses the calendar, so the history needs its dates")
        return timeline


def _noting(timeline: Timeline) -> Timeline:
    for note in timeline.notes:
        warnings.warn(note, stacklevel=4)
    return timeline

"""One run on a series: train on the earlier steps, backtest on the later ones, and forecast."""

import time
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.experiments import evidence
from fastswarm.experiments.metrics import regression_metrics
from fastswarm.experiments.models import fit_or_keep_best
from fastswarm.experiments.predictions import beside, default_coverage
from fastswarm.experiments.request import Request
from fastswarm.experiments.results import Finished
from fastswarm.files import StrPath
from fastswarm.forecasting.baselines import baseline_forecasts
from fastswarm.forecasting.linear import spread_out
from fastswarm.forecasting.windows import Windows, WindowShape
from fastswarm.settings.reading import DataSettings, ReadSettings
from fastswarm.settings.variants import ForecastSettings
from fastswarm.tables.dataset import fingerprint
from fastswarm.tables.names import find_columns
from fastswarm.tables.reading.table import Source
from fastswarm.tables.timeline import Timeline, make_timeline
from fastswarm.tables.writing import write_table

_MOST_BACKTEST_CELLS = 1_000_000
SERIES_COLUMNS = "target", "date", "day_first", "past_inputs", "known_inputs"


@dataclass
class Series:
    timeline: Timeline
    test_fraction: float
    notes: list[str]
    task: str = "forecast"

    @property
    def train_steps(self) -> int:
        return len(self.timeline.target) - max(1, round(self.test_fraction * len(self.timeline.target)))

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.timeline.frame.reset_index(allow_duplicates=True))

    @property
    def summary(self) -> dict[str, Any]:
        return {"notes": self.notes, "warnings": []}

    def head(self, steps: int) -> Timeline:
        return Timeline(self.timeline.frame.iloc[:steps], self.timeline.step)


def load_series(data: StrPath | pd.DataFrame, settings: DataSettings, parameters: dict[str, Any]) -> Series:
    takes = {declared.name for declared in fields(ReadSettings)} | {"target", "test_fraction", "split"}
    if wrong := [k for k, v in settings.as_dict().items() if k not in takes and v != getattr(DataSettings(), k)]:
        raise ValueError(f"{wrong[0]!r} does not apply to forecasts")
    if isinstance(data, pd.DataFrame) and isinstance(data.index, pd.DatetimeIndex):
        data = data.reset_index()
    reading = Source(data, settings).read()
    roles = {name: value for name, value in parameters.items() if name in SERIES_COLUMNS}
    roles |= {"day_first": settings.day_first} | ({"target": ",".join(settings.target)} if settings.target else {})
    timeline = make_timeline(reading.frame, ForecastSettings(**ForecastSettings.read(roles)))
    reading.require_sound(timeline.frame.columns)
    return Series(timeline, settings.test_fraction, reading.notes + timeline.notes)


@dataclass
class Backtest:
    """Rolling origins whose targets all lie after the training steps. Arrays are [origin][step]."""

    first_steps: np.ndarray  # the step that each origin forecasts first
    true: np.ndarray
    forecasts: dict[str, np.ndarray]  # the model's, then the baselines'

    @classmethod
    def of(cls, model: Any, shape: WindowShape, season: int, timeline: Timeline, train_steps: int) -> "Backtest":
        """Without a `model`, only the baselines are tested."""
        windows = Windows(timeline, shape)
        origins = np.arange(train_steps - shape.depth, windows.count - shape.horizon)
        if not len(origins):
            raise ValueError(f"the test part is shorter than the horizon of {shape.horizon}; raise --test-fraction")
        origins = spread_out(origins, _MOST_BACKTEST_CELLS // shape.horizon)
        forecasts = {"model": model.forecast_from(windows, origins)} if model else {}
        forecasts |= baseline_forecasts(timeline, shape, season, train_steps, origins)
        return cls(origins + shape.depth, windows.targets(origins, shape.horizon), forecasts)

    def metrics(self, name: str = "model") -> dict[str, Any]:
        observed = ~np.isnan(self.true)
        return regression_metrics(self.true[observed], self.forecasts[name][observed], [])


def run_on_series(request: Request, series: Series, verbose: bool = False) -> Finished:
    model = request.estimator("forecast", verbose)
    timeline = series.timeline
    began = time.perf_counter()
    fit_or_keep_best(model, lambda: model.fit(series.head(series.train_steps)))
    seconds = {"fit": time.perf_counter() - began}
    backtest = Backtest.of(model, model.shape_, model.season_, timeline, series.train_steps)
    horizon = model.horizon
    steps = len(timeline.target)
    index = timeline.index(steps + horizon)
    notes = []
    tables = {"predictions.csv": _backtest_table(backtest, index)}
    try:
        tables["forecast.csv"] = forecast_table(model, timeline, default_coverage(model))
    except ValueError as error:  # the backtest stands even when the known inputs stop at the present
        notes.append(f"no forecast of the future: {error}")

    shown = evidence.thinned(len(backtest.true))
    recent = slice(max(0, steps - max(100, 4 * horizon)), steps)
    content = evidence.training_evidence(model) | {
        "task": "forecast",
        "file": request.data,
        "rows": {"train": series.train_steps, "test": steps - series.train_steps},
        "data": series.summary | {"targets": model.trained.target_names, "notes": series.notes + notes},
        "series": {"lags": model.lags_, "season": model.season_, "step": timeline.step},
        "metrics": {"test": backtest.metrics()},
        "baselines": {name: backtest.metrics(name) for name in list(backtest.forecasts)[1:]},
        "by_step": {k: np.sqrt(np.nanmean((v - backtest.true) ** 2, axis=0)) for k, v in backtest.forecasts.items()},
        "backtest": {"time": _times(index[backtest.first_steps[shown] + horizon - 1]), "true": backtest.true[shown, -1]}
        | {name: values[shown, -1] for name, values in backtest.forecasts.items()},
        "recent": {"time": _times(index[recent]), "true": timeline.target[recent]},
    }
    if "forecast.csv" in tables:
        content["future"] = tables["forecast.csv"].iloc[:, 1:].to_dict("list") | {"time": _times(index[steps:])}
    return Finished(model, content, tables, series.fingerprint, seconds, notes)


def forecast_file(model: Any, data: Path, out: Path, settings: ReadSettings, coverage: float | None) -> dict[str, Any]:
    """Write the forecast that follows the history in `data`."""
    reading = Source(data, settings).read()
    names = [feature.name for feature in model.trained.encoder.features]
    reading.require_sound(find_columns(names, list(reading.frame.columns), strict=False) or reading.frame.columns)
    if settings.day_first != "auto":
        model.set_params(day_first=settings.day_first)
    table = forecast_table(model, model.timeline(reading.frame), coverage or default_coverage(model))
    write_table(out, table)
    return {"rows": len(table), "out": str(out), "notes": reading.notes}


def forecast_table(model: Any, timeline: Timeline, coverage: float | None) -> pd.DataFrame:
    values = np.asarray(model.predict(timeline))
    steps = len(timeline.target)
    columns = {"prediction": values}
    if coverage:
        reach = model.trained.interval_reach(coverage)
        columns |= {"lower": values - reach, "upper": values + reach}
    return beside(_time_column(timeline.index(steps + len(values))[steps:]), pd.DataFrame(columns))


def _time_column(index: pd.Index) -> pd.DataFrame:
    return pd.DataFrame({index.name or "date": index} if isinstance(index, pd.DatetimeIndex) else {"row": index + 1})


def _times(index: pd.Index) -> list[Any]:
    return list(index.tz_localize(None).astype(str) if isinstance(index, pd.DatetimeIndex) else index + 1)


def _backtest_table(backtest: Backtest, index: pd.Index) -> pd.DataFrame:
    ahead = np.arange(backtest.true.shape[1])
    columns = {"steps_ahead": np.tile(ahead + 1, len(backtest.true)), "true": backtest.true.ravel()}
    columns |= {
        name.replace("model", "prediction").replace(" ", "_"): v.ravel() for name, v in backtest.forecasts.items()
    }
    return beside(_time_column(index[(backtest.first_steps[:, None] + ahead).ravel()]), pd.DataFrame(columns))

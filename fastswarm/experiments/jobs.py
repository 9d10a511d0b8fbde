"""One run of an experiment: what it is, and how it is done."""

import copy
import time
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fastswarm.estimators.loading import estimator_class
from fastswarm.experiments.evidence import thinned
from fastswarm.experiments.forecast_run import Backtest, Series
from fastswarm.experiments.metrics import scalars, score
from fastswarm.experiments.models import REFERENCES, Reference, fit_rows
from fastswarm.forecasting.fit import choose_shape
from fastswarm.forecasting.windows import find_season
from fastswarm.settings.variants import ForecastSettings
from fastswarm.tables.dataset import Dataset
from fastswarm.tables.splits import Split

Data = Dataset | Series
FORECAST_REFERENCES = {"naive": "naive", "seasonal-naive": "seasonal naive", "linear": "ridge autoregression"}
_VALIDATION_FRACTION = 0.2  # of the training rows, when a sweep scores on validation rows
_CURVE_POINTS = 100
_last_search: dict[str, Any] = {}  # so that repeats of the final training share one search


@dataclass(frozen=True)
class Job:
    table: str
    method: str
    model: str  # "network", "elm" or a reference
    parameters: dict[str, Any]  # all of the estimator's, apart from its seed and threads
    varied: dict[str, Any] = field(default_factory=dict)  # the settings that label this run
    seed: int = 0
    split_seed: int = 0
    fold: int | None = None
    k_fold: int | None = None
    on_validation: bool = False
    final_only: bool = False

    def labels(self) -> dict[str, Any]:
        fold = {} if self.fold is None else {"fold": self.fold + 1}
        varied = {name: setting_text(value) for name, value in self.varied.items()}
        return {"table": self.table, "method": self.method, **varied, "seed": self.seed, **fold}


def setting_text(value: Any) -> Any:
    """A setting as one table cell."""
    if isinstance(value, tuple):
        return value[0] if len(value) == 1 else ",".join(map(str, value))
    return value if isinstance(value, str | int | float) else getattr(value, "__name__", str(value))


def perform(job: Job, data: Data, threads: int) -> dict[str, Any]:
    """The run's result. A failure is a result too, so that the other runs go on."""
    try:
        return _on_series(job, data, threads) if isinstance(data, Series) else _on_table(job, data, threads)
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}


def _estimator(job: Job, task: str, threads: int) -> Any:
    seed = job.split_seed if job.final_only else job.seed
    return estimator_class(job.model, task)(**job.parameters, random_state=seed, n_jobs=threads)


def _result(metrics: dict[str, Any], seconds: float, model: Any) -> dict[str, Any]:
    result = {"metrics": scalars(metrics), "evaluations": getattr(model, "n_evaluations_", 0), "seconds": seconds}
    if result["evaluations"] and len(history := model.history_):
        points = thinned(len(history), _CURVE_POINTS)
        result["curve"] = [history[name].to_numpy()[points].tolist() for name in ("evaluations", "best_fitness")]
    return result


def _rows(job: Job, dataset: Dataset) -> Split:
    if job.k_fold and job.fold is not None:
        train, test = map(np.sort, dataset.splitter(job.split_seed).folds(job.k_fold, every_row=True)[job.fold])
    else:
        train, test = dataset.split(job.split_seed)
    if job.on_validation:
        fit, valid = dataset.splitter(job.split_seed + 1, train).holdout(_VALIDATION_FRACTION)
        return train[np.sort(fit)], train[np.sort(valid)]
    return train, test


def _on_table(job: Job, dataset: Dataset, threads: int) -> dict[str, Any]:
    train, test = _rows(job, dataset)
    began = time.perf_counter()
    if job.model in REFERENCES:
        model = fit_rows(Reference(job.model, dataset.task == "classification", job.seed, threads), dataset, train)
    elif job.final_only:
        key = repr((dataset.fingerprint, dataset.settings.as_dict(), replace(job, seed=0)))
        if (searched := _last_search.get(key)) is None:
            searched = fit_rows(_estimator(job, dataset.task, threads), dataset, train)
            _last_search.clear()
            _last_search[key] = searched
        sample = np.random.default_rng(job.seed).choice(train, len(train))
        model = copy.copy(searched).retrain(dataset.features.iloc[sample], dataset.y.iloc[sample])
    else:
        model = fit_rows(_estimator(job, dataset.task, threads), dataset, train)
    seconds = time.perf_counter() - began
    predicted = model.predict(dataset.features.iloc[test])
    return _result(score(dataset.targets.iloc[test], predicted, getattr(model, "classes_", None)), seconds, model)


def _on_series(job: Job, series: Series, threads: int) -> dict[str, Any]:
    timeline = series.timeline
    steps = series.train_steps
    began = time.perf_counter()
    if job.on_validation:
        timeline = series.head(steps)
        steps = round((1 - _VALIDATION_FRACTION) * steps)
    if job.model in FORECAST_REFERENCES:
        settings = ForecastSettings(**job.parameters)
        training = series.head(steps)
        season = find_season(training) if settings.season == "auto" else settings.season
        backtest = Backtest.of(None, choose_shape(training, settings, season), season, timeline, steps)
        return _result(backtest.metrics(FORECAST_REFERENCES[job.model]), time.perf_counter() - began, None)
    model = _estimator(job, "forecast", threads).fit(series.head(steps))
    seconds = time.perf_counter() - began
    return _result(Backtest.of(model, model.shape_, model.season_, timeline, steps).metrics(), seconds, model)

"""A forecaster's test: rolling origins whose targets all lie after the training steps."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from fastswarm.experiments.metrics import regression_scores
from fastswarm.experiments.runs.columns import STEPS_AHEAD
from fastswarm.experiments.series import Series
from fastswarm.forecasting.baselines import baseline_forecasts
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.predicted import Predicted
from fastswarm.model.series.shape import WindowShape
from fastswarm.model.series.windows import Windows
from fastswarm.model.series_model import SeriesModel
from fastswarm.report.scores import Metrics, Scores
from fastswarm.sampling import spread_out
from fastswarm.tables.frames import beside

_MOST_CELLS = 250_000
_ORIGINS = 100, 20_000  # the fewest that the cells may leave, and the most


@dataclass(frozen=True, eq=False)
class Backtest:
    """Its rows are each origin's steps in turn."""

    windows: Windows
    origins: np.ndarray
    test_steps: int

    @classmethod
    def of(cls, shape: WindowShape, series: Series) -> Self:
        """Only if the test is shorter than two horizons are its forecasts scored on the part of them that it holds."""
        windows = Windows(series.timeline, shape)
        steps = series.test_steps
        origins = np.unique(np.concatenate([windows.origins(target) for target in range(shape.targets)]))
        remaining = windows.remaining(origins)
        origins = origins[(remaining <= steps) & (remaining >= (shape.horizon if steps >= 2 * shape.horizon else 1))]
        most = int(np.clip(_MOST_CELLS // shape.horizon // shape.targets, *_ORIGINS))
        return cls(windows, spread_out(origins, most), steps)

    @cached_property
    def true(self) -> np.ndarray:
        """[row][target]; NaN where there is no value."""
        return self.windows.given[: self.windows.shape.targets, self.places].T

    @cached_property
    def places(self) -> np.ndarray:
        """Each row's step among the windows'."""
        return (self.origins[:, None] + np.arange(self.windows.shape.horizon)).ravel()

    @property
    def is_within(self) -> np.ndarray:
        """For each row, whether its step lies before its series' end."""
        return self.windows.remaining(self.places) > 0

    @property
    def keys(self) -> pd.DataFrame:
        """Each row's series and time, and how far ahead it was forecast."""
        windows = self.windows
        keys = windows.timeline.keys(windows.series[self.places], windows.ages[self.places])
        ahead = np.tile(np.arange(1, windows.shape.horizon + 1), len(self.origins))
        return beside(keys, pd.DataFrame({STEPS_AHEAD: ahead}))

    def forecasts(self, model: SeriesModel, team: Team) -> Predicted:
        return model.forecasts(self.windows, self.origins, team, model.calibration.default_coverage)

    def baseline(self, name: str) -> Predicted:
        windows = self.windows
        forecasts = baseline_forecasts(name, windows.timeline, windows.shape, self.test_steps, self.origins)
        return Predicted(forecasts.reshape(self.true.shape))

    def score(self, predicted: Predicted) -> Scores:
        names = self.windows.timeline.roles.targets
        per_target = {name: self._metrics(predicted, target, name) for target, name in enumerate(names)}
        if len(names) == 1:
            return Scores(per_target[names[0]])
        means = pd.DataFrame(list(per_target.values()), dtype=float).mean(skipna=False)
        return Scores({key: None if np.isnan(mean) else mean for key, mean in means.items()}, per_target)

    def _metrics(self, predicted: Predicted, target: int, name: str) -> Metrics:
        """R² and RPD are about each series' own mean, or the series' levels alone would make them high."""
        rows = np.flatnonzero(~np.isnan(self.true[:, target]))
        if not len(rows):
            raise ValueError(f"{name!r} has no values in the last {self.test_steps} steps; raise --test-fraction")
        own = predicted[rows]
        true = pd.Series(self.true[rows, target])
        forecasts = own.outputs[:, target]
        series = self.windows.series[self.places[rows]]
        metrics = regression_scores(true.to_numpy(), forecasts, bounds=_of_target(own, target)).metrics
        if self.windows.timeline.n_series == self.windows.shape.targets == 1:
            return metrics
        means = true.groupby(series).transform("mean").to_numpy()
        centred = regression_scores(true.to_numpy() - means, forecasts - means).metrics
        metrics |= {key: centred[key] for key in ("r2", "rpd")}
        errors = (true - forecasts).abs()
        shares = (200 * errors / (true.abs() + np.abs(forecasts))).fillna(0)
        mase = (errors.groupby(series).mean() / self._seasonal_errors(target)).mean()
        return metrics | {
            "smape": float(shares.groupby(series).mean().mean()),
            "mase": None if np.isnan(mase) else mase,
        }

    def _seasonal_errors(self, target: int) -> pd.Series:
        """For each series, the seasonal naive forecast's mean error on its training steps."""
        windows = self.windows
        is_training = windows.remaining(np.arange(len(windows.series))) > self.test_steps
        by_series = pd.Series(windows.given[target]).where(is_training).groupby(windows.series)
        means = by_series.diff(windows.shape.season).abs().groupby(windows.series).mean()
        return means.where(means > 0)


def _of_target(predicted: Predicted, target: int) -> np.ndarray | None:
    return None if predicted.bounds is None else predicted.bounds[:, target : target + 1]

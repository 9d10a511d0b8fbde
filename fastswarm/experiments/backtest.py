"""A forecaster's test: rolling origins whose targets all lie after the training steps."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fastswarm.experiments.metrics import regression_scores
from fastswarm.forecasting.backbone import spread_out
from fastswarm.forecasting.baselines import baseline_forecasts
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.series_model import SeriesModel, Stepping
from fastswarm.model.windows import Windows
from fastswarm.report.scores import Scores
from fastswarm.tables.timeline import Timeline

_MOST_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Backtest:
    """Arrays are [origin][step]."""

    windows: Windows
    origins: np.ndarray
    true: np.ndarray
    baselines: dict[str, np.ndarray]

    @classmethod
    def of(cls, stepping: Stepping, timeline: Timeline, train_steps: int) -> Self:
        shape = stepping.shape
        windows = Windows(timeline, shape)
        origins = np.arange(train_steps - shape.depth, windows.count - shape.horizon)
        if not len(origins):
            raise ValueError(f"the test part is shorter than the horizon of {shape.horizon}; raise --test-fraction")
        origins = spread_out(origins, _MOST_CELLS // shape.horizon)
        baselines = baseline_forecasts(timeline, stepping, train_steps, origins)
        return cls(windows, origins, windows.targets(origins, shape.horizon), baselines)

    @property
    def steps(self) -> np.ndarray:
        """The step of the series that each value belongs to."""
        shape = self.windows.shape
        return self.origins[:, None] + shape.depth + np.arange(shape.horizon)

    def forecasts(self, model: SeriesModel, team: Team) -> np.ndarray:
        return model.paths(self.windows, self.origins, team)

    def score(self, forecasts: np.ndarray) -> Scores:
        observed = ~np.isnan(self.true)
        return regression_scores(self.true[observed], forecasts[observed])

"""What a forecaster has to beat."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from fastswarm.forecasting.backbone import Moments
from fastswarm.model.paths import linear_paths
from fastswarm.model.series_model import Stepping
from fastswarm.model.windows import Windows
from fastswarm.tables.timeline import Timeline


def baseline_forecasts(
    timeline: Timeline, stepping: Stepping, train_steps: int, origins: np.ndarray
) -> dict[str, np.ndarray]:
    """Each baseline's [origin][step]. The ridge uses the same lags, and only the first `train_steps` steps."""
    shape = stepping.shape
    season = stepping.season
    alone = Timeline(timeline.frame.iloc[:, :1], timeline.step)
    windows = Windows(alone, replace(shape, recursive=False, past_inputs=0, known_inputs=0, cycles=()))
    complete = windows.complete_origins()
    first = origins[:, None] + shape.depth
    with threadpool_limits(1, "blas"):
        moments = Moments.of(windows, complete[complete + shape.depth + shape.horizon <= train_steps])
        ridge = moments.ridge(windows.input_lags > 0, 1.0)
    return {
        "naive": windows.filled[first - 1].repeat(shape.horizon, axis=1),
        "seasonal naive": windows.filled[np.maximum(first - season + np.arange(shape.horizon) % season, 0)],
        "ridge autoregression": linear_paths(ridge, windows, origins),
    }

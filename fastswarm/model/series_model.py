"""The fitted model of a series."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.calibration import Calibration
from fastswarm.model.committee import Committee
from fastswarm.model.paths import forecast_paths
from fastswarm.model.record import FitRecord
from fastswarm.model.schema import Schema
from fastswarm.model.windows import Windows, WindowShape
from fastswarm.settings.variants import ForecastSettings
from fastswarm.tables.expectation import Expectation
from fastswarm.tables.timeline import Timeline, make_timeline


@dataclass(frozen=True)
class Stepping:
    """How a series moves through time, and which of its steps the model sees."""

    shape: WindowShape
    season: int
    step: str | None  # a pandas frequency, if the series had dates

    def __post_init__(self) -> None:
        if self.step is not None:
            pd.tseries.frequencies.to_offset(self.step)  # raises for a step that a file made up


@dataclass(frozen=True, eq=False)
class SeriesModel:
    schema: Schema  # the target, the past inputs and the known inputs, in that order
    stepping: Stepping
    backbone: np.ndarray  # float64 [inputs + 1][output], in the data's units
    committee: Committee  # predicts what the backbone misses
    correction_weight: float  # the share of that to use
    calibration: Calibration
    record: FitRecord

    task: ClassVar[str] = "forecast"

    def __post_init__(self) -> None:
        """The parts may come from a file. The inputs are checked when windows are built."""
        shape = self.stepping.shape
        if len(self.schema.features) != 1 + shape.past_inputs + shape.known_inputs:
            raise ValueError("the windows and the columns do not agree")
        if self.calibration.errors.shape[1] != shape.horizon:
            raise ValueError("the horizon and the intervals do not agree")
        if self.backbone.dtype != np.float64 or self.committee.head.classes:
            raise ValueError("the backbone or the networks do not give numbers")

    @property
    def target_name(self) -> str:
        return self.schema.features[0].name

    @property
    def expectation(self) -> Expectation:
        """A history needs its dates as well, so its columns never go by position."""
        return replace(self.schema.expectation(), orders=())

    def timeline(self, history: pd.DataFrame, date: str | None, day_first: bool | str = "auto") -> Timeline:
        """`history` on the model's steps, with the model's columns. The other arguments are the estimator's."""
        shape = self.stepping.shape
        target, *inputs = (feature.name for feature in self.schema.features)
        roles = ForecastSettings(
            target=target,
            date=date,
            past_inputs=tuple(inputs[: shape.past_inputs]),
            known_inputs=tuple(inputs[shape.past_inputs :]),
        )
        usual = self.schema.spelling
        if isinstance(day_first, bool):
            usual = replace(usual, day_first=day_first)
        self.schema.require_same_decimals(history, {name: name for name in history.columns})
        timeline = make_timeline(history, roles, usual, self.stepping.step, fitted=True)
        if shape.cycles and timeline.step is None:
            raise ValueError("the model uses the calendar, so the history needs its dates")
        return timeline

    def paths(self, windows: Windows, origins: np.ndarray, team: Team) -> np.ndarray:
        """[origin][step]."""
        return forecast_paths(self.backbone, self.committee, self.correction_weight, windows, origins, team)

    def lacks_future_of(self, timeline: Timeline) -> tuple[str, ...]:
        """The known inputs, unless `timeline` has them for the whole horizon after its last observed value."""
        shape = self.stepping.shape
        steps = len(timeline.target)
        known = timeline.frame.iloc[steps : steps + shape.horizon, 1 + shape.past_inputs :]
        is_complete = len(known) == shape.horizon and known.notna().all(axis=None)
        return () if is_complete else tuple(known.columns)

    def forecast(self, timeline: Timeline, team: Team) -> np.ndarray:
        """The values that follow the last observed one."""
        shape = self.stepping.shape
        if lacking := self.lacks_future_of(timeline):
            raise ValueError(f"give the next {shape.horizon} values of {', '.join(lacking)}, in rows with no target")
        windows = Windows(timeline, shape)
        return self.paths(windows, np.array([windows.count - 1]), team)[0]

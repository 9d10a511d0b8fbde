"""The fitted model of one series or many."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from fastswarm.blas import one_blas_thread
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.calibration import Calibration
from fastswarm.model.committee import Committee
from fastswarm.model.predicted import Predicted
from fastswarm.model.record import FitRecord
from fastswarm.model.schema import Schema
from fastswarm.model.series.backbone import Backbone
from fastswarm.model.series.bands import Bands
from fastswarm.model.series.history import encoded_timeline, in_series, require_values
from fastswarm.model.series.paths import Correction, roll_out
from fastswarm.model.series.shape import WindowShape
from fastswarm.model.series.windows import Track, Windows
from fastswarm.settings.variants import ForecastSettings
from fastswarm.tables.columns import ColumnKind
from fastswarm.tables.expectation import Expectation
from fastswarm.tables.names import match_name
from fastswarm.tables.series.calendar import Calendar
from fastswarm.tables.series.log import read_log
from fastswarm.tables.series.roles import Roles
from fastswarm.tables.series.timeline import Timeline
from fastswarm.tables.spelling import Spelling


@dataclass(frozen=True, eq=False)
class SeriesModel:
    schema: Schema  # the targets, the past inputs and the known inputs, in that order
    group: str | None
    calendar: Calendar | None
    shape: WindowShape
    backbones: tuple[Backbone, ...]  # one for each target
    correction: Correction
    bands: Bands
    record: FitRecord

    task: ClassVar[str] = "forecast"

    def __post_init__(self) -> None:
        """The parts may come from a file."""
        shape = self.shape
        if len(self.schema.used) != shape.targets + shape.inputs or len(self.backbones) != shape.targets:
            raise ValueError("the windows and the columns do not agree")
        if not (
            all(own.fits(shape) for own in self.backbones) and self.correction.fits(shape) and self.bands.fits(shape)
        ):
            raise ValueError("the windows and the model's parts do not agree")

    @property
    def committee(self) -> Committee:
        return self.correction.committee

    @property
    def calibration(self) -> Calibration:
        return self.bands.calibration

    @property
    def roles(self) -> Roles:
        names = tuple(feature.name for feature in self.schema.features)
        first_known = self.shape.targets + self.shape.past_inputs
        return Roles(
            names[: self.shape.targets], names[self.shape.targets : first_known], names[first_known:], self.group
        )

    @property
    def expectation(self) -> Expectation:
        """A history needs its dates as well, so its columns never go by position."""
        own = self.schema.expectation()
        group = {self.group: ColumnKind.LABELS} if self.group else {}
        return replace(own, kinds={**own.kinds, **group}, orders=())

    def timeline(self, history: pd.DataFrame, settings: ForecastSettings, spelling: Spelling) -> Timeline:
        """`history` on the model's steps. `settings` say how to find its dates; `spelling` is that of its file."""
        self.schema.require_same_decimals(history, {name: name for name in history.columns})
        roles = self.roles
        has_group = self.group is not None and match_name(self.group, list(history.columns))
        is_one_series = not has_group and history.shape[1] <= len(roles.values) + (self.calendar is not None)
        usual = replace(self.schema.spelling, in_utc=spelling.in_utc, utc_offsets=spelling.utc_offsets)
        usual = replace(usual, date_format=spelling.date_format or usual.date_format)
        log = read_log(history, settings, replace(roles, group=None) if is_one_series else roles, usual, is_fitted=True)
        if self.shape.cycles and log.stamps is None:
            raise ValueError("the model uses the calendar, so the history needs its dates")
        timeline = encoded_timeline(log, self.schema, self.calendar, None)
        require_values(timeline, len(roles.values))
        if self.backbones[0].scale and (fewest := timeline.lengths.min()) < self.shape.depth:
            raise ValueError(f"the lags need {self.shape.depth} steps of history, but there are only {fewest}")
        return timeline

    def forecasts(self, windows: Windows, origins: np.ndarray, team: Team, coverage: float | None = None) -> Predicted:
        """The rows are each origin's steps in turn."""
        shape = self.shape
        values = np.empty((len(origins), shape.horizon, shape.targets))
        bounds = np.empty((*values.shape, 2)) if coverage else None
        features = self.correction.taps.count(shape)
        with one_blas_thread():
            for target, backbone in enumerate(self.backbones):
                track = Track.of(windows, target, backbone.effects, team)
                for rows in windows.blocks(np.arange(len(origins)), features):
                    excerpt = track.excerpt(origins[rows])
                    paths, view = roll_out(excerpt, shape, backbone, lambda view: self.correction.of(view, team))
                    values[rows, :, target] = paths = self.bands.settled(view, paths)
                    if bounds is not None and coverage:
                        bounds[rows, :, target] = self.bands.bounds(view, paths, coverage)
        outputs = values.reshape(-1, shape.targets)
        return Predicted(outputs, bounds=None if bounds is None else bounds.reshape(*outputs.shape, 2))

    def lacks_future(self, windows: Windows) -> np.ndarray:
        """For each series, whether a known input is missing in the horizon after its last observed value."""
        known = windows.given[self.shape.targets + self.shape.past_inputs :]
        return np.isnan(known[:, windows.ends[:, None] + np.arange(self.shape.horizon)]).any(axis=(0, 2))

    def future(self, windows: Windows, team: Team, coverage: float | None = None) -> Predicted:
        """The steps that follow each series' last observed value."""
        if (lacks := self.lacks_future(windows)).any():
            names = ", ".join(self.roles.known_inputs)
            where = in_series(windows.timeline, int(lacks.argmax()))
            raise ValueError(f"give the next {self.shape.horizon} values of {names}{where}, in rows with no target")
        return self.forecasts(windows, windows.ends, team, coverage)

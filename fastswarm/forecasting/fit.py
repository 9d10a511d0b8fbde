"""Fit a forecaster: shape its windows, fit linear backbones, search networks for what those miss, and calibrate."""

from dataclasses import replace

import numpy as np

from fastswarm.blas import one_blas_thread
from fastswarm.forecasting.backbone import fit_backbones
from fastswarm.forecasting.banding import fit_bands
from fastswarm.forecasting.correction import fit_correction
from fastswarm.forecasting.folds import Origins
from fastswarm.forecasting.seasons import find_seasons
from fastswarm.forecasting.shaping import choose_shape
from fastswarm.forecasting.tapping import choose_taps
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.series.history import History
from fastswarm.model.series.windows import Windows
from fastswarm.model.series_model import SeriesModel
from fastswarm.settings.variants import ForecastSettings


def fit_series(history: History, settings: ForecastSettings, seed: int) -> SeriesModel:
    if settings.reduction != "none" or settings.bins not in {"auto", 0} or settings.folds not in {"auto", 1}:
        raise ValueError("reduction, bins and folds do not apply to forecasts")
    timeline, schema = history
    group = timeline.roles.group
    team = Team(settings.n_jobs)
    seasons = find_seasons(timeline, settings.season)
    shape = choose_shape(history, settings, seasons)
    origins = Origins(Windows(timeline, shape), settings.validation_fraction)
    levels = schema.levels[shape.targets :] + [0] * (shape.channels - shape.inputs)
    with one_blas_thread():
        fits = fit_backbones(origins, levels, settings, team)
        smoothers = np.mean([fit.smoothers for fit in fits], axis=0) if settings.lags == "auto" else None
        taps = choose_taps(shape, seasons, smoothers, group is not None)
        corrected = fit_correction(origins, fits, taps, levels, settings, seed)
        bands = fit_bands(origins, fits, corrected.held_out, settings.target_range, team)
    backbones = tuple(fit.whole for fit in fits)
    facts = replace(corrected.record.facts, log_targets=sum(backbone.logarithmic for backbone in backbones))
    return SeriesModel(
        schema=schema,
        group=group,
        calendar=timeline.dating.calendar if timeline.dating else None,
        shape=shape,
        backbones=backbones,
        correction=corrected.correction,
        bands=bands,
        record=replace(corrected.record, facts=facts),
    )

"""Calibrate a forecaster's intervals on its latest held-out errors, and find its limits."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from fastswarm.forecasting.backbone import CrossFitted
from fastswarm.forecasting.folds import Origins
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.calibration import Calibration
from fastswarm.model.series.backbone import View
from fastswarm.model.series.bands import Bands, error_units
from fastswarm.model.series.paths import Correction, roll_out
from fastswarm.model.series.windows import Track, Windows
from fastswarm.model.series_model import SeriesModel
from fastswarm.sampling import spread_out
from fastswarm.tables.series.timeline import Timeline
from fastswarm.training.target_limits import fit_guard

_MOST_CELLS = 100_000
_MOST_ERRORS = 2000  # to store, as quantiles
_FEWEST_ORIGINS = 100  # and as many again for every twelve steps of the horizon
_UNREST_SHARES = 0.0, 0.4, 0.7, 0.95
_WILD = 10  # an error counts as no more than this many usual ones in a width
_ALLOWANCE = 1.0  # over the number of independent forecasts: few of them understate the next one's error


class _Calibrated(NamedTuple):
    errors: np.ndarray
    growths: np.ndarray
    unrest_share: float


def fit_bands(origins: Origins, fits: list[CrossFitted], held_out: Correction, target_range: Any, team: Team) -> Bands:
    parts = [_calibrated(origins, fit, held_out, team) for fit in fits]
    count = min(_MOST_ERRORS, *(len(part.errors) for part in parts))
    errors = np.array([np.quantile(part.errors, np.linspace(0, 1, count)) for part in parts]).T
    return Bands(
        calibration=Calibration(errors),
        growths=np.array([part.growths for part in parts]),
        unrest_shares=np.array([part.unrest_share for part in parts]),
        limits=_limits(origins.windows.timeline, fits, target_range),
        are_limits_given=target_range != "auto",
    )


def _limits(timeline: Timeline, fits: list[CrossFitted], target_range: Any) -> np.ndarray:
    """Many series share no limit but zero."""
    limits = np.empty((2, len(fits)))
    for target, (column, fit) in enumerate(zip(timeline.targets.T, fits, strict=True)):
        values = column[~np.isnan(column), None]
        limits[:, target] = fit_guard(values, target_range, (0,) if fit.whole.logarithmic else ()).target_limits[:, 0]
        if target_range == "auto" and timeline.n_series > 1:
            limits[:, target] = 0 if np.mean(values < 0) < 0.001 else -np.inf, np.inf
    return limits


def _calibrated(origins: Origins, fit: CrossFitted, held_out: Correction, team: Team) -> _Calibrated:
    """The networks have seen the origins before the validation steps, so those count only if they have no share."""
    windows = origins.windows
    shape = windows.shape
    every = origins.of(fit.track.target)
    remaining = windows.remaining(every)
    fewest = _FEWEST_ORIGINS * (1 + shape.horizon / 12)
    enough = np.sort(remaining)[min(int(fewest), len(every) - 1)]
    is_corrected = bool(held_out.weights[fit.track.target])
    latest = every[remaining <= (origins.validation_steps if is_corrected else max(origins.validation_steps, enough))]
    some = spread_out(latest, max(_MOST_CELLS // shape.horizon, 300))
    parts = []
    for backbone, block in fit.held_out(origins, some, held_out.taps.count(shape)):
        paths, view = roll_out(fit.track.excerpt(block), shape, backbone, lambda view: held_out.of(view, team))
        errors = _errors(view, paths, windows.truth(fit.track.target, block))
        shares = _UNREST_SHARES if shape.change_lag > 1 else _UNREST_SHARES[:1]
        parts.append([(errors, np.broadcast_to(error_units(view, share), errors.shape)) for share in shares])
    by_share = np.concatenate(parts, axis=2)
    losses = [_surprise(errors, units) for errors, units in by_share]
    best = int(np.argmin(losses))
    errors = by_share[best, 0] / by_share[best, 1]
    growths = _growths(errors)
    allowance = 1 + _ALLOWANCE / (1 + len(latest) / np.sqrt(shape.horizon) / 3)
    relative = (errors / growths)[np.isfinite(errors)]
    return _Calibrated(allowance * relative if len(relative) else np.zeros(1), growths, _UNREST_SHARES[best])


def _errors(view: View, forecasts: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return np.where(view.is_flat[:, None], np.nan, np.abs(view.of_future(forecasts) - view.of_future(truth)))


def _surprise(errors: np.ndarray, units: np.ndarray) -> float:
    """The negative log-likelihood of Laplace errors whose sizes follow the `units`."""
    is_kept = np.isfinite(errors)
    if not is_kept.any():
        return 0.0
    return float(np.log(np.mean(errors[is_kept] / units[is_kept]) + 1e-300) + np.log(units[is_kept]).mean())


def _growths(errors: np.ndarray) -> np.ndarray:
    """The usual error at each step. It does not fall further ahead, where fewer forecasts could be checked."""
    frame = pd.DataFrame(errors)
    usual = frame.clip(upper=_WILD * frame.quantile(0.75) + 1e-3 * frame.max(), axis=1).mean()
    counts = frame.count()
    if not counts.any():
        return np.ones(errors.shape[1])
    fitted = isotonic_regression(usual[counts > 0].to_numpy(), weights=counts[counts > 0].to_numpy()).x
    return np.interp(np.arange(len(usual)), np.flatnonzero(counts), fitted) + 1e-9


def widened_for(
    model: SeriesModel, windows: Windows, origins: np.ndarray, forecasts: np.ndarray, team: Team
) -> SeriesModel:
    """With intervals at least wide enough for the errors of another model's `forecasts` [origin][step][target]."""
    bands = model.bands
    coverage = bands.calibration.default_coverage
    if coverage is None:
        return model
    growths = bands.growths.copy()
    for target, backbone in enumerate(model.backbones):
        track = Track.of(windows, target, backbone.effects, team)
        last_scales = np.concatenate(
            [View(track.excerpt(some), model.shape, backbone).scale for some in windows.blocks(windows.ends)]
        )
        parts = []
        for rows in windows.blocks(np.arange(len(origins))):
            view = View(track.excerpt(origins[rows]), model.shape, backbone)
            errors = _errors(view, forecasts[rows, :, target], windows.truth(target, origins[rows]))
            reach = bands.reaches(coverage)[target] * error_units(view, bands.unrest_shares[target])
            reach *= np.maximum(last_scales[windows.series[origins[rows]]] / view.scale, 1)  # it may have grown since
            parts.append(np.divide(errors, reach, out=np.full(errors.shape, np.nan), where=reach > 0))
        if np.isfinite(ratios := np.concatenate(parts)).any():
            growths[target] *= max(1, np.nanquantile(ratios, coverage))
    return replace(model, bands=replace(bands, growths=growths))

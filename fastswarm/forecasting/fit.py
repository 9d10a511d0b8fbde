"""Fit a forecaster: choose lags and a ridge backbone, search networks for what it leaves, and weigh them in."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from fastswarm.forecasting.backbone import Moments, spread_out
from fastswarm.forecasting.lags import choose_stepping, split_origins
from fastswarm.kernels.blocks.measures import ABSOLUTE, LOSS, MEASURES, SQUARED, WEIGHT
from fastswarm.kernels.machine.parallel import Team
from fastswarm.kernels.records import MEMBER
from fastswarm.model.calibration import Calibration
from fastswarm.model.heads.squared_error import SquaredError
from fastswarm.model.paths import Cost, forecast_paths, linear_paths, roll_out
from fastswarm.model.rows import Rows
from fastswarm.model.schema import Feature, Schema
from fastswarm.model.series_model import SeriesModel
from fastswarm.model.windows import Windows
from fastswarm.settings.variants import ForecastSettings
from fastswarm.tables.timeline import Timeline
from fastswarm.training.fit import Fit, fit_problem
from fastswarm.training.held_out import MOST_HELD_OUT_ROWS
from fastswarm.training.learners import Learners
from fastswarm.training.prepare import Measure, Problem
from fastswarm.training.rows import TrainingRows

_MOST_ORIGINS = 100_000  # the networks train on the latest origins, within both of these limits
_MOST_TARGET_CELLS = 2_000_000
_WEIGHTS = np.linspace(0, 1, 6)
_CLEAR_GAIN = 0.97  # a backbone other than the plain one has to earn its place by this factor
_CHANCE_GAIN = 0.02  # the networks were picked on the rows that weigh them, so a gain this small is half luck


def fit_series(timeline: Timeline, settings: ForecastSettings, seed: int) -> SeriesModel:
    if settings.reduction != "none" or settings.bins not in {"auto", 0} or settings.folds not in {"auto", 1}:
        raise ValueError("reduction, bins and folds do not apply to forecasts")
    if settings.target_range not in ("auto", None):
        raise ValueError("target_range does not apply to forecasts")
    if settings.log_target is True:
        raise ValueError("log_target does not apply to forecasts")
    with threadpool_limits(1, "blas"):  # BLAS rounds differently on different thread counts
        stepping = choose_stepping(timeline, settings)
        windows = Windows(timeline, stepping.shape)
        train, valid = split_origins(windows, settings.validation_fraction)
        early = Moments.of(windows, train)
        choice = _choose_backbone(windows, early, Moments.of(windows, valid))
        backbone = early.ridge(*choice)
        refitted = Moments.of(windows, windows.complete_origins()).ridge(*choice)

    fit = _fit_networks(windows, backbone, train, valid, settings, seed)
    team = Team(settings.n_jobs)
    valid = spread_out(valid, MOST_HELD_OUT_ROWS)
    truth = windows.targets(valid, settings.horizon)

    def errors(weight: float) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.abs(forecast_paths(backbone, fit.held_out, weight, windows, valid, team) - truth)

    weight = _correction_weight(errors)
    return SeriesModel(
        schema=Schema(tuple(map(Feature, timeline.frame.columns)), spelling=timeline.spelling),
        stepping=stepping,
        backbone=weight * backbone + (1 - weight) * refitted,
        committee=fit.committee,
        correction_weight=weight,
        calibration=Calibration(np.sort(errors(weight), axis=0)),
        record=fit.record,
    )


def _correction_weight(errors: Callable[[float], np.ndarray]) -> float:
    losses = np.nan_to_num([np.mean(errors(weight) ** 2) for weight in _WEIGHTS], nan=np.inf)
    gain = 1 - losses.min() / losses[0] if 0 < losses[0] < np.inf else 0
    return float(_WEIGHTS[losses.argmin()] * gain / (gain + _CHANCE_GAIN))


def _choose_backbone(windows: Windows, early: Moments, late: Moments) -> tuple[np.ndarray, float, np.ndarray | None]:
    """Arguments of `Moments.ridge`: with or without the other inputs, more penalty, and anchoring."""
    is_lag = windows.input_lags > 0
    used = np.ones_like(is_lag), is_lag
    penalties = 1.0, 1e-3, 0.02 * early.count
    anchors = None, is_lag
    choices = list(itertools.product(used, penalties, anchors))
    errors = np.array([late.squared_error(early.ridge(*choice)) for choice in choices])
    return choices[errors.argmin() if errors.min() < _CLEAR_GAIN * errors[0] else 0]


def _fit_networks(
    windows: Windows, backbone: np.ndarray, train: np.ndarray, valid: np.ndarray, settings: ForecastSettings, seed: int
) -> Fit:
    outputs = windows.shape.outputs
    most = min(_MOST_ORIGINS, _MOST_TARGET_CELLS // outputs)
    train = train[-most:]
    valid = valid[: most // 4]
    first = int(train[0])  # rows are numbered from here, so that only their residuals are held
    recent = windows.between(first, int(valid[-1]) + 1)
    residuals = np.zeros((recent.count, outputs), np.float32)
    for some in windows.blocks(np.concatenate([train, valid])):
        residuals[some - first] = windows.targets(some, outputs) - linear_paths(backbone, windows, some)
    rng = np.random.default_rng(seed)
    problem = Problem(
        features=recent.columns,
        levels=[0] * len(recent.columns),
        targets=residuals,
        head=SquaredError(outputs),
        split=(rng.permutation(train - first), rng.permutation(valid - first)),
        clips_inputs=True,
        measure=_rollout_measure(backbone, recent) if windows.shape.recursive else None,
    )
    scaling = "standard" if settings.scaling in {"robust", "none"} else settings.scaling
    return fit_problem(problem, replace(settings, scaling=scaling, bins=0, folds=1, log_target=False), seed)


def _rollout_measure(backbone: np.ndarray, windows: Windows) -> Measure:
    """A fitness measure over the whole horizon of a one-step network's recursive forecasts."""
    horizon = windows.shape.horizon

    def measure(learners: Learners, selections: Sequence[TrainingRows], team: Team) -> np.ndarray:
        table = selections[0].table
        assert selections[0].order is not None
        origins = selections[0].order[: max(64, 50_000 // horizon)]
        rows = Rows(table.features, table.inputs, origins)
        members = np.zeros((len(learners), 1), MEMBER)  # each is a committee of its own
        members["shape"][:, 0] = learners.records["shape"]
        members["weights"][:, 0] = learners.records["weights"]
        members["rows"] = rows.address
        scale = table.targets["scale"]
        target_scale = np.array([table.targets["centre"], np.divide(1, scale, out=np.zeros(1), where=scale > 0)])
        cost = Cost(learners.scratch, learners.flops_per_row / 3)
        paths = roll_out(members, rows, backbone, target_scale, windows, cost, team)
        sums = np.zeros((len(learners), MEASURES))
        with np.errstate(all="ignore"):
            errors = (paths - windows.targets(origins, horizon)) * scale
            sums[:, SQUARED] = (errors**2).mean(axis=(1, 2))
            sums[:, ABSOLUTE] = np.abs(errors).mean(axis=(1, 2))
        sums[:, LOSS] = sums[:, SQUARED] / 2
        sums[:, WEIGHT] = 1
        return sums

    return measure

"""Fit a forecaster: choose lags and a ridge backbone, search networks for what it leaves, and weigh them in."""

import itertools
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from fastswarm.forecasting import linear
from fastswarm.forecasting.paths import forecast, rollout_measure
from fastswarm.forecasting.windows import Windows, WindowShape, usable_cycles
from fastswarm.kernels.machine.parallel import Team
from fastswarm.networks.committee import Committee
from fastswarm.settings.variants import ForecastSettings
from fastswarm.tables.timeline import Timeline
from fastswarm.training.fit import Fit, Problem, fit_problem
from fastswarm.training.seating import MOST_RESIDUALS

_LONGEST_AUTOMATIC_LAG = 200
_MOST_TARGET_CELLS = 2_000_000  # the networks train on the latest origins that fit in this
_FEWEST_ORIGINS = 10
_WEIGHTS = np.linspace(0, 1, 6)
_CLEAR_GAIN = 0.97  # a backbone other than the plain one has to earn its place by this factor
_CHANCE_GAIN = 0.02  # the networks were picked on the rows that weigh them, so a gain this small is half luck


def fit_forecaster(
    timeline: Timeline, settings: ForecastSettings, season: int, seed: int
) -> tuple[Fit, WindowShape, np.ndarray]:
    """The networks, the shape of their windows, and the backbone's coefficients."""
    with threadpool_limits(1, "blas"):  # BLAS rounds differently on different thread counts
        shape = choose_shape(timeline, settings, season)
        windows = Windows(timeline, shape)
        train, valid = _split(windows, settings)
        early = linear.Moments.of(windows, train)
        late = linear.Moments.of(windows, valid)
        choice = _choose_backbone(windows, early, late)
        backbone = early.ridge(*choice)
        refitted = linear.Moments.of(windows, windows.complete_origins()).ridge(*choice)

    fit = _fit_networks(windows, backbone, train, valid, settings, seed)
    team = Team(settings.n_jobs)
    valid = linear.spread_out(valid, MOST_RESIDUALS)
    truth = windows.targets(valid, shape.horizon)

    def errors(weight: float) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.abs(forecast(_weighted(fit.held_out, weight), backbone, windows, valid, team) - truth)

    losses = np.nan_to_num([np.mean(errors(weight) ** 2) for weight in _WEIGHTS], nan=np.inf)
    gain = 1 - losses.min() / losses[0] if 0 < losses[0] < np.inf else 0
    weight = _WEIGHTS[losses.argmin()] * gain / (gain + _CHANCE_GAIN)
    fit = replace(fit, committee=_weighted(fit.committee, weight), residuals=np.sort(errors(weight), axis=0))
    return fit, shape, weight * backbone + (1 - weight) * refitted


def _weighted(committee: Committee, weight: float) -> Committee:
    return replace(committee, target_scale=committee.target_scale * weight)


def _split(windows: Windows, settings: ForecastSettings) -> tuple[np.ndarray, np.ndarray]:
    """Earlier and later origins that share no target."""
    origins = windows.complete_origins()
    horizon = windows.shape.horizon
    valid = origins[len(origins) - max(5, round(settings.validation_fraction * len(origins))) :]
    train = origins[origins <= valid[0] - horizon] if len(valid) else valid
    if len(train) < _FEWEST_ORIGINS:
        needed = windows.shape.depth + 2 * horizon + 2 * _FEWEST_ORIGINS
        raise ValueError(f"too few unbroken steps: these lags and this horizon need about {needed} for training")
    return train, valid


def choose_shape(timeline: Timeline, settings: ForecastSettings, season: int) -> WindowShape:
    recursive = settings.strategy == "recursive"
    known = len(settings.known_inputs)
    if settings.lags == "auto":
        longest = int(np.clip((len(timeline.target) - 2 * settings.horizon) // 6, 1, _LONGEST_AUTOMATIC_LAG))
        lags = tuple(range(1, longest + 1))
    else:
        lags = tuple(range(1, settings.lags + 1) if isinstance(settings.lags, int) else sorted(set(settings.lags)))
    past = timeline.frame.shape[1] - 1 - known
    shape = WindowShape(lags, settings.horizon, recursive, past, known, usable_cycles(timeline))
    if settings.lags != "auto":
        return shape
    # Judged over the whole horizon, also for a recursive model.
    windows = Windows(timeline, replace(shape, recursive=False))
    early, late = (linear.Moments.of(windows, origins) for origins in _split(windows, settings))
    lengths = {2, 4, 8, 16, 32, 64, 128, len(lags), *(season * times + 2 for times in (1, 2, 7))}
    errors = {
        n: late.squared_error(early.ridge(windows.input_lags <= n, 1.0)) for n in sorted(lengths) if n <= len(lags)
    }
    enough = min(errors.values()) + 0.01 * abs(min(errors.values()))
    return replace(shape, lags=lags[: next(n for n, error in errors.items() if error <= enough)])


def _choose_backbone(
    windows: Windows, early: linear.Moments, late: linear.Moments
) -> tuple[np.ndarray, float, np.ndarray | None]:
    """Arguments of `Moments.ridge`: with or without the other inputs, more penalty, and anchoring."""
    is_lag = windows.input_lags > 0
    choices = list(itertools.product((np.ones_like(is_lag), is_lag), (1.0, 1e-3, 0.02 * early.count), (None, is_lag)))
    errors = np.array([late.squared_error(early.ridge(*choice)) for choice in choices])
    return choices[errors.argmin() if errors.min() < _CLEAR_GAIN * errors[0] else 0]


def _fit_networks(
    windows: Windows, backbone: np.ndarray, train: np.ndarray, valid: np.ndarray, settings: ForecastSettings, seed: int
) -> Fit:
    outputs = windows.shape.outputs
    most = min(100_000, _MOST_TARGET_CELLS // windows.shape.outputs)
    train = train[-most:]
    valid = valid[: most // 4]
    # Rows are numbered from the first origin in use, so that only their residuals are held.
    first = int(train[0])
    origins = np.concatenate([train, valid])
    recent = windows.between(first, int(valid[-1]) + 1)
    residuals = np.zeros((recent.count, outputs), np.float32)
    for some in linear.blocks(origins, windows):
        residuals[some - first] = windows.targets(some, outputs) - linear.apply(backbone, windows, some)
    rng = np.random.default_rng(seed)
    problem = Problem(
        recent.columns,
        [0] * len(recent.columns),
        residuals,
        split=(rng.permutation(train - first), rng.permutation(valid - first)),
        clips_inputs=True,
        measure=rollout_measure(backbone, recent) if windows.shape.recursive else None,
    )
    scaling = "standard" if settings.scaling in {"robust", "none"} else settings.scaling
    if settings.reduction != "none" or settings.bins not in {"auto", 0} or settings.folds not in {"auto", 1}:
        raise ValueError("reduction, bins and folds do not apply to forecasts")
    return fit_problem(problem, replace(settings, scaling=scaling, bins=0, folds=1), seed)

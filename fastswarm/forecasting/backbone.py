"""Fit each target's backbone: its units, the effects of its known inputs, a blend of smoothers, and a ridge on top."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fastswarm.forecasting.effects import fit_effects
from fastswarm.forecasting.folds import FOLDS, Origins, spread_out
from fastswarm.forecasting.ridge import Residuals, fit_ridge
from fastswarm.forecasting.smoothing import WILD, fit_smoothers
from fastswarm.forecasting.trust import stretches, trust
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.series.backbone import TINY, Backbone, View
from fastswarm.model.series.shape import WindowShape
from fastswarm.model.series.windows import Track
from fastswarm.settings.variants import ForecastSettings

_SMOOTHING_ORIGINS = 2000
_MOST_CELLS = 20_000_000  # in the ridges' windows and answers, for all targets together
_MOST_ORIGINS = 30_000
_SINGLE_LAGS = 400  # in a longer window than _MOST_RIDGE_INPUTS, older lags share their weights
_MOST_RIDGE_INPUTS = 750
_MOST_OWN_RIDGES = 16  # more targets share one
_MOSTLY_POSITIVE = 0.9  # of the series, for logarithms to be tried
_DOUBTS = 1.0, 4.0  # of the first ridge, and of each that has more to fit
_NAIVE_DOUBT = 4.0
_UNDOUBTED_GAIN = 0.7  # chance does not halve a linear model's loss
_COMMON_SHARES = np.array([0, 0.25, 0.5, 0.75, 1])
_COMMON_COST = 1.02


@dataclass(frozen=True, eq=False)
class CrossFitted:
    """One target's backbone, and its twins that have not seen a fold."""

    track: Track
    smoothers: np.ndarray  # the weights before any ridge
    whole: Backbone
    by_fold: list[Backbone]


class _Smoothed(NamedTuple):
    track: Track
    backbone: Backbone


class _Ridged(NamedTuple):
    residuals: Residuals
    of_naive: np.ndarray  # its errors, weighted like the answers
    origins: np.ndarray
    sampled: float  # their share of all origins
    to_weights: np.ndarray  # [backbone's row][ridge's input]


def fit_backbones(origins: Origins, levels: list[int], settings: ForecastSettings, team: Team) -> list[CrossFitted]:
    """`levels` are the channels' numbers of categories."""
    shape = origins.windows.shape
    smoothed = [_best_smoothed(origins, target, levels, settings, team) for target in range(shape.targets)]
    if shape.targets > 1:
        common = np.mean([own.backbone.weights for own in smoothed], axis=0)
        smoothed = [_drawn_towards(common, own, origins) for own in smoothed]
    basis = _basis(shape)
    ridged = [_ridged(origins, own, basis) for own in smoothed]
    of_lags = basis.shape[1]
    shared = [fit_ridge([own.residuals for own in ridged], of_lags)] if shape.targets > 1 else []
    fits = []
    for (track, backbone), own in zip(smoothed, ridged, strict=True):
        sizes = {of_lags, own.to_weights.shape[1]} if shape.targets <= _MOST_OWN_RIDGES else set()
        ridges = shared + [fit_ridge([own.residuals], inputs) for inputs in sorted(sizes)]
        *by_fold, whole = (replace(backbone, weights=weights) for weights in _blend(backbone, own, ridges))
        fits.append(CrossFitted(track, backbone.weights, whole, by_fold))
    return fits


def _best_smoothed(
    origins: Origins, target: int, levels: list[int], settings: ForecastSettings, team: Team
) -> _Smoothed:
    """With or without logarithms. Each way flatters itself in its own units, so both are judged in both."""
    windows = origins.windows
    least = np.fmin.reduceat(windows.given[target], windows.starts)
    ways = [settings.log_target is True]
    if settings.log_target == "auto" and np.mean(least > 0) >= _MOSTLY_POSITIVE:
        ways.append(True)
    every = origins.of(target)
    some = spread_out(every, min(_SMOOTHING_ORIGINS, _MOST_CELLS // 10 // windows.shape.depth + FOLDS))
    fits = []
    for logarithmic in ways:
        effects = fit_effects(windows, target, levels, logarithmic, team)
        blank = Backbone(np.zeros(0), logarithmic, effects=effects)
        track = Track.of(windows, target, effects, team)
        fits.append(_Smoothed(track, _smoothed(track, blank, some, len(every), settings.lags != "auto")))
    if len(fits) == 1:
        return fits[0]
    views = [View(track.excerpt(some), windows.shape, backbone) for track, backbone in fits]
    truth = windows.truth(target, some)[:, : windows.shape.outputs]

    def loss(own: View) -> float:
        errors = [(view.of_future(own.restored(own.base)) - view.of_future(truth)) / view.scale for view in views]
        return float(np.prod([np.nansum(np.minimum(np.abs(error), 30)) for error in errors]))

    return fits[int(loss(views[1]) < loss(views[0]))]


def _drawn_towards(common: np.ndarray, own: _Smoothed, origins: Origins) -> _Smoothed:
    """As far as costs little on its own steps. What happened to the other targets may yet happen to this one."""
    track, backbone = own
    some = spread_out(origins.of(track.target), _SMOOTHING_ORIGINS // 2)
    view = View(track.excerpt(some), origins.windows.shape, backbone)
    errors = view.of_future(origins.windows.truth(track.target, some)[:, : view.shape.outputs]) - view.base
    change = View(view.excerpt, view.shape, replace(backbone, weights=common)).base - view.base
    losses = np.array([np.nanmean(np.abs(errors - share * change)) for share in _COMMON_SHARES])
    share = _COMMON_SHARES[losses <= _COMMON_COST * losses[0]].max()
    return _Smoothed(track, replace(backbone, weights=backbone.weights + share * (common - backbone.weights)))


def _smoothed(track: Track, blank: Backbone, origins: np.ndarray, count: int, has_named_lags: bool) -> Backbone:
    """Lags that the user named are all that a model may see, so it starts from the latest of them."""
    windows = track.windows
    shape = windows.shape
    view = View(track.excerpt(origins), shape, blank)
    truth = view.of_future(windows.truth(track.target, origins)[:, : shape.outputs])
    last = view.window[:, -1:]
    weights = np.zeros((len(shape.lags) + len(shape.reads) + 1, shape.outputs))
    if has_named_lags:
        weights[0] = 1
        scale = 0.0 if windows.timeline.roles.group else float(np.nanmean(np.abs(truth - last))) + TINY
        return replace(blank, weights=weights, scale=scale)
    is_telling = ~view.is_flat
    scaled = [((values - last) / view.scale)[is_telling] for values in (view.window, truth)]
    weights[: shape.depth] = fit_smoothers(scaled[0], scaled[1], shape.season, count)[::-1]
    return replace(blank, weights=weights)


def _basis(shape: WindowShape) -> np.ndarray:
    """[lag][ridge's input]. Each input's weights sum to nothing, so the level stays; older ones are penalised more."""
    lags = np.array(shape.lags)
    inputs = np.arange(len(lags))
    if len(lags) > _MOST_RIDGE_INPUTS:
        older = inputs[_SINGLE_LAGS:] - _SINGLE_LAGS
        inputs[_SINGLE_LAGS:] = _SINGLE_LAGS + older * (_MOST_RIDGE_INPUTS - _SINGLE_LAGS) // len(older)
    basis = (inputs[:, None] == np.arange(inputs[-1] + 1)) / np.sqrt(np.bincount(inputs))
    return (basis - basis.mean(axis=0)) * ((1 + (lags - 1) / max(shape.season, 4)) ** -0.5)[np.unique(inputs, True)[1]]


def _ridged(origins: Origins, smoothed: _Smoothed, basis: np.ndarray) -> _Ridged:
    """Inputs other than the lags' come last: the past inputs; and with a fixed scale, the level and a constant."""
    track, backbone = smoothed
    windows = track.windows
    shape = windows.shape
    most = _MOST_CELLS // shape.targets // (shape.depth + len(shape.reads) + shape.outputs)
    every = origins.of(track.target)
    chosen = spread_out(every, int(np.clip(most, 300, _MOST_ORIGINS)))
    parts = [_rows(track, backbone, basis, some) for some in windows.blocks(chosen)]
    of_lags, others, answers, of_naive, scales = (np.concatenate(own) for own in zip(*parts, strict=True))
    is_observed = ~np.isnan(answers)
    answers = np.nan_to_num(answers)
    sizes = np.sqrt(np.sum((answers / scales) ** 2, axis=1) / np.maximum(is_observed.sum(axis=1), 1))[:, None]
    weights = 1 / scales / np.maximum(sizes, WILD * np.median(sizes) + 1e-9)

    centres = (weights**2 * others).sum(axis=0) / ((weights**2).sum() + TINY)
    centres[len(shape.reads) + 1 :] = 0  # the constant
    inputs = np.hstack([of_lags, others - centres]) * weights
    spreads = np.sqrt(np.mean(inputs**2, axis=0))
    spreads[: basis.shape[1]] = np.sqrt(np.sum(spreads[: basis.shape[1]] ** 2) / (np.sum(basis**2) + TINY))
    to_weights = np.zeros((len(backbone.weights), inputs.shape[1]))
    to_weights[: len(basis), : basis.shape[1]] = basis
    of_others = to_weights[:, basis.shape[1] :]
    of_others[len(basis) : -1, : len(shape.reads)] = np.eye(len(shape.reads))
    if backbone.scale:
        of_others[: len(basis), -2] = 1 / len(basis)
        of_others[-1, -1] = 1
    of_others[-1] -= centres
    units = np.where(spreads > 1e-9 * spreads.max(), spreads, np.inf)
    is_clear = np.array([origins.are_clear_of(chosen, fold) for fold in range(FOLDS)])
    residuals = Residuals(inputs / units, answers * weights, is_observed, origins.folds(chosen), is_clear)
    return _Ridged(residuals, np.nan_to_num(of_naive) * weights, chosen, len(chosen) / len(every), to_weights / units)


def _rows(track: Track, backbone: Backbone, basis: np.ndarray, origins: np.ndarray) -> tuple[np.ndarray, ...]:
    """The lags' inputs, the other inputs, what the smoothers and naive miss, and the scales."""
    shape = track.windows.shape
    view = View(track.excerpt(origins), shape, backbone)
    others = [view.reads]
    if backbone.scale:
        others += [view.lagged.mean(axis=1, keepdims=True), np.ones((len(origins), 1))]
    truth = view.of_future(track.windows.truth(track.target, origins)[:, : shape.outputs])
    scales = np.where(view.is_flat[:, None], np.inf, view.scale)
    return (
        (view.lagged - view.window[:, -1:]) @ basis,
        np.hstack(others),
        truth - view.base,
        truth - view.lagged[:, :1],
        scales,
    )


def _blend(smoothed: Backbone, ridged: _Ridged, ridges: list[np.ndarray]) -> np.ndarray:
    """Weights for each fold, and then for all rows. Each ridge, and then the whole, must earn its share from naive."""
    residuals = ridged.residuals
    rows, steps = residuals.sample()
    answers = residuals.scored(residuals.answers)
    runs = stretches(
        ridged.origins[rows], residuals.answers.shape[1] * ridged.sampled * len(rows) / len(ridged.origins), 4
    )

    def share(before: np.ndarray, after: np.ndarray, doubt: float) -> float:
        return trust(np.sum(before**2, axis=1), np.sum(after**2, axis=1), runs, doubt, _UNDOUBTED_GAIN)

    added = np.zeros((FOLDS + 1, *smoothed.weights.shape))
    errors = answers
    for number, ridge in enumerate(ridges):
        towards = errors - (answers - residuals.held_out(ridge[:FOLDS, :, steps]))
        best = np.clip(np.sum(errors * towards) / (np.sum(towards**2) + TINY), 0, 1)
        own = best * share(errors, errors - best * towards, _DOUBTS[min(number, 1)])
        errors = errors - own * towards
        added += own * (ridged.to_weights[:, : ridge.shape[1]] @ ridge - added)
    naive = np.zeros_like(smoothed.weights)
    naive[0] = 1
    return naive + share(residuals.scored(ridged.of_naive), errors, _NAIVE_DOUBT) * (smoothed.weights + added - naive)

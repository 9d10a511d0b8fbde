"""Each target's first backbone: its units, the effects of its known inputs, and a blend of smoothers."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fastswarm.forecasting.effects import fit_effects
from fastswarm.forecasting.folds import FOLDS, Origins
from fastswarm.forecasting.smoothing import fit_smoothers
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.series.backbone import Backbone, View
from fastswarm.model.series.windows import Track
from fastswarm.sampling import spread_out
from fastswarm.settings.variants import ForecastSettings

_SMOOTHING_ORIGINS = 2000
_SMOOTHING_CELLS = 2_000_000
_MOSTLY_POSITIVE = 0.9  # of the series, for logarithms to be tried
_COMMON_SHARES = np.array([0, 0.25, 0.5, 0.75, 1])
_COMMON_COST = 1.02


class Smoothed(NamedTuple):
    track: Track
    backbone: Backbone


def best_smoothed(origins: Origins, target: int, levels: list[int], settings: ForecastSettings, team: Team) -> Smoothed:
    """With or without logarithms. Each way flatters itself in its own units, so both are judged in both."""
    windows = origins.windows
    least = np.fmin.reduceat(windows.given[target], windows.starts)
    ways = [settings.log_target is True]
    if settings.log_target == "auto" and np.mean(least > 0) >= _MOSTLY_POSITIVE:
        ways.append(True)
    every = origins.of(target)
    some = spread_out(every, min(_SMOOTHING_ORIGINS, _SMOOTHING_CELLS // windows.shape.depth + FOLDS))
    fits = []
    for logarithmic in ways:
        effects = fit_effects(windows, target, levels, logarithmic, team)
        blank = Backbone(np.zeros(0), logarithmic, effects=effects)
        track = Track.of(windows, target, effects, team)
        fits.append(Smoothed(track, _smoothed(track, blank, some, len(every), settings.lags != "auto")))
    if len(fits) == 1:
        return fits[0]
    views = [View(track.excerpt(some), windows.shape, backbone) for track, backbone in fits]
    truth = windows.truth(target, some)[:, : windows.shape.outputs]

    def loss(own: View) -> float:
        errors = [(view.of_future(own.restored(own.base)) - view.of_future(truth)) / view.scale for view in views]
        return float(np.prod([np.nansum(np.minimum(np.abs(error), 30)) for error in errors]))

    return fits[int(loss(views[1]) < loss(views[0]))]


def drawn_towards(common: np.ndarray, own: Smoothed, origins: Origins) -> Smoothed:
    """As far as costs little on its own steps. What happened to the other targets may yet happen to this one."""
    track, backbone = own
    some = spread_out(origins.of(track.target), _SMOOTHING_ORIGINS // 2)
    view = View(track.excerpt(some), origins.windows.shape, backbone)
    errors = view.of_future(origins.windows.truth(track.target, some)[:, : view.shape.outputs]) - view.base
    change = View(view.excerpt, view.shape, replace(backbone, weights=common)).base - view.base
    losses = np.array([np.nanmean(np.abs(errors - share * change)) for share in _COMMON_SHARES])
    share = _COMMON_SHARES[losses <= _COMMON_COST * losses[0]].max()
    return Smoothed(track, replace(backbone, weights=backbone.weights + share * (common - backbone.weights)))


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
        scale = 0.0 if windows.timeline.roles.group else float(np.nanmean(np.abs(truth - last))) or 1.0
        return replace(blank, weights=weights, scale=scale)
    is_telling = ~view.is_flat
    scaled = [((values - last) / view.scale)[is_telling] for values in (view.window, truth)]
    weights[: shape.depth] = fit_smoothers(scaled[0], scaled[1], shape.season, count)[::-1]
    return replace(blank, weights=weights)

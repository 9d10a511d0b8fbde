"""What the smoothers miss, as the weighted rows of a ridge regression."""

from typing import NamedTuple

import numpy as np

from fastswarm.forecasting.folds import FOLDS, Origins
from fastswarm.forecasting.ridge import Residuals
from fastswarm.forecasting.smoothed import Smoothed
from fastswarm.forecasting.smoothing import WILD
from fastswarm.model.series.backbone import TINY, Backbone, View
from fastswarm.model.series.shape import WindowShape
from fastswarm.model.series.windows import Track
from fastswarm.sampling import spread_out

_MOST_CELLS = 20_000_000  # in the ridges' windows and answers, for all targets together
_FEWEST_ORIGINS = 300
_MOST_ORIGINS = 30_000
_SINGLE_LAGS = 400  # in a longer window than _MOST_RIDGE_INPUTS, older lags share their weights
_MOST_RIDGE_INPUTS = 750


class RidgeRows(NamedTuple):
    residuals: Residuals
    of_naive: np.ndarray  # its errors, weighted like the answers
    origins: np.ndarray
    all_origins: int  # of which those are a sample
    to_weights: np.ndarray  # [backbone's row][ridge's input]


def lag_basis(shape: WindowShape) -> np.ndarray:
    """[lag][ridge's input]. Each input's weights sum to nothing, so the level stays; older ones are penalised more."""
    lags = np.array(shape.lags)
    inputs = np.arange(len(lags))
    if len(lags) > _MOST_RIDGE_INPUTS:
        older = inputs[_SINGLE_LAGS:] - _SINGLE_LAGS
        inputs[_SINGLE_LAGS:] = _SINGLE_LAGS + older * (_MOST_RIDGE_INPUTS - _SINGLE_LAGS) // len(older)
    basis = (inputs[:, None] == np.arange(inputs[-1] + 1)) / np.sqrt(np.bincount(inputs))
    return (basis - basis.mean(axis=0)) * ((1 + (lags - 1) / max(shape.season, 4)) ** -0.5)[np.unique(inputs, True)[1]]


def ridge_rows(origins: Origins, smoothed: Smoothed, basis: np.ndarray) -> RidgeRows:
    """Inputs other than the lags' come last: the past inputs; and with a fixed scale, the level and a constant."""
    track, backbone = smoothed
    shape = track.windows.shape
    most = _MOST_CELLS // shape.targets // (shape.depth + len(shape.reads) + shape.outputs)
    every = origins.of(track.target)
    chosen = spread_out(every, int(np.clip(most, _FEWEST_ORIGINS, _MOST_ORIGINS)))
    parts = [_rows(track, backbone, basis, some) for some in track.windows.blocks(chosen)]
    of_lags, others, answers, of_naive, scales = (np.concatenate(own) for own in zip(*parts, strict=True))
    weights = _row_weights(answers / scales) / scales

    centres = (weights**2 * others).sum(axis=0) / ((weights**2).sum() + TINY)
    centres[len(shape.reads) + 1 :] = 0  # the constant
    inputs = np.hstack([of_lags, others - centres]) * weights
    units = _units(inputs, np.abs(np.pad(centres, (basis.shape[1], 0))) * weights.max(), basis)
    residuals = Residuals(
        inputs=inputs / units,
        answers=np.nan_to_num(answers) * weights,
        is_observed=~np.isnan(answers),
        folds=origins.folds(chosen),
        is_clear=np.array([origins.are_clear_of(chosen, fold) for fold in range(FOLDS)]),
    )
    to_weights = _to_weights(backbone, basis, centres) / units
    return RidgeRows(residuals, np.nan_to_num(of_naive) * weights, chosen, len(every), to_weights)


def _row_weights(errors: np.ndarray) -> np.ndarray:
    counts = np.maximum(np.count_nonzero(~np.isnan(errors), axis=1), 1)
    sizes = np.sqrt(np.nansum(errors**2, axis=1) / counts)
    return 1 / np.maximum(sizes, WILD * np.median(sizes) + 1e-9)[:, None]


def _units(inputs: np.ndarray, sizes: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """The lags share one, which keeps the basis' penalties. It is infinite if only rounding is left of the `sizes`."""
    spreads = np.sqrt(np.mean(inputs**2, axis=0))
    of_lags = spreads[: basis.shape[1]]
    of_lags[:] = np.sqrt(np.sum(of_lags**2) / (np.sum(basis**2) + TINY))
    return np.where(spreads > 1e-9 * sizes, spreads, np.inf)


def _to_weights(backbone: Backbone, basis: np.ndarray, centres: np.ndarray) -> np.ndarray:
    lags, of_lags = basis.shape
    reads = len(backbone.weights) - lags - 1
    matrix = np.zeros((len(backbone.weights), of_lags + len(centres)))
    matrix[:lags, :of_lags] = basis
    of_others = matrix[:, of_lags:]
    of_others[lags:-1, :reads] = np.eye(reads)
    if backbone.scale:
        of_others[:lags, -2] = 1 / lags
        of_others[-1, -1] = 1
    of_others[-1] -= centres
    return matrix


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

"""Fit each target's backbone: smoothers and a ridge on top, as far as held-out forecasts support them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fastswarm.forecasting.folds import FOLDS, Origins
from fastswarm.forecasting.ridge import fit_ridge
from fastswarm.forecasting.ridge_rows import RidgeRows, lag_basis, ridge_rows
from fastswarm.forecasting.smoothed import best_smoothed, drawn_towards
from fastswarm.forecasting.trust import FEWEST_STRETCHES, stretches, trust
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.series.backbone import TINY, Backbone
from fastswarm.model.series.windows import Track
from fastswarm.settings.variants import ForecastSettings

_MOST_OWN_RIDGES = 16  # more targets share one
_DOUBTS = 1.0, 4.0  # of the first ridge, and of each that has more to fit
_NAIVE_DOUBT = 4.0
_UNDOUBTED_GAIN = 0.7  # chance does not halve a linear model's loss


@dataclass(frozen=True, eq=False)
class CrossFitted:
    """One target's backbone, and its twins that have not seen a fold."""

    track: Track
    smoothers: np.ndarray  # the weights before any ridge
    whole: Backbone
    by_fold: list[Backbone]
    is_mostly_naive: bool

    def held_out(self, origins: Origins, some: np.ndarray, features: int = 1) -> Iterator[tuple[Backbone, np.ndarray]]:
        """`some` origins in blocks, each with a backbone that was not fitted on it."""
        folds = origins.folds(some)
        for fold in np.unique(folds):
            for block in origins.windows.blocks(some[folds == fold], features):
                yield self.by_fold[fold], block


def fit_backbones(origins: Origins, levels: list[int], settings: ForecastSettings, team: Team) -> list[CrossFitted]:
    """`levels` are the channels' numbers of categories."""
    shape = origins.windows.shape
    smoothed = [best_smoothed(origins, target, levels, settings, team) for target in range(shape.targets)]
    if shape.targets > 1:
        common = np.mean([own.backbone.weights for own in smoothed], axis=0)
        smoothed = [drawn_towards(common, own, origins) for own in smoothed]
    basis = lag_basis(shape)
    ridged = [ridge_rows(origins, own, basis) for own in smoothed]
    of_lags = basis.shape[1]
    shared = [fit_ridge([own.residuals for own in ridged], of_lags)] if shape.targets > 1 else []
    fits = []
    for (track, backbone), own in zip(smoothed, ridged, strict=True):
        sizes = {of_lags, own.to_weights.shape[1]} if shape.targets <= _MOST_OWN_RIDGES else set()
        ridges = shared + [fit_ridge([own.residuals], inputs) for inputs in sorted(sizes)]
        by_fold, naive_share = _blend(backbone, own, ridges)
        *twins, whole = (replace(backbone, weights=weights) for weights in by_fold)
        fits.append(CrossFitted(track, backbone.weights, whole, twins, is_mostly_naive=naive_share > 0.5))
    return fits


def _blend(smoothed: Backbone, ridged: RidgeRows, ridges: list[np.ndarray]) -> tuple[np.ndarray, float]:
    """Weights for each fold and then for all rows, and the naive forecast's share in them.

    Each ridge has to earn its share, and then the whole has to earn its own from the naive forecast.
    """
    residuals = ridged.residuals
    rows, steps = residuals.sample()
    answers = residuals.scored(residuals.answers)
    length = residuals.answers.shape[1] * len(rows) / ridged.all_origins  # of a horizon, among the scored rows
    runs = stretches(ridged.origins[rows], length, FEWEST_STRETCHES)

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
    earned = share(residuals.scored(ridged.of_naive), errors, _NAIVE_DOUBT)
    return naive + earned * (smoothed.weights + added - naive), 1 - earned

"""Judge networks by whole forecasts of the validation steps."""

from collections.abc import Sequence

import numpy as np

from fastswarm.forecasting.backbone import CrossFitted
from fastswarm.forecasting.folds import Origins
from fastswarm.forecasting.trust import stretches, trust
from fastswarm.kernels.blocks.measures import ABSOLUTE, LOSS, MEASURES, SQUARED, WEIGHT
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.committee import Committee
from fastswarm.model.network import Member
from fastswarm.model.series.backbone import View
from fastswarm.model.series.paths import Correction, roll_out
from fastswarm.model.series.taps import Taps
from fastswarm.sampling import spread_out
from fastswarm.training.learners import Learners
from fastswarm.training.prepare import Measure
from fastswarm.training.rows import TrainingRows

_WEIGHTS = np.linspace(0, 1, 6)
_FEWEST_JUDGED = 32  # origins
_JUDGED_CELLS = 100_000
_ROLLED_CELLS = 1500  # for a recursive model's fitness
_UNDOUBTED_GAIN = 2.0
_WANDERING_DOUBT = 4  # times as much where no linear model helped: a random walk seems to have patterns
_DOUBT = 64.0  # over the number of stretches: the networks were also picked on the steps that weigh them


def _validation_sample(origins: Origins, target: int, cells: int) -> np.ndarray:
    shape = origins.windows.shape
    return spread_out(origins.validation(target), max(cells // shape.horizon // shape.targets, _FEWEST_JUDGED))


def correction_weight(origins: Origins, fit: CrossFitted, correction: Correction, team: Team) -> float:
    """Of the correction for one target, by the errors over the whole horizon."""
    windows = origins.windows
    shape = windows.shape
    target = fit.track.target
    some = _validation_sample(origins, target, _JUDGED_CELLS)
    if not len(some):
        return 0.0
    parts = []
    blocks = list(fit.held_out(origins, some, correction.taps.count(shape)))
    for backbone, block in blocks:
        excerpt = fit.track.excerpt(block)
        plain, view = roll_out(excerpt, shape, backbone, lambda view: 0.0)
        corrected, _ = roll_out(excerpt, shape, backbone, lambda view: correction.of(view, team))
        values = np.array([view.of_future(own) for own in (windows.truth(target, block), plain, corrected)])
        parts.append(np.where(view.is_flat[:, None], np.nan, (values[::2] - values[1]) / view.scale))
    missed, added = np.concatenate(parts, axis=1)
    is_kept = np.isfinite(missed) & np.isfinite(added)
    if not is_kept.any():
        return 0.0
    rows = np.concatenate([block for _, block in blocks]).repeat(shape.horizon)[is_kept.ravel()]
    missed = missed[is_kept]
    added = added[is_kept]
    knee = 3 * np.median(np.abs(missed))  # the loss is squared within it, and absolute beyond
    losses = [np.hypot(missed - weight * added, knee) - knee for weight in _WEIGHTS]
    best = int(np.argmin(np.sum(losses, axis=1)))
    sampled = len(some) / len(origins.validation(target))
    runs = stretches(rows, max(sampled * (shape.horizon + 4), 1))
    doubt = _DOUBT * (_WANDERING_DOUBT if fit.is_mostly_naive else 1) / (runs.max() + 1)
    return float(_WEIGHTS[best] * trust(losses[0], losses[best], runs, doubt, _UNDOUBTED_GAIN))


def rollout_measure(origins: Origins, fits: list[CrossFitted], taps: Taps, limits: np.ndarray) -> Measure:
    """A fitness over the whole horizon of one-step networks' recursive forecasts."""
    windows = origins.windows
    chosen = [_validation_sample(origins, fit.track.target, _ROLLED_CELLS) for fit in fits]

    def errors(fit: CrossFitted, some: np.ndarray, corrections: list[Correction], team: Team) -> np.ndarray:
        def correct(view: View) -> np.ndarray:
            pairs = zip(corrections, np.split(taps.features(view), len(corrections)), strict=True)
            return np.concatenate([own.of_features(features, team) for own, features in pairs])

        repeated = np.tile(some, len(corrections))
        paths, view = roll_out(fit.track.excerpt(repeated), windows.shape, fit.whole, correct)
        truth = windows.truth(fit.track.target, repeated)
        scaled = taps.squashed((view.of_future(paths) - view.of_future(truth)) / view.scale)
        return np.where(np.isnan(truth), 0, scaled).reshape(len(corrections), -1)

    def measure(learners: Learners, selections: Sequence[TrainingRows], team: Team) -> np.ndarray:
        table = selections[0].table
        scale = table.targets["scale"]
        target_scale = np.array([table.targets["centre"], np.divide(1, scale, out=np.zeros(1), where=scale > 0)])
        members = (Member(table.inputs, learners.network(index)) for index in range(len(learners)))
        corrections = [Correction(taps, Committee((own,), target_scale), limits, np.ones(1)) for own in members]
        sums = np.zeros((len(learners), MEASURES))
        with np.errstate(all="ignore"):
            pairs = zip(fits, chosen, strict=True)
            scaled = scale * np.hstack([errors(fit, some, corrections, team) for fit, some in pairs if len(some)])
            sums[:, SQUARED] = (scaled**2).mean(axis=1)
            sums[:, ABSOLUTE] = np.abs(scaled).mean(axis=1)
        sums[:, LOSS] = sums[:, SQUARED] / 2
        sums[:, WEIGHT] = 1
        return sums

    return measure

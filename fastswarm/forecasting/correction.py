"""Search networks for what the backbones miss, and weigh them in by what they gain on the latest steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from fastswarm.arithmetic import ceil_div
from fastswarm.forecasting.backbone import CrossFitted
from fastswarm.forecasting.folds import Origins, spread_out
from fastswarm.forecasting.trust import stretches, trust
from fastswarm.kernels.blocks.measures import ABSOLUTE, LOSS, MEASURES, SQUARED, WEIGHT
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.columns import Columns
from fastswarm.model.committee import Committee
from fastswarm.model.heads.squared_error import SquaredError
from fastswarm.model.network import Member
from fastswarm.model.record import FitRecord
from fastswarm.model.series.backbone import Backbone, View
from fastswarm.model.series.paths import Correction, roll_out
from fastswarm.model.series.taps import Taps
from fastswarm.model.series.windows import Track
from fastswarm.settings.variants import ForecastSettings
from fastswarm.training.automatic import races
from fastswarm.training.efforts import EFFORTS
from fastswarm.training.fit import fit_problem
from fastswarm.training.learners import Learners
from fastswarm.training.prepare import Measure, Problem
from fastswarm.training.rows import TrainingRows

_MOST_CELLS = 30_000_000  # of the features, at the normal effort's rows
_RECIPE_ROWS = 5000  # a recipe trains every individual of a large swarm on them all
_STEPS_PER_ORIGIN = 3, 8  # of a horizon: the fewest that are worth reading a window for, and the most that add much
_FEWEST_ROWS = 8
_LEAST_CONTRAST = 1e-3  # in scales; standardising a smaller one would only magnify rounding
_LARGE_TABLE_ROWS = 100_000
_LARGE_TABLE_EPOCHS = 12  # of the final training, the only one that sees the latest steps
_WILD_SHARE = 0.001  # of the corrections at each end, which the networks may not give
_WEIGHTS = np.linspace(0, 1, 6)
_JUDGED_CELLS = 100_000
_ROLLED_CELLS = 1500  # for a recursive model's fitness
_UNDOUBTED_GAIN = 2.0
_DOUBT = 64.0  # over the number of stretches: the networks were also picked on the steps that weigh them


@dataclass(frozen=True, eq=False)
class Corrected:
    correction: Correction
    held_out: Correction  # by networks that have not seen the validation steps
    record: FitRecord


class _Table(NamedTuple):
    features: np.ndarray
    answers: np.ndarray
    remaining: np.ndarray  # from each row's origin to its series' end
    steps: np.ndarray


def held_out_blocks(
    fit: CrossFitted, origins: Origins, some: np.ndarray, cells_per_step: int = 1
) -> Iterator[tuple[Backbone, np.ndarray]]:
    """`some` origins in blocks, each with a backbone that was not fitted on it."""
    folds = origins.folds(some)
    for fold, backbone in enumerate(fit.by_fold):
        if (folds == fold).any():
            yield from ((backbone, block) for block in origins.windows.blocks(some[folds == fold], cells_per_step))


def fit_correction(
    origins: Origins, fits: list[CrossFitted], taps: Taps, levels: list[int], settings: ForecastSettings, seed: int
) -> Corrected:
    """`levels` are the channels' numbers of categories."""
    shape = origins.windows.shape
    team = Team(settings.n_jobs)
    rng = np.random.default_rng(seed)
    table = _table(origins, fits, taps, _most_rows(taps.count(shape), settings), rng, team)
    feature_levels = np.zeros(taps.count(shape), int)
    feature_levels[taps.contrasts.shape[2] :][: len(taps.channels)] = np.array(levels, int)[taps.channels]
    ranges = np.array([table.features.min(axis=0), table.features.max(axis=0)], float).T
    is_idle = (np.arange(len(ranges)) < taps.contrasts.shape[2]) & (np.ptp(ranges, axis=1) < _LEAST_CONTRAST)
    table.features[:, is_idle] = ranges[is_idle] = 0
    ranges[feature_levels > 0] = -np.inf, np.inf
    limits = np.vstack([ranges, np.quantile(table.answers, [_WILD_SHARE, 1 - _WILD_SHARE])])

    train = np.flatnonzero(table.remaining - table.steps > origins.validation_steps)
    valid = np.flatnonzero(table.remaining <= origins.validation_steps)
    can_judge = min(len(train), len(valid)) >= _FEWEST_ROWS
    if not can_judge:
        train = valid = np.arange(len(table.answers))
    problem = Problem(
        features=Columns(table.features),
        levels=feature_levels.tolist(),
        targets=table.answers,
        head=SquaredError(1),
        split=(rng.permutation(train), rng.permutation(valid)),
        measure=_rollout_measure(origins, fits, taps, limits) if shape.outputs < shape.horizon and can_judge else None,
    )
    fit = fit_problem(problem, _for_the_networks(settings, len(table.answers)), seed)
    held_out = Correction(taps, fit.held_out, limits, np.ones(shape.targets))
    weights = np.array([_weight(origins, own, held_out, team) if can_judge else 0.0 for own in fits])
    own_settings = {"log_target": settings.log_target, "target_range": settings.target_range}
    record = replace(fit.record, settings=fit.record.settings | own_settings)
    return Corrected(Correction(taps, fit.committee, limits, weights), replace(held_out, weights=weights), record)


def _for_the_networks(settings: ForecastSettings, rows: int) -> ForecastSettings:
    """The backbones have dealt with skew, logarithms and limits."""
    scaling = "standard" if settings.scaling in {"robust", "none"} else settings.scaling
    is_large = settings.epochs == "auto" and races(settings) and rows >= _LARGE_TABLE_ROWS
    epochs = _LARGE_TABLE_EPOCHS if is_large else settings.epochs
    return replace(settings, scaling=scaling, epochs=epochs, bins=0, folds=1, log_target=False, target_range=None)


def _most_rows(features: int, settings: ForecastSettings) -> int:
    rows = EFFORTS[settings.effort].series_rows
    if settings.search != "none" and not races(settings):
        return _RECIPE_ROWS
    return min(rows, _MOST_CELLS * rows // EFFORTS["normal"].series_rows // features)


def _table(
    origins: Origins, fits: list[CrossFitted], taps: Taps, most: int, rng: np.random.Generator, team: Team
) -> _Table:
    """A row for some steps of some origins. A step without a value has none, and takes no others with it."""
    fewest, most_steps = _STEPS_PER_ORIGIN
    jobs = []
    for fit in fits:
        own_rows = ceil_div(most, len(fits))
        some = origins.mostly_late(fit.track.target, ceil_div(own_rows, min(fewest, taps.rows)), rng)
        count = min(taps.rows, most_steps, ceil_div(own_rows, len(some)))
        for backbone, block in held_out_blocks(fit, origins, some):
            starts = rng.random((len(block), count))  # one step from each of `count` equal parts of the horizon
            edges = np.arange(count + 1) * taps.rows // count
            steps = edges[:-1] + (starts * np.diff(edges)).astype(int)
            jobs.append(delayed(_rows)(fit.track, backbone, taps, block, steps))
    parts = (
        Parallel(team.size, backend="threading")(jobs) if len(jobs) > 2 * len(fits[0].by_fold) else Parallel(1)(jobs)
    )
    return _Table(*(np.concatenate(own) for own in zip(*parts, strict=True)))


def _rows(track: Track, backbone: Backbone, taps: Taps, origins: np.ndarray, steps: np.ndarray) -> _Table:
    windows = track.windows
    view = View(track.excerpt(origins), windows.shape, backbone)
    missed = view.of_future(windows.truth(track.target, origins)[:, : taps.rows]) - view.base
    answers = taps.squashed(np.take_along_axis(missed, steps, axis=1) / view.scale)
    answers[view.is_flat] *= 0
    is_kept = ~np.isnan(answers).ravel()
    features = taps.features(view, steps)[is_kept]
    remaining = windows.remaining(origins).repeat(steps.shape[1])
    return _Table(features.astype(np.float32), answers.ravel()[is_kept], remaining[is_kept], steps.ravel()[is_kept])


def _validation_origins(origins: Origins, target: int, cells: int) -> np.ndarray:
    every = origins.of(target)
    shape = origins.windows.shape
    latest = every[origins.windows.remaining(every) <= origins.validation_steps]
    return spread_out(latest, max(cells // shape.horizon // shape.targets, 4 * _FEWEST_ROWS))


def _weight(origins: Origins, fit: CrossFitted, correction: Correction, team: Team) -> float:
    """Of the correction for one target, by the errors over the whole horizon."""
    windows = origins.windows
    shape = windows.shape
    target = fit.track.target
    some = _validation_origins(origins, target, _JUDGED_CELLS)
    if not len(some):
        return 0.0
    parts = []
    blocks = list(held_out_blocks(fit, origins, some, correction.taps.count(shape)))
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
    missed, added = missed[is_kept], added[is_kept]
    knee = 3 * np.median(np.abs(missed))  # the loss is squared within it, and absolute beyond
    losses = [np.hypot(missed - weight * added, knee) - knee for weight in _WEIGHTS]
    best = int(np.argmin(np.sum(losses, axis=1)))
    sampled = len(some) / len(_validation_origins(origins, target, 2**62))
    runs = stretches(rows, max(sampled * (shape.horizon + 4), 1))
    return float(_WEIGHTS[best] * trust(losses[0], losses[best], runs, _DOUBT / (runs.max() + 1), _UNDOUBTED_GAIN))


def _rollout_measure(origins: Origins, fits: list[CrossFitted], taps: Taps, limits: np.ndarray) -> Measure:
    """A fitness over the whole horizon of one-step networks' recursive forecasts."""
    windows = origins.windows
    chosen = [_validation_origins(origins, fit.track.target, _ROLLED_CELLS) for fit in fits]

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

"""Search networks for what the backbones miss, and weigh them in by what they gain on the latest steps."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from fastswarm.forecasting.backbone import CrossFitted
from fastswarm.forecasting.folds import Origins
from fastswarm.forecasting.judging import correction_weight, rollout_measure
from fastswarm.forecasting.step_table import step_table
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.columns import Columns
from fastswarm.model.committee import Committee
from fastswarm.model.heads.squared_error import SquaredError
from fastswarm.model.record import FitRecord
from fastswarm.model.series.paths import Correction
from fastswarm.model.series.taps import Taps
from fastswarm.settings.variants import ForecastSettings
from fastswarm.training.automatic import races
from fastswarm.training.efforts import EFFORTS
from fastswarm.training.fit import fit_problem
from fastswarm.training.prepare import Problem

_MOST_CELLS = 30_000_000  # of the features, at the normal effort's rows
_RECIPE_ROWS = 5000  # a recipe trains every individual of a large swarm on them all
_FEWEST_ROWS = 8
_LEAST_CONTRAST = 1e-3  # in scales; standardising a smaller one would only magnify rounding
_COSTLY_TABLE_ROWS = 10_000  # from which networks without a share are spared their final training
_LARGE_TABLE_ROWS = 100_000
_LARGE_TABLE_EPOCHS = 12  # of the final training, the only one that sees the latest steps
_WILD_SHARE = 0.001  # of the corrections at each end, which the networks may not give


@dataclass(frozen=True, eq=False)
class Corrected:
    correction: Correction
    held_out: Correction  # by networks that have not seen the validation steps
    record: FitRecord


def fit_correction(
    origins: Origins, fits: list[CrossFitted], taps: Taps, levels: list[int], settings: ForecastSettings, seed: int
) -> Corrected:
    """`levels` are the channels' numbers of categories."""
    shape = origins.windows.shape
    team = Team(settings.n_jobs)
    rng = np.random.default_rng(seed)
    table = step_table(origins, fits, taps, _most_rows(taps.count(shape), settings), rng, team)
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

    @functools.cache
    def weights_of(held_out: Committee) -> np.ndarray:
        whole = Correction(taps, held_out, limits, np.ones(shape.targets))
        return np.array([correction_weight(origins, own, whole, team) if can_judge else 0.0 for own in fits])

    is_costly = _chooses_epochs(settings) and len(table.answers) >= _COSTLY_TABLE_ROWS
    problem = Problem(
        features=Columns(table.features),
        levels=feature_levels.tolist(),
        targets=table.answers,
        head=SquaredError(1),
        split=(rng.permutation(train), rng.permutation(valid)),
        measure=rollout_measure(origins, fits, taps, limits) if shape.outputs < shape.horizon and can_judge else None,
        earns_finish=(lambda held_out: bool(weights_of(held_out).any())) if is_costly else None,
    )
    fit = fit_problem(problem, _for_the_networks(settings, len(table.answers)), seed)
    final = Correction(taps, fit.committee, limits, weights_of(fit.held_out))
    own_settings = {"log_target": settings.log_target, "target_range": settings.target_range}
    record = replace(fit.record, settings=fit.record.settings | own_settings)
    return Corrected(final, replace(final, committee=fit.held_out), record)


def _chooses_epochs(settings: ForecastSettings) -> bool:
    return settings.epochs == "auto" and races(settings)


def _for_the_networks(settings: ForecastSettings, rows: int) -> ForecastSettings:
    """The backbones have dealt with skew, logarithms and limits."""
    scaling = "standard" if settings.scaling in {"robust", "none"} else settings.scaling
    epochs = _LARGE_TABLE_EPOCHS if _chooses_epochs(settings) and rows >= _LARGE_TABLE_ROWS else settings.epochs
    return replace(settings, scaling=scaling, epochs=epochs, bins=0, folds=1, log_target=False, target_range=None)


def _most_rows(features: int, settings: ForecastSettings) -> int:
    rows = EFFORTS[settings.effort].series_rows
    if settings.search != "none" and not races(settings):
        return _RECIPE_ROWS
    return min(rows, _MOST_CELLS * rows // EFFORTS["normal"].series_rows // features)

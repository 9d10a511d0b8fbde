"""The table that a forecaster's networks learn from: what the backbones miss at some steps of some origins."""

from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from fastswarm.arithmetic import ceil_div
from fastswarm.forecasting.backbone import CrossFitted
from fastswarm.forecasting.folds import Origins
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.series.backbone import Backbone, View
from fastswarm.model.series.taps import Taps
from fastswarm.model.series.windows import Track

_MOST_FOR_FLOAT32 = 1e4  # a larger input may vary in digits that float32 lacks
_FEW_BLOCKS = 6  # take less time than starting threads
_STEPS_PER_ORIGIN = 3, 4  # of a horizon: the fewest that are worth reading a window for, and the most that add much


class StepTable(NamedTuple):
    features: np.ndarray
    answers: np.ndarray
    remaining: np.ndarray  # from each row's origin to its series' end
    steps: np.ndarray


def step_table(
    origins: Origins, fits: list[CrossFitted], taps: Taps, most: int, rng: np.random.Generator, team: Team
) -> StepTable:
    """A row for some steps of some origins. A step without a value has none, and takes no others with it."""
    fewest, most_steps = _STEPS_PER_ORIGIN
    jobs = []
    for fit in fits:
        own_rows = ceil_div(most, len(fits))
        some = origins.mostly_late(fit.track.target, ceil_div(own_rows, min(fewest, taps.rows)), rng)
        count = min(taps.rows, most_steps, ceil_div(own_rows, len(some)))
        for backbone, block in fit.held_out(origins, some):
            starts = rng.random((len(block), count))  # one step from each of `count` equal parts of the horizon
            edges = np.arange(count + 1) * taps.rows // count
            steps = edges[:-1] + (starts * np.diff(edges)).astype(int)
            jobs.append(delayed(_rows)(fit.track, backbone, taps, block, steps))
    parts = Parallel(team.size if len(jobs) > _FEW_BLOCKS else 1, backend="threading")(jobs)
    return StepTable(*(np.concatenate(own) for own in zip(*parts, strict=True)))


def _rows(track: Track, backbone: Backbone, taps: Taps, origins: np.ndarray, steps: np.ndarray) -> StepTable:
    windows = track.windows
    view = View(track.excerpt(origins), windows.shape, backbone)
    missed = view.of_future(windows.truth(track.target, origins)[:, : taps.rows]) - view.base
    answers = taps.squashed(np.take_along_axis(missed, steps, axis=1) / view.scale)
    answers[view.is_flat] *= 0  # they have no scale to learn in; a missing one stays missing
    is_kept = ~np.isnan(answers).ravel()
    features = taps.features(view, steps)[is_kept]
    if np.abs(features).max(initial=0) < _MOST_FOR_FLOAT32:
        features = features.astype(np.float32)
    remaining = windows.remaining(origins).repeat(steps.shape[1])
    return StepTable(features, answers.ravel()[is_kept], remaining[is_kept], steps.ravel()[is_kept])

"""What known inputs and the slow cycles of the calendar add to a step: a regression with autocorrelated errors.

Both sides are filtered until the errors are white (Cochrane and Orcutt), so that two drifting series do not seem to
explain each other. An input, or a bend in its effect, stays only if it then explains more than chance would.
"""

import numpy as np
import pandas as pd

from fastswarm.kernels.machine.parallel import Team
from fastswarm.kernels.records import RAMP
from fastswarm.model.columns import Columns
from fastswarm.model.committee import Committee
from fastswarm.model.heads.squared_error import SquaredError
from fastswarm.model.layers.dense import Dense
from fastswarm.model.network import Member, Network
from fastswarm.model.rows import Rows
from fastswarm.model.series.backbone import KNEE
from fastswarm.model.series.shape import CYCLES, WAVES
from fastswarm.model.series.windows import Windows
from fastswarm.sampling import spread_out
from fastswarm.training.scaling import add_bins, column_ranges, fit_inputs

_MOST_CELLS = 2_000_000  # of the rows times their inputs, at each lag
_MOST_ROWS = 50_000
_BINS = 4, 15
_MOST_BENT_INPUTS = 20
_CHANCE = 3.0  # times a term's inputs, plus as much again for the term: the chi-square that it has to exceed
_ROUNDS = 3
_LEAST_RETURN = 40  # steps times the pull to the mean; a random walk seems to have up to about this much


def fit_effects(windows: Windows, target: int, levels: list[int], logarithmic: bool, team: Team) -> Committee | None:
    """`levels` are the channels' numbers of categories. None if nothing has an effect."""
    specs, terms = _terms(windows, levels)
    if not len(specs):
        return None
    values = _in_units(windows, target, logarithmic)
    season = windows.shape.change_lag
    lags = np.array(sorted({0, 1, 2, season, season + 1}))
    steps = _complete_steps(windows, values, lags, min(_MOST_ROWS, _MOST_CELLS // len(specs)))
    if len(steps) < 3 * len(lags):
        return None
    columns = Columns(windows.channels)
    inputs = [Rows(columns, specs, steps - lag).read(team) for lag in lags]
    answers = values[steps - lags[:, None]]
    series = windows.series[steps]
    units = pd.Series(np.abs(answers[0] - answers[1])).groupby(series).transform("mean").to_numpy()
    units = np.where(units > 0, units, np.inf)

    def centred(rows: np.ndarray) -> np.ndarray:
        return (rows - pd.DataFrame(rows).groupby(series).transform("mean").to_numpy()) / units[:, None]

    whitening = np.eye(len(lags))[0] - np.eye(len(lags))[1]
    for _ in range(_ROUNDS):
        filtered = sum(weight * own.astype(float) for weight, own in zip(whitening, inputs, strict=True))
        weights = _stepwise(centred(np.column_stack([filtered, whitening @ answers])), terms)
        errors = centred((answers - [own @ weights for own in inputs]).T)
        whitening = np.append(1, -np.linalg.lstsq(errors[:, 1:], errors[:, 0])[0])
        if whitening.sum() * len(steps) < _LEAST_RETURN * len(np.unique(series)):
            whitening[1] -= whitening.sum()
    if not (used := weights != 0).any():
        return None
    unit = np.abs(weights).max()  # float32 could not hold every target's own
    network = Network.of([(Dense(int(used.sum()), 1), np.append(weights[used] / unit, 0))], SquaredError(1))
    return Committee((Member(specs[used], network),), np.array([[0.0], [unit]]))


def _in_units(windows: Windows, target: int, logarithmic: bool) -> np.ndarray:
    values = windows.given[target]
    if not logarithmic:
        return values
    sizes = pd.Series(np.abs(values)).groupby(windows.series).transform("mean").to_numpy()
    return np.arcsinh(values / (KNEE * sizes + 1e-300))


def _terms(windows: Windows, levels: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """INPUT records, and the term of each: an input, its bends, or a cycle of which a window holds too little."""
    shape = windows.shape
    terms = {channel: channel for channel in range(shape.past_inputs, shape.inputs)}
    for number, name in enumerate(shape.cycles):
        assert windows.timeline.dating
        steps = windows.timeline.dating.calendar.steps_in(CYCLES[name])
        if round(steps) != shape.change_lag and 2 * steps > shape.depth:
            first = shape.inputs + number * len(WAVES)
            terms |= dict.fromkeys(range(first, first + len(WAVES)), first)
    if not terms:
        return np.zeros(0), np.zeros(0)
    columns = Columns(windows.channels)
    ranges = column_ranges(columns)
    straight = fit_inputs(columns, ranges, levels, "standard")
    straight = straight[np.isin(straight["column"], list(terms))]
    forms = [straight]
    for bins in _BINS if shape.known_inputs <= _MOST_BENT_INPUTS else ():
        binned = add_bins(straight[straight["column"] < shape.inputs], columns, ranges, bins)
        forms.append(binned[binned["shape"] == RAMP])
    numbers = [len(forms) * terms[column] + form for form, own in enumerate(forms) for column in own["column"]]
    return np.concatenate(forms), np.array(numbers)


def _complete_steps(windows: Windows, values: np.ndarray, lags: np.ndarray, most: int) -> np.ndarray:
    steps = np.flatnonzero(windows.ages >= lags.max())
    steps = steps[~np.isnan(values[steps - lags[:, None]]).any(axis=0)]
    return spread_out(steps, most)


def _stepwise(rows: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """Least squares for the last column of `rows`, on the terms that earn their place, the best first."""
    gram = rows.T @ rows
    left = gram.copy()  # of what the chosen terms do not explain
    floor = 1e-9 * gram.diagonal()[:-1].mean()
    open_terms = {term: np.flatnonzero(terms == term) for term in np.unique(terms)}
    chosen: list[int] = []

    def inverse(matrix: np.ndarray) -> tuple[np.ndarray, int]:
        sizes, axes = np.linalg.eigh(matrix)
        kept = sizes > floor
        return axes[:, kept] / sizes[kept] @ axes[:, kept].T, int(kept.sum())

    def merit(places: np.ndarray) -> float:
        own, rank = inverse(left[np.ix_(places, places)])
        explained = left[-1, places] @ own @ left[places, -1]
        spare_rows = len(rows) - len(chosen) - rank - 1
        unexplained = max(left[-1, -1] - explained, 0) + 1e-12 * gram[-1, -1] + 1e-300
        return spare_rows * np.log1p(explained / unexplained) - _CHANCE * (rank + 1)

    while merits := {term: own for term, places in open_terms.items() if (own := merit(places)) > 0}:
        places = open_terms.pop(max(merits, key=merits.__getitem__))
        left -= left[:, places] @ inverse(left[np.ix_(places, places)])[0] @ left[places]
        chosen += places.tolist()
    weights = np.zeros(len(terms))
    weights[chosen] = inverse(gram[np.ix_(chosen, chosen)])[0] @ gram[chosen, -1]
    return weights

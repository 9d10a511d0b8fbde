"""Fit the map from numeric columns and category codes to network inputs."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import ndtri

from fastswarm.kernels.records import ASINH, INPUT, IS_ZERO, LINEAR, RAMP, SINE
from fastswarm.model.columns import Columns
from fastswarm.model.committee import identity_scale

_SAMPLE_CELLS = 100_000
_FEWEST_SAMPLE_ROWS = 2000
_LEVELS = np.linspace(0, 1, 65)
_MEDIAN = len(_LEVELS) // 2
_NORMAL_SCORES = ndtri((np.arange(len(_LEVELS)) + 0.5) / len(_LEVELS))
_KNEES = np.array([3, 1, 0.3, 0.1, 0.03])  # where a bend turns logarithmic, in typical distances from its centre
_BELL_SHAPED = 0.1  # a column whose quantiles miss a normal line by less than this (1 - r^2) stays linear
_FEWEST_BLANKS = 5
_BLANK = 2.0**100  # a fill that no measurement equals
_RAMP_HEIGHT = 2.8
_LARGEST_INPUT = 8.0  # among the training rows


def column_ranges(columns: Columns) -> np.ndarray:
    """[lowest, highest][column], NaN for a column without values."""
    step = max(16, _SAMPLE_CELLS // len(columns))
    blocks = (columns.take(slice(start, start + step)) for start in range(0, columns.n_rows, step))
    lows, highs = zip(*((np.fmin.reduce(block), np.fmax.reduce(block)) for block in blocks), strict=True)
    return np.array([np.fmin.reduce(lows), np.fmax.reduce(highs)])


def _sample(columns: Columns) -> np.ndarray:
    count = max(_FEWEST_SAMPLE_ROWS, _SAMPLE_CELLS // len(columns))
    if count >= columns.n_rows:
        return columns.take(slice(None))
    return columns.take(np.sort(np.random.default_rng(0).integers(columns.n_rows, size=count)))


def fit_inputs(
    columns: Columns,
    ranges: np.ndarray,
    levels: Sequence[int],
    method: str,
    periods: Mapping[int, Sequence[float]] | None = None,
) -> np.ndarray:
    """One INPUT record for a number, `levels[c]` one-hot ones for codes, and two for each of a date's `periods`.

    After them come marks for the columns that have blanks.
    """
    sample = _sample(columns)
    low, high = np.nan_to_num(ranges)
    specs = linear_inputs(0 * low, np.ones_like(low)) if method == "none" else linear_inputs(low, high - low)
    quantiles = _quantiles(sample, low, high, _LEVELS)
    specs["fill"] = quantiles[_MEDIAN]
    if method == "robust":
        _bend_skewed(specs, quantiles)
    if method in {"robust", "standard"}:
        _standardise(specs, np.where(np.isnan(sample), specs["fill"], sample), np.array([low, high]), method)

    inputs = np.repeat(specs, np.maximum(levels, 1))
    for column in np.flatnonzero(levels).tolist():
        inputs[inputs["column"] == column] = [(column, IS_ZERO, -1, code, 1, 1, 0) for code in range(levels[column])]
    for column, own in (periods or {}).items():
        place = np.flatnonzero(inputs["column"] == column)[0]
        waves = _waves(column, specs["fill"][column], own, method)
        inputs = np.concatenate([inputs[:place], waves, inputs[place + 1 :]])
    return np.concatenate([inputs, _blank_marks(sample)])


def _waves(column: int, middle: float, periods: Sequence[float], method: str) -> np.ndarray:
    """A sine and a cosine for each period."""
    gain, shift = (0.5, 0.5) if method == "minmax" else (2**0.5, 0.0)
    phases = itertools.product(periods, (0, 0.25))
    return np.array([(column, SINE, middle, middle - turn * p, 1 / p, gain, shift) for p, turn in phases], INPUT)


def _blank_marks(sample: np.ndarray) -> np.ndarray:
    """An input that is 1 where a column is blank. Columns that are blank together share one."""
    blanks = np.isnan(sample)
    counts = blanks.sum(axis=0)
    gapped = np.flatnonzero((counts >= _FEWEST_BLANKS) & (counts < len(sample)))
    firsts = {blanks[:, column].tobytes(): column for column in gapped[::-1]}
    records = [(column, IS_ZERO, _BLANK, _BLANK, 1 / _BLANK, 1, 0) for column in sorted(firsts.values())]
    return np.array(records, INPUT)


def add_bins(inputs: np.ndarray, columns: Columns, ranges: np.ndarray, bins: int) -> np.ndarray:
    """Follow each numeric input with ramps that each rise across one quantile bin.

    They let a network bend sharply along one feature, as a tree does.
    """
    low, high = np.nan_to_num(ranges)
    edges = _quantiles(_sample(columns), low, high, np.linspace(0, 1, bins + 1))
    height = _RAMP_HEIGHT / bins**0.5
    records = []
    for spec in inputs:
        records.append(spec.item())
        knots = np.unique(edges[:, spec["column"]])
        if spec["shape"] in {LINEAR, ASINH} and len(knots) > 2:
            ramps = zip(knots, _reciprocal(np.diff(knots)), strict=False)
            records += [(spec["column"], RAMP, spec["fill"], *ramp, height, -height / 2) for ramp in ramps]
    return np.array(records, INPUT)


def fit_target_scale(targets: np.ndarray, method: str) -> np.ndarray:
    """[centre, spread][target]. A constant target has no spread, and is predicted exactly."""
    if method == "none":
        return identity_scale(targets.shape[1])
    low = targets.min(axis=0).astype(float)
    span = np.ptp(targets, axis=0).astype(float)
    if method == "minmax":
        return np.array([low, span])
    unit = (targets - low) * _reciprocal(span)  # squares of the raw values could overflow
    return np.array([low + unit.mean(axis=0) * span, unit.std(axis=0) * span])


def linear_inputs(centres: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """INPUT records for (x - centre) / spread, column by column."""
    specs = np.zeros(len(centres), INPUT)
    specs["column"] = np.arange(len(specs))
    specs["shape"] = LINEAR
    specs["gain"] = 1
    specs["fill"] = centres
    specs["centre"] = centres
    specs["scale"] = _reciprocal(spreads)
    return specs


def _reciprocal(values: np.ndarray) -> np.ndarray:
    """Zero for zero, so that a constant column has no effect whatever it holds later."""
    return np.divide(1, values, out=np.zeros_like(values), where=values > 1e-300)


def column_quantiles(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """[level][column], each one of the values; NaN for a column without any."""
    present = (~np.isnan(values)).sum(axis=0)
    ranks = np.rint(levels[:, None] * np.maximum(present - 1, 0)).astype(int)
    return np.take_along_axis(np.sort(values, axis=0), ranks, axis=0)


def _quantiles(sample: np.ndarray, low: np.ndarray, high: np.ndarray, levels: np.ndarray) -> np.ndarray:
    quantiles = column_quantiles(sample, levels)
    quantiles = np.where(np.isnan(quantiles), low, quantiles)
    quantiles[0] = low
    quantiles[-1] = high
    return quantiles


def _misfit(quantiles: np.ndarray) -> np.ndarray:
    centred = quantiles - quantiles.mean(axis=-2, keepdims=True)
    variance = (centred**2).sum(axis=-2) * (_NORMAL_SCORES**2).sum()
    return 1 - (centred * _NORMAL_SCORES[:, None]).sum(axis=-2) ** 2 * _reciprocal(variance)


def _bend_skewed(specs: np.ndarray, quantiles: np.ndarray) -> None:
    """Give skewed and heavy-tailed columns the asinh that makes them most nearly normal.

    Centred on an end of the range it acts as a logarithm; centred on the median it pulls in both tails.
    """
    straight = _misfit((quantiles - specs["centre"]) * specs["scale"])
    for column in np.flatnonzero((straight > _BELL_SHAPED) & (specs["scale"] > 0)):
        values = quantiles[:, column]
        centres = values[[0, _MEDIAN, -1]]
        distances = np.abs(values - centres[:, None])
        knees = np.outer([np.median(row[row > 0]) for row in distances], _KNEES).ravel()
        centres = np.repeat(centres, len(_KNEES))
        misfits = _misfit(np.arcsinh((values[:, None] - centres) / knees))
        best = misfits.argmin()
        if misfits[best] < 0.8 * straight[column]:
            specs["shape"][column] = ASINH
            specs["centre"][column] = centres[best]
            specs["scale"][column] = 1 / knees[best]


def _standardise(specs: np.ndarray, sample: np.ndarray, ends: np.ndarray, method: str) -> None:
    def shaped(values: np.ndarray) -> np.ndarray:
        z = (values - specs["centre"]) * specs["scale"]
        return np.arcsinh(z, out=z, where=specs["shape"] == ASINH)

    z = shaped(sample)
    mean = z.mean(axis=0)
    spread = z.std(axis=0)
    floor = np.abs(shaped(ends) - mean).max(axis=0) / _LARGEST_INPUT
    spread = np.maximum(spread, floor) if method == "robust" else np.where(spread > 0, spread, floor)
    specs["gain"] = _reciprocal(spread)
    specs["shift"] = -mean * specs["gain"]

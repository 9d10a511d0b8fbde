"""Calibrate intervals whose width follows the row.

A row's spread is the product of two factors. One is fixed, and grows where a feature has few training rows. A ridge
regression gives the other's logarithm from ramps along the features and the prediction.
Each held-out error is measured against a fit that left its block of rows out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fastswarm.blas import one_blas_thread
from fastswarm.kernels.machine.parallel import Team
from fastswarm.kernels.records import INPUT, IS_ZERO, RAMP, SINE
from fastswarm.model.calibration import Calibration
from fastswarm.model.columns import Columns
from fastswarm.model.committee import Committee
from fastswarm.model.heads.squared_error import SquaredError
from fastswarm.model.layers.dense import Dense
from fastswarm.model.network import Member, Network
from fastswarm.model.rows import Rows
from fastswarm.training.scaling import column_quantiles

_MOST_INPUTS = 160
# The quantiles at which ramps meet, for up to so many numeric features
_FEATURE_LEVELS: dict[int, list[float]] = {
    _MOST_INPUTS // 5: [0, 0.1, 0.37, 0.63, 0.9, 1],
    _MOST_INPUTS // 2: [0, 0.5, 1],
    _MOST_INPUTS: [0, 1],
}
_PREDICTION_LEVELS = [0, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1]
_PREDICTION_GAIN = 2.0  # which spares its ramps most of the penalty
_MOST_PREDICTIONS = 8
_PENALTIES = 5, 20, 80, 320, 2000
_CHANCE_GAIN = 4  # rows' worth of the loss, which a fit has to save
_FLOOR = 0.5  # of the mean error; added before the logarithm, which would else follow the luckiest rows
_STRETCH = 1.6  # undoes the flattening that the floor brings
_SCARCITY_STEPS = 10
_MOST_SCARCITY_FEATURES = 20
_SCARCITY_ROWS = 3  # with about this many rows nearby, the model's own variance equals the noise's


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Rows that the networks had not seen."""

    rows: np.ndarray
    predictions: np.ndarray  # [row][output], in the targets' units
    errors: np.ndarray  # absolute
    blocks: np.ndarray  # rows that are related have one number


def fit_calibration(
    features: Columns, sample: np.ndarray, inputs: np.ndarray, held: HeldOut, team: Team
) -> Calibration:
    """The rows in `sample` show how the features lie. `inputs` are the networks', which tell numbers from codes."""
    is_bounded = np.isin(inputs["shape"], (IS_ZERO, SINE))
    numeric = np.unique(inputs["column"][~is_bounded])
    if len(numeric) > _MOST_INPUTS:
        numeric = numeric[:0]
    values = np.array([features.vectors[column][sample] for column in numeric], float).reshape(-1, len(sample)).T
    scarce, nearby = _scarcity_ramps(values, numeric)
    of_features = np.concatenate([scarce, _feature_ramps(values, numeric), inputs[is_bounded][:_MOST_INPUTS]])
    of_predictions = _prediction_ramps(held.predictions)
    parts = [Rows(features, of_features, held.rows)] if len(of_features) else []
    parts.append(Rows(Columns(held.predictions), of_predictions))
    ramps, basis = np.hsplit(np.hstack([part.read(team) for part in parts], dtype=float), [len(scarce)])

    with one_blas_thread():
        own_scarcity = _scarcity_weights(np.maximum(nearby - 1, 0))  # a held-out row was not its own neighbour
        errors = held.errors / np.exp(ramps @ own_scarcity[:-1] + own_scarcity[-1])[:, None]
        usual = errors.mean(axis=0)
        logs = _STRETCH * np.log(errors / np.where(usual > 0, usual, 1) + _FLOOR)
        weights, left_out = _ridge(basis, logs - logs.mean(axis=0), held.blocks)

    outputs = errors.shape[1]
    scarcity = _scarcity_weights(nearby)[:, None].repeat(outputs, axis=1)
    weights = np.vstack([scarcity[:-1], weights[:-1], scarcity[-1] + weights[-1]])
    of_predictions["column"] += len(features)
    specs = np.concatenate([of_features, of_predictions])
    network = Network.of([(Dense(len(specs), outputs), weights)], SquaredError(outputs))
    return Calibration(np.sort(errors / np.exp(left_out), axis=0), Committee.of_one(Member(specs, network)))


def _ridge(basis: np.ndarray, answers: np.ndarray, blocks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights [inputs + 1][output] with each output's best penalty, and each row's fit without its block."""
    centres = basis.mean(axis=0)
    basis = basis - centres
    parts = [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
    grams = np.array([basis[rows].T @ basis[rows] for rows in parts])
    moments = np.array([basis[rows].T @ answers[rows] for rows in parts])
    gram = grams.sum(axis=0)
    moment = moments.sum(axis=0)
    weights = np.zeros_like(moment)
    left_out = np.zeros_like(answers)
    least = (answers**2).sum(axis=0) * (1 - _CHANCE_GAIN / len(answers))
    for penalty in _PENALTIES:
        penalised = gram + penalty * np.eye(len(gram))
        fits = np.empty_like(answers)
        for rows, own in zip(parts, np.linalg.solve(penalised - grams, moment - moments), strict=True):
            fits[rows] = basis[rows] @ own
        losses = ((answers - fits) ** 2).sum(axis=0)
        if (better := losses < least).any():
            weights[:, better] = np.linalg.solve(penalised, moment[:, better])
            left_out[:, better] = fits[:, better]
            least = np.minimum(least, losses)
    return np.vstack([weights, -centres @ weights]), left_out


def _feature_ramps(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    levels = next(levels for most, levels in _FEATURE_LEVELS.items() if len(columns) <= most)
    return _quantile_ramps(values, columns, levels, 1.0)


def _prediction_ramps(predictions: np.ndarray) -> np.ndarray:
    some = predictions[:, :_MOST_PREDICTIONS]
    ramps = _quantile_ramps(some, np.arange(some.shape[1]), _PREDICTION_LEVELS, _PREDICTION_GAIN)
    return ramps if len(ramps) else np.zeros(1, INPUT)  # a layer needs an input


def _quantile_ramps(values: np.ndarray, columns: np.ndarray, levels: Sequence[float], gain: float) -> np.ndarray:
    knots = column_quantiles(values, np.array([0.5, *levels]))
    return _ramps(columns, knots[1:], knots[0], gain)


def _scarcity_ramps(values: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Even ramps, and the rows near each of their knots [feature][knot]. No error can show a gap in the data."""
    low, middle, high = column_quantiles(values, np.array([0, 0.5, 1]))
    is_used = (high - low > 1e-9 * np.abs(high) + 1e-290) & (len(columns) <= _MOST_SCARCITY_FEATURES)
    knots = np.linspace(low, high, _SCARCITY_STEPS + 1)[:, is_used]
    nearest = np.rint((values[:, is_used] - knots[0]) / (knots[-1] - knots[0]) * _SCARCITY_STEPS)
    nearby = np.array([np.count_nonzero(nearest == knot, axis=0) for knot in range(len(knots))]).T
    return _ramps(columns[is_used], knots, middle[is_used], 1.0), nearby


def _scarcity_weights(nearby: np.ndarray) -> np.ndarray:
    """Of the ramps, and then the bias. Features are often scarce together, so each counts for less among many."""
    logs = 0.5 * np.log1p(_SCARCITY_ROWS / (nearby + 1)) / np.sqrt(max(1, len(nearby)))
    return np.append(np.diff(logs), logs[:, 0].sum())


def _ramps(columns: np.ndarray, knots: np.ndarray, fills: np.ndarray, gain: float) -> np.ndarray:
    """One between each two `knots` [knot][column], column by column."""
    widths = np.diff(knots, axis=0).T
    places, bins = np.nonzero(widths > 1e-300)
    ramps = np.zeros(len(bins), INPUT)
    ramps["column"] = columns[places]
    ramps["shape"] = RAMP
    ramps["fill"] = fills[places]
    ramps["centre"] = knots[bins, places]
    ramps["scale"] = 1 / widths[places, bins]
    ramps["gain"] = gain
    return ramps

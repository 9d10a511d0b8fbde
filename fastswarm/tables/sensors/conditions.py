"""Operating conditions: a machine that switches between a few settings moves its sensors far more than wear does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fastswarm.sampling import spread_out
from fastswarm.tables.cells import label_text
from fastswarm.tables.labels import label_key
from fastswarm.tables.sensors.machines import Machines

_PROBED_ROWS = 20_000
_MOST_CONDITIONS = 20
_FEWEST_ROWS_EACH = 30
_LEAST_EXPLAINED = 0.8  # of the median sensor's variance
_MOST_OF_AGE = 0.1  # a column that explains more of a machine's age may follow its wear


@dataclass(frozen=True)
class Conditions:
    column: str
    values: tuple[float | str, ...]
    centres: list[list[float]]  # [condition][sensor]
    spreads: list[list[float]]

    def removed(self, readings: np.ndarray, column: pd.Series) -> np.ndarray:
        """In standard deviations from their condition's mean; missing where the condition is unknown."""
        places = _places(column, self.values)
        unknown = [np.full(readings.shape[1], np.nan)]
        return (readings - np.vstack([self.centres, unknown])[places]) / np.vstack([self.spreads, unknown])[places]


def find_conditions(
    frame: pd.DataFrame, candidates: Sequence[str], sensors: Sequence[str], machines: Machines
) -> Conditions | None:
    rows = spread_out(np.arange(len(frame)), _PROBED_ROWS)
    sample = frame.iloc[rows]
    ages = pd.DataFrame({"age": machines.elapsed / np.maximum(machines.elapsed + machines.remaining, 1e-300)}).iloc[
        rows
    ]
    shares = {}
    for name in candidates:
        counts = sample[name].value_counts().loc[lambda own: own > 0]
        if 2 <= len(counts) <= _MOST_CONDITIONS and counts.min() >= _FEWEST_ROWS_EACH:
            codes = pd.factorize(sample[name])[0]
            others = sample[[sensor for sensor in sensors if sensor != name]]
            if _explained(ages, codes) < _MOST_OF_AGE:
                shares[name] = _explained(others, codes)
    if not (best := [name for name, share in shares.items() if share > _LEAST_EXPLAINED]):
        return None
    name = max(best, key=lambda own: (round(shares[own], 2), sample[own].nunique()))
    return _measured(sample[name], sample[list(sensors)])


def _measured(column: pd.Series, readings: pd.DataFrame) -> Conditions:
    by_condition = readings.groupby(column.to_numpy(), observed=True)
    centres = by_condition.mean()
    spreads = by_condition.std().fillna(0).to_numpy()
    usual = spreads.mean(axis=0)
    varies = usual > 1e-9 * readings.std().to_numpy()  # what the condition alone decides stays as it is
    return Conditions(
        column=str(column.name),
        values=tuple(map(float if column.dtype.kind in "fiu" else label_text, centres.index)),
        centres=np.where(varies, centres.fillna(0), 0).tolist(),
        spreads=np.where(varies, np.maximum(spreads, usual / 10), 1).tolist(),
    )


def _explained(columns: pd.DataFrame, codes: np.ndarray) -> float:
    """The share of the median column's variance that lies between the codes."""
    return float((columns.groupby(codes).transform("mean").var() / columns.var()).median())


def _places(column: pd.Series, values: Sequence[float | str]) -> np.ndarray:
    """-1 for a missing cell or an unknown one. A number may be a little off."""
    if isinstance(values[0], str):
        known = {label_key(str(value)): place for place, value in enumerate(values)}
        codes, labels = pd.factorize(column)
        return np.array([*(known.get(label_key(label_text(label)), -1) for label in labels), -1])[codes]
    index = pd.Index(values)
    numbers = column.to_numpy(float)
    places = index.get_indexer(np.nan_to_num(numbers), "nearest", tolerance=np.diff(index).min() / 4)
    return np.where(np.isnan(numbers), -1, places)

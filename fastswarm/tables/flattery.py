"""How much a shuffled split flatters a score, measured with small forests on a sample of the rows."""

import numpy as np
import pandas as pd

from fastswarm.cores import default_threads
from fastswarm.notes import Flattery

FOLDS = 4
_TREES = 16
_MOST_COLUMNS = 100
_FEWEST_CELLS_TO_SHARE = 20_000


def of_stretches(inputs: np.ndarray, answers: np.ndarray, folds: np.ndarray) -> Flattery:
    """Cross-validated R² with the rows shuffled over folds of the same sizes, and on the given `folds`."""
    shuffled = np.random.default_rng(0).permutation(folds)
    return Flattery(*(_r2(_residuals(inputs, answers, own), answers) for own in (shuffled, folds)))


def of_units(inputs: np.ndarray, answers: np.ndarray, units: np.ndarray) -> Flattery:
    """With shuffled rows a network can also learn each unit's offset, which a small forest may miss."""
    rng = np.random.default_rng(0)
    folds = rng.permutation(units.max() + 1)[units] % FOLDS
    if len(np.unique(folds)) < 2:
        return Flattery(0.0, 0.0)
    honest = _residuals(inputs, answers, folds)
    by_unit = pd.DataFrame(honest).groupby(units)
    offsets = (by_unit.transform("sum").to_numpy() - honest) / by_unit.transform("count").to_numpy()  # from other rows
    shuffled = _residuals(inputs, answers, rng.permutation(folds))
    return Flattery(max(_r2(shuffled, answers), _r2(honest - offsets, answers)), _r2(honest, answers))


def _residuals(inputs: np.ndarray, answers: np.ndarray, folds: np.ndarray) -> np.ndarray:
    from sklearn.ensemble import ExtraTreesRegressor  # noqa: PLC0415 (slow to import)

    inputs = inputs[:, :: 1 + inputs.shape[1] // _MOST_COLUMNS]
    forest = ExtraTreesRegressor(_TREES, min_samples_leaf=2, max_features=0.6, random_state=0)
    threads = min(default_threads(), _TREES) if inputs.size >= _FEWEST_CELLS_TO_SHARE else 1
    residuals = answers.copy()
    for fold in np.unique(folds):
        held = folds == fold
        forest.set_params(n_jobs=threads)
        forest.fit(inputs[~held], answers[~held] if answers.shape[1] > 1 else answers[~held, 0])
        forest.set_params(n_jobs=1)  # threads would add the trees' answers in any order
        residuals[held] -= forest.predict(inputs[held]).reshape(held.sum(), -1)
    return residuals


def _r2(residuals: np.ndarray, answers: np.ndarray) -> float:
    return float(1 - (residuals**2).sum() / max(((answers - answers.mean(axis=0)) ** 2).sum(), 1e-300))

"""The fits of a run on a table: those that are tested, and the one that is saved."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from fastswarm.experiments.fitting import fit_rows
from fastswarm.model.facts import Stop
from fastswarm.settings.experiments import Scoring
from fastswarm.tables.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Fitted:
    estimator: Any
    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True, eq=False)
class Fits:
    tested: list[Fitted]  # one for a test split, or one for each fold
    saved: Fitted


def fit_and_test(estimator: Any, dataset: Dataset, scoring: Scoring) -> Fits:
    """After Ctrl-C, the last whole fit stands alone, or else what there is of the first."""
    seed = estimator.random_state
    splits = dataset.folds(seed, scoring.k_fold) if scoring.k_fold else [dataset.split(seed)]
    if scoring.k_fold or (scoring.refit and len(splits[0][1])):
        splits.append((np.arange(len(dataset.targets)), np.arange(0)))
    fits: list[Fitted] = []
    for train, test in splits:
        fitted = Fitted(clone(estimator), train, test)
        try:
            fit_rows(fitted.estimator, dataset, train)
        except KeyboardInterrupt:
            if not (fits or hasattr(fitted.estimator, "model_")):
                raise
            fits = [fits[-1] if fits else fitted]
            mark_interrupted(fits[0].estimator)
            break
        fits.append(fitted)
    return Fits([fitted for fitted in fits if len(fitted.test)], fits[-1])


def mark_interrupted(estimator: Any) -> None:
    model = estimator.model_
    facts = replace(model.record.facts, stopped_by=Stop.INTERRUPT)
    estimator.adopt(replace(model, record=replace(model.record, facts=facts)))

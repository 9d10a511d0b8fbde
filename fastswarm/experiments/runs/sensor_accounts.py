"""What a run's report shows of the raw data behind its features."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fastswarm.model.predicted import Predicted
from fastswarm.report.records import MOST_DRAWN, Life, RunReport, SignalAccount
from fastswarm.sampling import thinned
from fastswarm.tables.cells import label_text
from fastswarm.tables.dataset import Dataset
from fastswarm.tables.gathered import LINE
from fastswarm.tables.sensors.history import History
from fastswarm.tables.sensors.windowing import Windowing

_MOST_POINTS = 400  # of one life


def with_sensors(report: RunReport, dataset: Dataset, predicted: Predicted, test: np.ndarray) -> RunReport:
    """`predicted` is of all the rows."""
    derivation = dataset.derivation
    if isinstance(derivation, Windowing):
        signals = list(dataset.signals) if dataset.task == "classification" else []
        length = derivation.features.length
        account = SignalAccount(length, derivation.step, derivation.rate, list(derivation.channels), signals)
        return replace(report, signals=account)
    if isinstance(derivation, History) and derivation.life_cap and dataset.groups is not None:
        rows = test if len(test) else np.arange(len(dataset.targets))
        machines = pd.unique(dataset.groups[rows])
        drawn = machines[thinned(len(machines), MOST_DRAWN)]
        lives = [_life(dataset, derivation, predicted, np.flatnonzero(dataset.groups == machine)) for machine in drawn]
        return replace(report, lives=lives)
    return report


def _life(dataset: Dataset, history: History, predicted: Predicted, rows: np.ndarray) -> Life:
    assert dataset.keys is not None
    ages = dataset.features[history.age].to_numpy()
    rows = rows[np.argsort(ages[rows], kind="stable")][thinned(len(rows), _MOST_POINTS)]
    naming = dataset.keys.drop(columns=[LINE, history.order], errors="ignore").iloc[rows[0]].dropna()
    bounds = np.zeros((0, 2)) if predicted.bounds is None else predicted.bounds[rows, 0]
    return Life(
        machine=", ".join(map(label_text, naming)),
        age=ages[rows].tolist(),
        true=dataset.y.iloc[rows].tolist(),
        prediction=predicted.outputs[rows, 0].tolist(),
        lower=bounds[:, 0].tolist(),
        upper=bounds[:, 1].tolist(),
    )

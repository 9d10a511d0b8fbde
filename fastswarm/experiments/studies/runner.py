"""Do the trials of a study that are not done yet, and table their results."""

import functools
import hashlib
import inspect
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
from numba.core.serialize import dumps

from fastswarm import __version__
from fastswarm.experiments.fitting import Data
from fastswarm.experiments.series import Series
from fastswarm.experiments.studies.executors import run_locally, run_on_cluster
from fastswarm.experiments.studies.store import Store
from fastswarm.experiments.studies.trial import Result, Trial
from fastswarm.files import StrPath
from fastswarm.progress import progress
from fastswarm.settings.experiments import ExperimentSettings


class Runner:
    """With `out`, it keeps finished trials there."""

    def __init__(
        self, tables: Mapping[str, Data], settings: ExperimentSettings, out: StrPath | None, verbose: bool
    ) -> None:
        self._tables = tables
        self._settings = settings
        self._verbose = verbose
        self._store = None if out is None else Store(Path(out))
        if self._store:
            self._store.claim(settings.overwrite)

    def results(self, trials: Sequence[Trial]) -> list[Result]:
        """Trials that would give the same result are done once."""
        keys = [_key(trial, self._tables[trial.table]) for trial in trials]
        distinct: dict[str, Trial] = {}
        for key, trial in zip(keys, trials, strict=True):
            distinct.setdefault(key, trial)
        known = {key: result for key in distinct if self._store and (result := self._store.finished(key))}
        missing = {key: trial for key, trial in distinct.items() if key not in known}
        if missing and self._settings.scheduler:
            finishing = run_on_cluster(missing, self._tables, self._settings.scheduler)
        else:
            finishing = run_locally(missing, self._tables, self._settings.jobs or 1)
        with progress(self._verbose) as report:
            report("Runs to do", 0, len(missing))
            for done, (key, result) in enumerate(finishing, 1):
                known[key] = result
                if self._store:
                    self._store.put(key, missing[key], result)
                report("Runs to do", done, len(missing))
        return [known[key] for key in keys]

    def publish(self, trials: Sequence[Trial], results: Sequence[Result]) -> pd.DataFrame:
        """The table of these trials, which also becomes the folder's runs.csv."""
        runs = runs_table(trials, results)
        if self._store:
            self._store.write_runs(runs)
        return runs


def runs_table(trials: Sequence[Trial], results: Sequence[Result]) -> pd.DataFrame:
    """One row per trial. A failed one has an `error` and no metrics."""
    labels = pd.DataFrame([trial.labels() for trial in trials])
    metrics = pd.DataFrame([result.metrics for result in results], labels.index, dtype=float)
    costs = pd.DataFrame(
        {
            "evaluations": pd.to_numeric([result.evaluations for result in results]),
            "seconds": pd.to_numeric([result.seconds for result in results]),
            "error": [result.error or float("nan") for result in results],
        }
    )
    return pd.concat([labels, metrics, costs], axis=1)


def _key(trial: Trial, data: Data) -> str:
    """A hash of everything that decides the result."""
    split = data.test_fraction if isinstance(data, Series) else (data.settings.split, data.settings.test_fraction)
    decisive = {name: value for name, value in vars(trial).items() if name not in {"method", "varied"}}
    decisive["table"] = data.fingerprint, data.task, split
    # Keys of class weights may be of mixed types, which cannot be sorted.
    decisive["parameters"] = {k: repr(v) if isinstance(v, dict) else v for k, v in trial.parameters.items()}
    text = json.dumps([__version__, decisive], sort_keys=True, default=_class_identity)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


@functools.cache
def _class_identity(kind: type) -> str:
    """A user's optimiser counts by its code, so that editing it does not reuse old results."""
    try:
        return "".join(inspect.getsource(base) for base in kind.__mro__ if base.__module__ not in {"abc", "builtins"})
    except (OSError, TypeError):
        return dumps(kind).hex()

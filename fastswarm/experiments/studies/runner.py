"""Do the trials of a study that are not done yet, and table their results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from fastswarm.experiments.studies.executors import run_locally, run_on_cluster
from fastswarm.experiments.studies.keys import trial_key
from fastswarm.experiments.studies.store import Store
from fastswarm.experiments.studies.trial import Done, Subject, Trial
from fastswarm.files import StrPath
from fastswarm.progress import progress
from fastswarm.settings.experiments import StudySettings


class Runner:
    """With `out`, it keeps finished trials there."""

    def __init__(
        self, tables: Mapping[str, Subject], settings: StudySettings, out: StrPath | None, verbose: bool
    ) -> None:
        self._tables = tables
        self._settings = settings
        self._verbose = verbose
        self.store = None if out is None else Store(Path(out))
        if self.store:
            self.store.claim(settings.overwrite)

    def do(self, trials: Sequence[Trial]) -> list[Done]:
        """Trials that would give the same result are done once."""
        keys = [trial_key(trial, self._tables[trial.table]) for trial in trials]
        distinct: dict[str, Trial] = {}
        for key, trial in zip(keys, trials, strict=True):
            distinct.setdefault(key, trial)
        known = {key: own for key, trial in distinct.items() if self.store and (own := self.store.finished(key, trial))}
        missing = {key: trial for key, trial in distinct.items() if key not in known}
        if missing and self._settings.scheduler:
            finishing = run_on_cluster(missing, self._tables, self._settings.scheduler)
        else:
            finishing = run_locally(missing, self._tables, self._settings.jobs or 1)
        with progress(self._verbose) as report:
            report("Runs to do", 0, len(missing))
            for done, (key, result) in enumerate(finishing, 1):
                known[key] = replace(result, predictions=None)
                if self.store:
                    self.store.put(key, missing[key], result)
                report("Runs to do", done, len(missing))
        return [Done(trial, known[key], key) for trial, key in zip(trials, keys, strict=True)]

    def publish(self, done: Sequence[Done]) -> pd.DataFrame:
        """The table of these trials, which also becomes the folder's runs.csv."""
        runs = runs_table(done)
        if self.store:
            self.store.write_runs(runs, self._settings.language)
        return runs


def runs_table(done: Sequence[Done]) -> pd.DataFrame:
    """One row per trial. A failed one has an `error` and no metrics."""
    results = [own.result for own in done]
    labels = pd.DataFrame([own.trial.labels() for own in done])
    metrics = pd.DataFrame([result.metrics for result in results], labels.index, dtype=float)
    costs = pd.DataFrame(
        {
            "evaluations": pd.to_numeric([result.evaluations for result in results]),
            "seconds": pd.to_numeric([result.seconds for result in results]),
            "error": [result.error or float("nan") for result in results],
        }
    )
    if any(result.tuned for result in results):
        costs["tuned"] = [result.tuned or float("nan") for result in results]
    return pd.concat([labels, metrics, costs], axis=1)

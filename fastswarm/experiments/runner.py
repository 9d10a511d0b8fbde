"""Do the runs of a plan that are not done yet, and table their results."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from fastswarm.experiments.executors import run_locally, run_on_cluster
from fastswarm.experiments.jobs import Data, Job
from fastswarm.experiments.store import Store, run_key
from fastswarm.files import StrPath
from fastswarm.progress import progress
from fastswarm.settings.experiments import ExperimentSettings
from fastswarm.tables.writing import write_table

Result = dict[str, Any]


def execute(
    jobs: Sequence[Job], tables: Mapping[str, Data], settings: ExperimentSettings, out: StrPath | None, verbose: bool
) -> list[Result]:
    store = None if out is None else Store(Path(out))
    keys = [run_key(job, tables[job.table]) for job in jobs]
    results = {key: store.finished(key) if store else None for key in keys}
    first_of = {key: index for index, key in reversed(list(enumerate(keys)))}
    missing = {
        index: job for index, job in enumerate(jobs) if not results[keys[index]] and first_of[keys[index]] == index
    }
    if missing and settings.scheduler:
        finishing = run_on_cluster(missing, tables, settings.scheduler)
    else:
        finishing = run_locally(missing, tables, settings.jobs or 1)
    with progress(verbose) as report:
        report("Runs to do", 0, len(missing))
        for done, (index, result) in enumerate(finishing, 1):
            results[keys[index]] = result
            if store:
                store.put(keys[index], jobs[index], result)
            report("Runs to do", done, len(missing))
    return [results[key] or {} for key in keys]


def runs_table(jobs: Sequence[Job], results: Sequence[Result], out: StrPath | None) -> pd.DataFrame:
    """One row per run, also written to runs.csv. A failed run has an `error` and no metrics."""
    labels = pd.DataFrame([job.labels() for job in jobs])
    metrics = pd.DataFrame([result.get("metrics", {}) for result in results], labels.index, dtype=float)
    costs = pd.DataFrame(results, columns=["evaluations", "seconds", "error"])
    runs = pd.concat([labels, metrics, costs], axis=1)
    if out is not None:
        write_table(Path(out, "runs.csv"), runs)
    return runs


def warn_about_data(tables: Mapping[str, Data]) -> None:
    for name, data in tables.items():
        for note in data.summary["notes"] + data.summary["warnings"]:
            warnings.warn(f"{name}: {note}", stacklevel=3)

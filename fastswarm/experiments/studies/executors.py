"""Do trials here, on a process pool, or on a Dask cluster. Each yields (key, result) as they finish."""

import pkgutil
from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor
from functools import partial

import joblib

from fastswarm import __version__
from fastswarm.cores import threads_for, usable_cores
from fastswarm.experiments.studies.perform import perform
from fastswarm.experiments.studies.trial import Result, Subject, Trial

Results = Iterator[tuple[str, Result]]
_VERSION_THERE = partial(pkgutil.resolve_name, "fastswarm:__version__")  # needs none of this release's code
_WORKER_DIED = Result(error="the worker process died; the run may need more memory")


def run_locally(trials: Mapping[str, Trial], tables: Mapping[str, Subject], wanted_workers: int) -> Results:
    workers = min(threads_for(wanted_workers), len(trials))
    if workers <= 1:
        for key, trial in trials.items():
            yield key, perform(trial, tables[trial.table], usable_cores())
        return
    pending = dict(trials)
    while pending:
        try:
            yield from _pooled(list(pending), pending, tables, workers)
        except BrokenExecutor:
            # A dead worker takes the pool with it. The trials that were under way go one by one, to find the cause.
            for key in list(pending)[: 2 * workers]:
                try:
                    yield from _pooled([key], pending, tables, workers)
                except BrokenExecutor:
                    del pending[key]
                    yield key, _WORKER_DIED


def _pooled(keys: list[str], pending: dict[str, Trial], tables: Mapping[str, Subject], workers: int) -> Results:
    """Each trial leaves `pending` as it finishes."""
    threads = usable_cores() // workers
    calls = (joblib.delayed(_keyed)(key, pending[key], tables[pending[key].table], threads) for key in keys)
    with joblib.parallel_config("loky", inner_max_num_threads=threads):
        pool = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1)
    for key, result in pool(calls):
        del pending[key]
        yield key, result


def _keyed(key: str, trial: Trial, data: Subject, threads: int) -> tuple[str, Result]:
    return key, perform(trial, data, threads)


def run_on_cluster(trials: Mapping[str, Trial], tables: Mapping[str, Subject], address: str) -> Results:
    """One thread per trial: a worker's own thread count decides how many it does at once."""
    try:
        import distributed  # noqa: PLC0415 (optional)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("a scheduler needs Dask: pip install distributed") from error

    with distributed.Client(address, set_as_default=False) as client:
        _require_same_version(client.run(_VERSION_THERE, on_error="return"))
        # As tasks, tables are sent once to each worker that needs them, and outlive the loss of any worker.
        used = {trial.table for trial in trials.values()}
        shared = {name: client.submit(_Constant(tables[name]), pure=False) for name in used}
        keys = {client.submit(_Call(trial), shared[trial.table], pure=False): key for key, trial in trials.items()}
        for future in distributed.as_completed(list(keys), loop=client.loop):
            try:
                result = future.result()
            except distributed.KilledWorker:
                result = _WORKER_DIED
            yield keys.pop(future), result


def _require_same_version(by_worker: Mapping[str, object]) -> None:
    for worker, version in by_worker.items():
        if version != __version__:
            own = f"fastswarm {version}" if isinstance(version, str) else "no fastswarm"
            raise ValueError(f"the Dask worker {worker} has {own}; install {__version__} there, as it is here")


# Dask looks inside arguments for tasks and keys, so users' values travel inside callables instead.
class _Constant:
    def __init__(self, data: Subject) -> None:
        self.data = data

    def __call__(self) -> Subject:
        return self.data


class _Call:
    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.version = __version__

    def __call__(self, data: Subject) -> Result:
        if self.version != __version__:  # a worker that joined after the start
            raise ValueError(f"a Dask worker has fastswarm {__version__}; install {self.version} there, as it is here")
        return perform(self.trial, data, 1)

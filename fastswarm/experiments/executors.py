"""Do runs here, on a process pool, or on a Dask cluster. Each yields (index, result) as runs finish."""

from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor
from typing import Any

import joblib

from fastswarm.experiments.jobs import Data, Job, perform
from fastswarm.kernels.machine.parallel import Team, usable_cores

Results = Iterator[tuple[int, dict[str, Any]]]
_WORKER_DIED = {"error": "the worker process died; the run may need more memory"}


def run_locally(jobs: Mapping[int, Job], tables: Mapping[str, Data], wanted_workers: int) -> Results:
    workers = min(Team(wanted_workers).size, len(jobs))
    if workers <= 1:
        yield from ((index, perform(job, tables[job.table], usable_cores())) for index, job in jobs.items())
        return
    pending = dict(jobs)
    threads = usable_cores() // workers

    def pooled(indices: list[int]) -> Results:
        calls = (joblib.delayed(_numbered)(index, jobs[index], tables[jobs[index].table], threads) for index in indices)
        with joblib.parallel_config("loky", inner_max_num_threads=threads):
            pool = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1)
        for index, result in pool(calls):
            del pending[index]
            yield index, result

    while pending:
        try:
            yield from pooled(list(pending))
        except BrokenExecutor:
            # A dead worker takes the pool with it. The runs that were under way go one by one, to find the cause.
            for index in list(pending)[: 2 * workers]:
                try:
                    yield from pooled([index])
                except BrokenExecutor:
                    del pending[index]
                    yield index, _WORKER_DIED


def _numbered(index: int, job: Job, data: Data, threads: int) -> tuple[int, dict[str, Any]]:
    return index, perform(job, data, threads)


def run_on_cluster(jobs: Mapping[int, Job], tables: Mapping[str, Data], address: str) -> Results:
    """One thread per run: a worker's own thread count decides how many it does at once."""
    try:
        import distributed  # noqa: PLC0415 (optional)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("a scheduler needs Dask: pip install distributed") from error

    with distributed.Client(address, set_as_default=False) as client:
        # As tasks, tables are sent once to each worker that needs them, and outlive the loss of any worker.
        shared = {
            name: client.submit(_Constant(tables[name]), pure=False) for name in {job.table for job in jobs.values()}
        }
        futures = {client.submit(_Run(job), shared[job.table], pure=False): index for index, job in jobs.items()}
        for future in distributed.as_completed(list(futures), loop=client.loop):
            try:
                result = future.result()
            except distributed.KilledWorker:
                result = _WORKER_DIED
            yield futures.pop(future), result


# Dask looks inside arguments for tasks and keys, so users' values travel inside callables instead.
class _Constant:
    def __init__(self, data: Data) -> None:
        self.data = data

    def __call__(self) -> Data:
        return self.data


class _Run:
    def __init__(self, job: Job) -> None:
        self.job = job

    def __call__(self, data: Data) -> dict[str, Any]:
        return perform(self.job, data, 1)

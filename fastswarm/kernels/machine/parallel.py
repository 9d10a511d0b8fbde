"""Run tasks on several cores: a thin `prange` driver over serial kernels, bypassed where it is unsafe."""

import functools
import math
import multiprocessing
import os
import threading
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import prange, types
from numba.core import cgutils
from numba.extending import intrinsic

from fastswarm.arithmetic import round_up
from fastswarm.cores import threads_for
from fastswarm.kernels.machine.atomics import increment
from fastswarm.kernels.machine.calls import emit_task_call
from fastswarm.kernels.machine.host import IS_X86
from fastswarm.kernels.machine.jit import Task, block, kernel, working_time
from fastswarm.kernels.machine.pointers import address, aligned_zeros, int64s

SLICE_FLOPS = 8e9  # one thread's work between returns to Python: about a tenth of a second
_FLUSH_DENORMALS = 0x8040  # MXCSR flush-to-zero and denormals-are-zero
_FORKED_WITHOUT_EXEC = 0x40  # among a Linux process's flags
_SIGNATURE = "void(UniTuple(intp, 5), intp, intp, intp, intp, intp)"

Calls = tuple[int, int, int, int, int]  # task, records, bytes per record, record count, the call to stop at


@intrinsic
def _call(_: Any, task: Any, record: Any, part: Any, scratch: Any) -> Any:
    """Call a task by address, so that one compiled driver serves them all.

    Denormals, which converged networks are full of, cost x86 a hundred cycles each: the task runs without them.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def control(name: str, slot: Any) -> None:
            if IS_X86:
                kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t])
                function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.x86.sse.{name}")
                builder.call(function, [builder.bitcast(slot, cgutils.voidptr_t)])

        saved, changed = (cgutils.alloca_once(builder, ir.IntType(32)) for _ in range(2))
        control("stmxcsr", saved)
        builder.store(builder.or_(builder.load(saved), ir.IntType(32)(_FLUSH_DENORMALS)), changed)
        control("ldmxcsr", changed)
        emit_task_call(builder, *args)
        control("ldmxcsr", saved)

    return types.void(types.intp, types.intp, types.intp, types.intp), emit


@block
def _work(job: Calls, counter: int, scratch: int) -> None:
    task, records, size, count, stop = job
    index = increment(int64s(counter))
    while index < stop:
        _call(task, records + index % count * size, index // count, scratch)  # one part's rows stay in cache
        index = increment(int64s(counter))


@kernel(_SIGNATURE)
def _alone(job: Calls, start: int, counter: int, scratch: int, stride: int, workers: int) -> None:
    int64s(counter)[0] = start
    _work(job, counter, scratch)


def _together(job: Calls, start: int, counter: int, scratch: int, stride: int, workers: int) -> None:
    int64s(counter)[0] = start
    for worker in prange(workers):
        _work(job, counter, scratch + np.int64(worker) * stride)


@functools.cache
def _thread_pool() -> tuple[Any, int | None]:
    """The parallel driver and the process that owns it. Loading it starts Numba's threads, so wait until needed."""
    if _has_inherited_openmp():
        return None, None
    start_method = multiprocessing.get_start_method(allow_none=True)
    driver = kernel(_SIGNATURE, parallel=True)(_together).compiled
    multiprocessing.set_start_method(start_method, force=True)  # Numba has just fixed it; leave that to the user
    return driver, os.getpid()


def _has_inherited_openmp() -> bool:
    """Whether the user's own parallel code may have started Numba's OpenMP threads before this process was forked."""
    try:
        if numba.threading_layer() != "omp":
            return False
        flags = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6]
    except ValueError, OSError:  # no threads yet, or not Linux
        return False
    return bool(int(flags) & _FORKED_WITHOUT_EXEC)


_pool_in_use = threading.Lock()


class OutOfTimeError(Exception):
    """A team's deadline has passed."""


class Team:
    """The threads of one fit or prediction, and their scratch memory."""

    def __init__(self, n_jobs: int | None = None) -> None:
        self._n_jobs = n_jobs
        self.deadline = math.inf  # in `working_time`
        self._floats = 0
        self._seats = 0

    @functools.cached_property
    def size(self) -> int:
        return min(threads_for(self._n_jobs), numba.config.NUMBA_NUM_THREADS)

    def _reserve(self, floats: int, threads: int) -> None:
        self._seats = max(self._seats, threads)
        # A page between workers keeps one's prefetcher out of the next one's memory.
        self._floats = max(self._floats, round_up(floats, 1024) + (1024 if self._seats > 1 else 0))
        self._memory = aligned_zeros(32 + self._seats * self._floats)
        self._counter = address(self._memory)

    def run(self, task: Task, records: np.ndarray, parts: int = 1, scratch: int = 0, flops: float = 0) -> None:
        """Call `task(record, part, scratch)` for every record and part, with `scratch` floats per thread.

        `flops` estimates the whole cost. Long work comes back to Python often, so that Ctrl-C is heard.
        """
        calls = len(records) * parts
        threads = self.size if calls > 1 else 1  # a small prediction need not ask
        if scratch > self._floats or threads > self._seats:
            self._reserve(scratch, threads)
        at_once = threads * max(1, int(calls * SLICE_FLOPS / max(flops, 1)))
        for start in range(0, calls, at_once):
            if working_time() > self.deadline:
                raise OutOfTimeError
            stop = min(calls, start + at_once)
            job = task.address, address(records), records.itemsize, len(records), stop
            workers = min(threads, stop - start)
            arguments = job, start, self._counter, self._counter + 128, 4 * self._floats, workers
            if workers == 1 or not _try_together(threads, arguments):
                _alone(*arguments)

    def run_in_stretches(
        self, task: Task, records: np.ndarray, items: int, parts: int, scratch: int, flops: float
    ) -> None:
        """As `run`, where even one call may be too long: it does items `record.first` to `record.last` of `items`."""
        stride = min(items, max(1, int(items * len(records) * parts * SLICE_FLOPS / flops)))
        for first in range(0, items, stride):
            records["first"], records["last"] = first, first + stride
            self.run(task, records, parts, scratch, flops * stride / items)


def _try_together(threads: int, arguments: tuple[Any, ...]) -> bool:
    """Decline where Numba would abort: its workqueue layer under two threads, and GNU OpenMP after a fork."""
    if not _pool_in_use.acquire(blocking=False):
        return False
    try:
        driver, owner = _thread_pool()
        if owner != os.getpid():
            return False
        if threads == numba.config.NUMBA_NUM_THREADS:
            driver(*arguments)
            return True
        before = numba.get_num_threads()
        numba.set_num_threads(threads)  # or the idle threads would spin
        try:
            driver(*arguments)
        finally:
            numba.set_num_threads(before)
        return True
    finally:
        _pool_in_use.release()

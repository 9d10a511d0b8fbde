"""How many threads a job may take."""

import functools
import os
import sys
from contextlib import AbstractContextManager


@functools.cache
def usable_cores() -> int:
    """Cores that affinity, cgroups and an enclosing pool of joblib's processes leave to this process."""
    import joblib  # noqa: PLC0415 (slow to import)

    cores = joblib.cpu_count()
    return min(cores, int(os.environ.get("NUMBA_NUM_THREADS") or cores))


def threads_for(n_jobs: int | None) -> int:
    if n_jobs is None:
        return default_threads()
    cores = usable_cores()
    return max(1, min(n_jobs if n_jobs > 0 else cores + 1 + n_jobs, cores))


def default_threads() -> int:
    """All usable cores, unless joblib's `parallel_config`, a pool around this call, or a limit on OpenMP says fewer."""
    from joblib.parallel import get_active_backend  # noqa: PLC0415 (slow to import)

    backend, configured = get_active_backend()
    has_unknown_share = backend.nesting_level and "NUMBA_NUM_THREADS" not in os.environ  # which loky sets
    return min([threads_for(1 if has_unknown_share else configured or -1), *_openmp_limits()])


def by_default(n_jobs: int | None) -> AbstractContextManager[object]:
    """Within it, work that takes no `n_jobs` of its own keeps to this one."""
    import joblib  # noqa: PLC0415 (slow to import)

    return joblib.parallel_config(n_jobs=threads_for(n_jobs))


def _openmp_limits() -> list[int]:
    if "sklearn" in sys.modules:  # its OpenMP library knows both the variable and threadpoolctl's limits
        from fastswarm.blas import openmp_threads  # noqa: PLC0415 (slow)

        return openmp_threads()
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    return [max(1, int(outermost))] if outermost.isdecimal() else []

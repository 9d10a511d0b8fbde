"""Where a fit's time goes, and a projection to more cores.

On one thread, every kernel call is timed with its number of independent tasks. The projection then gives each call
ceil(tasks / cores) rounds and a fixed cost for waking the threads, and leaves the time outside kernels as it is.
"""

import time

import numpy as np
import pandas as pd

from benchmarks.tables import show, synthetic, warm_up
from fastswarm import SwarmRegressor
from fastswarm.kernels import parallel

WAKE_SECONDS = 10e-6
CASES = {
    "tent-ssa-bp, 1,200 rows": (1200, "tent-ssa-bp", {}),
    "tent-ssa-bp, 30,000 rows": (30_000, "tent-ssa-bp", {"generations": 10}),
    "default, 1,200 rows": (1200, "default", {}),
    "default, 100,000 rows": (100_000, "default", {}),
}


def profile(rows, recipe, settings, cores):
    """Fit on this thread while planning for `cores`; returns (tasks, seconds) per call, and the time outside."""
    calls, (X, y) = [], synthetic(rows, 12)
    usable, together, alone = parallel.usable_cores, parallel._try_together, parallel._alone

    def timed(job, start, *rest):
        began = time.perf_counter()
        alone(job, start, *rest)
        calls.append((job[-1] - start, time.perf_counter() - began))

    parallel.usable_cores, parallel._try_together, parallel._alone = lambda: cores, lambda *_: False, timed
    try:
        began = time.perf_counter()
        SwarmRegressor.from_recipe(recipe, random_state=0, **settings).fit(X, y)
        tasks, seconds = np.array(calls).T
        return tasks, seconds, time.perf_counter() - began - seconds.sum()
    finally:
        parallel.usable_cores, parallel._try_together, parallel._alone = usable, together, alone


def row(rows, recipe, settings):
    _, seconds, outside = profile(rows, recipe, settings, 1)
    one, (X, y), began = seconds.sum() + outside, synthetic(rows, 12), time.perf_counter()
    SwarmRegressor.from_recipe(recipe, random_state=0, **settings).fit(X, y)
    here = time.perf_counter() - began
    result = {
        "seconds on 1 core": one,
        "outside kernels, 1 core": outside / one,
        "outside kernels, here": outside / here,
    }
    result["speed-up here"] = one / here
    for cores in 16, 64:
        tasks, seconds, outside = profile(rows, recipe, settings, cores)
        projected = (seconds * np.ceil(tasks / cores) / tasks + WAKE_SECONDS * (tasks > 1)).sum() + outside
        result[f"projected, {cores} cores"] = one / projected
    return result | {"tasks per call, by time": np.average(tasks, weights=seconds)}


if __name__ == "__main__":
    warm_up()
    show("Scaling", pd.DataFrame({name: row(*case) for name, case in CASES.items()}).T)

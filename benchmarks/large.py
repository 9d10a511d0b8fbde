"""Time and memory on large synthetic tables of 20 float32 features, and what subset fitness saves."""

import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import psutil

from benchmarks.tables import show, synthetic, warm_up
from fastswarm import SwarmRegressor


def measure(rows, recipe="default", **settings):
    warm_up()
    (X, y), process, done = synthetic(rows + 20_000), psutil.Process(), threading.Event()
    samples = [process.memory_info().rss]

    def watch():
        while not done.wait(0.01):
            samples.append(process.memory_info().rss)

    threading.Thread(target=watch).start()
    began = time.perf_counter()
    model = SwarmRegressor.from_recipe(recipe, random_state=0, **settings).fit(X[:rows], y[:rows])
    seconds = time.perf_counter() - began
    done.set()
    return {
        "seconds": seconds,
        "extra MB": (max(samples) - samples[0]) / 1e6,
        "/ table": (max(samples) - samples[0]) / X[:rows].nbytes,
        "RMSE": float(np.sqrt(np.mean((model.predict(X[rows:]) - y[rows:]) ** 2))),
    }


if __name__ == "__main__":
    cases = {f"default, {rows:,} rows": {"rows": rows} for rows in (10**5, 10**6, 10**7)}
    cases |= {
        f"tent-ssa-bp, 200,000 rows, subset={s}": {"rows": 200_000, "recipe": "tent-ssa-bp", "subset": s}
        for s in (False, True)
    }
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        results = {name: fresh.submit(measure, **case).result() for name, case in cases.items()}
    show("The noise alone gives an RMSE of 1", pd.DataFrame(results).T, 4)

"""The classic study's time beside mealpy, and L-SHADE's CEC2017 results beside minionpy's."""

import argparse
import itertools
import subprocess
import sys
import tempfile
import time

import joblib
import numpy as np
import pandas as pd

import fastswarm
from benchmarks.functions import with_mealpy
from benchmarks.tables import show
from fastswarm.experiments.studies.functions.suites import functions_of
from fastswarm.experiments.studies.functions.tables import rank_sum

METHODS = "pso", "gwo", "woa", "ssa", "de"
SEEDS = 30
MEALPY_SEEDS = 2  # its time is scaled up from these
CEC_SEEDS = 15
CEC_EVALUATIONS = 100_000
SOLVED = 1e-8


def one_with_mealpy(function, method, seed):
    """On our compiled functions, which is its fastest form."""
    objective = function.objective(np.random.default_rng(seed))
    generations = 250 if method == "ssa" else 499
    with_mealpy(lambda x: objective(x[None])[0], [function.box] * function.dimensions, method, seed, generations)


def speed():
    def seconds_with_mealpy(seeds):
        began = time.perf_counter()
        cases = itertools.product(functions_of("classic", None, None), METHODS, seeds)
        joblib.Parallel(-1)(joblib.delayed(one_with_mealpy)(*case) for case in cases)
        return time.perf_counter() - began

    def seconds(figures):
        with tempfile.TemporaryDirectory() as out:
            options = ["--methods", ",".join(METHODS), "--figures", figures, "--out", out, "--quiet"]
            began = time.perf_counter()
            subprocess.run([sys.executable, "-m", "fastswarm", "functions", *options], check=True, capture_output=True)
            return time.perf_counter() - began

    fastswarm.functions("classic", METHODS, seeds=1, generations=2)  # compiles
    joblib.Parallel(-1)(
        joblib.delayed(one_with_mealpy)(own, "pso", 0) for own in functions_of("classic", None, None)[:4]
    )
    theirs = seconds_with_mealpy(range(MEALPY_SEEDS)) * SEEDS / MEALPY_SEEDS
    ours = pd.Series({f"figures {figures}": seconds(figures) for figures in ("none", "png")})
    show("The whole command", pd.DataFrame({"seconds": ours, "mealpy's": theirs, "ratio": theirs / ours}))


def with_minionpy(function, seed):
    import minionpy

    objective = minionpy.CEC2017Functions(function.number, function.dimensions)
    bounds = [function.box] * function.dimensions
    found = minionpy.LSHADE(objective, bounds, maxevals=CEC_EVALUATIONS, seed=seed, options={"x_tol": 0.0}).optimize()
    return found.fun - function.minimum


def lshade():
    runs = fastswarm.functions("cec2017", "lshade", dimensions=10, seeds=CEC_SEEDS, max_evaluations=CEC_EVALUATIONS)
    rows = {}
    for function in functions_of("cec2017", None, 10):
        theirs = joblib.Parallel(-1)(joblib.delayed(with_minionpy)(function, seed) for seed in range(CEC_SEEDS))
        gaps = [
            np.round(np.divide(own, SOLVED)) * SOLVED
            for own in (runs["gap"][runs["function"] == function.name], theirs)
        ]
        p, outcome = rank_sum(*gaps)
        rows[function.name] = {"ours": np.median(gaps[0]), "minionpy": np.median(gaps[1]), "p": p, "outcome": outcome}
    table = pd.DataFrame.from_dict(rows, orient="index")
    show("Median gap in 10 dimensions", table)
    print(table["outcome"].value_counts().to_dict())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, lshade)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    for name in parser.parse_args().only:
        parts[name]()

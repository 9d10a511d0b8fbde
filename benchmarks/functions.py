"""The optimisers on standard functions, centred and shifted, beside mealpy at equal evaluations."""

import joblib
import numpy as np
import pandas as pd

from benchmarks.tables import show
from fastswarm import minimize

EVALUATIONS, DIMENSIONS, SEEDS = 9000, 30, 5
MEALPY = {
    "pso": "OriginalPSO",
    "ssa": "DevSSA",
    "ga": "BaseGA",
    "de": "OriginalDE",
    "gwo": "OriginalGWO",
    "woa": "OriginalWOA",
}
FUNCTIONS = {  # each with the half-width of its box
    "sphere": (lambda x: (x**2).sum(-1), 100),
    "Rastrigin": (lambda x: (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(-1), 5.12),
    "Ackley": (
        lambda x: 20 - 20 * np.exp(-0.2 * (x**2).mean(-1) ** 0.5) + np.e - np.exp(np.cos(2 * np.pi * x).mean(-1)),
        32,
    ),
}


def with_mealpy(f, bounds, method, seed, generations=1000, evaluations=None):
    """The best of the first `evaluations` values, and how many there were in all."""
    import mealpy

    values, (low, high) = [], zip(*bounds, strict=True)
    problem = {"obj_func": lambda x: values.append(f(x)) or values[-1], "bounds": mealpy.FloatVar(low, high)}
    optimiser = getattr(getattr(mealpy, method.upper()), MEALPY[method])(epoch=generations, pop_size=30)
    optimiser.solve(problem | {"minmax": "min", "log_to": None}, seed=seed)
    return min(values[:evaluations]), len(values)


def best_value(library, method, name, shifted, seed):
    function, width = FUNCTIONS[name]
    # A different shift on each coordinate: sparrows add one number to all of them, which a common shift would reward.
    shift, bounds = shifted * np.linspace(-0.6, 0.6, DIMENSIONS) * width, [(-width, width)] * DIMENSIONS
    if library == "fastswarm":
        return minimize(
            lambda x: function(x - shift), bounds, method, seed=seed, vectorized=True, max_evaluations=EVALUATIONS
        ).fun
    generations = EVALUATIONS // (60 if method == "ssa" else 30)
    return with_mealpy(lambda x: function(x - shift), bounds, method, seed, generations, EVALUATIONS)[0]


if __name__ == "__main__":
    entries = [("fastswarm", method) for method in ("random", *MEALPY, "tent-ssa", "dbo")] + [
        ("mealpy", m) for m in MEALPY
    ]
    cases = [
        (*entry, name, shifted, seed)
        for entry in entries
        for name in FUNCTIONS
        for shifted in (0, 1)
        for seed in range(SEEDS)
    ]
    runs = pd.DataFrame(cases, columns=["library", "method", "function", "shifted", "seed"])
    runs["best"] = joblib.Parallel(-1)(joblib.delayed(best_value)(*case) for case in cases)
    runs["function"] += np.where(runs["shifted"], " shifted", "")
    table = runs.pivot_table("best", ["method", "library"], "function", "median", sort=False)
    show(f"Median best of {SEEDS} seeds, {EVALUATIONS} evaluations, {DIMENSIONS} dimensions", table.sort_index(), 2)

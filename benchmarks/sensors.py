"""Diagnosis across loads, remaining life, and the speed of window features beside TSFEL and tsfresh."""

import argparse
import tempfile
import time
import timeit
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import loadmat

from benchmarks.tables import in_parallel, show
from fastswarm import WindowFeatures, read_table
from fastswarm.cores import usable_cores
from fastswarm.experiments.runs.request import Request
from fastswarm.experiments.runs.run import perform
from fastswarm.settings.reading import DataSettings
from fastswarm.tables.loading import load_dataset

SEEDS = range(5)
LOADS = 1, 2, 3
RECIPES = "default", "tent-ssa-bp", "pso-bp"
CAP = 125
TSFEL_NAMES = {
    "statistical": ["Mean", "Standard deviation", "Peak to peak distance", "Kurtosis", "Skewness"],
    "spectral": ["Spectral centroid", "Spectral spread", "Spectral entropy"],
}
TSFRESH_NAMES = "mean", "standard_deviation", "absolute_maximum", "kurtosis", "skewness"


def fitted(data, recipe, seed, **settings):
    """As `fastswarm fit` saves it: without the fifth of the data that it tests on."""
    request = Request(str(data), recipe=recipe, parameters={"random_state": seed, "n_jobs": 1})
    return perform(request, load_dataset(data, DataSettings(**settings))).estimator


def across_loads(folder, trained, recipe, seed, is_noisy):
    rng = np.random.default_rng([seed, trained])
    signals = {}
    for path in sorted(folder.glob("load*/*.mat")):
        signal = next(value for name, value in loadmat(path).items() if name.endswith("_DE_time")).ravel()
        signals[path.parent.name, path.stem] = signal + is_noisy * rng.normal(0, signal.std(), len(signal))
    with tempfile.TemporaryDirectory() as files:
        for (load, state), signal in signals.items():
            if load == f"load{trained}":
                np.save(Path(files, state), signal)
        model = fitted(files, recipe, seed, window=2048)
    hits = {}
    for (load, state), signal in signals.items():
        if load != f"load{trained}":
            hits.setdefault(load, []).extend(model.predict(signal) == state)
    accuracies = [np.mean(own) for own in hits.values()]
    return {"noise": is_noisy, "recipe": recipe, "accuracy": np.mean(accuracies), "worst": min(accuracies)}


def cwru(data):
    cases = [
        (data / "cwru", load, recipe, seed, is_noisy)
        for is_noisy in (False, True)
        for recipe in RECIPES
        for load in LOADS
        for seed in SEEDS
    ]
    runs = in_parallel(across_loads, cases).groupby(["noise", "recipe"])
    show("CWRU, windows at the other two loads", runs.agg({"accuracy": "mean", "worst": "min"}))


def lives(folder, recipe, seed):
    began = time.process_time()
    model = fitted(folder / "train_FD001.txt", recipe, seed, group="1", order="2", remaining_life=CAP)
    seconds = time.process_time() - began
    logs = read_table(folder / "test_FD001.txt")
    latest, of_late_logs = (
        model.read_table(logs.groupby("column1").tail(rows)).groupby("column1").tail(1) for rows in (len(logs), 30)
    )
    whole = np.loadtxt(folder / "RUL_FD001.txt")
    true = np.minimum(whole, CAP)
    predicted = model.predict(latest)
    lower, upper = model.predict_interval(latest).T
    return {
        "recipe": recipe,
        "RMSE": np.sqrt(np.mean((predicted - true) ** 2)),
        "RMSE, true lives not capped": np.sqrt(np.mean((predicted - whole) ** 2)),
        "RMSE, given the last 30 cycles": np.sqrt(np.mean((model.predict(of_late_logs) - true) ** 2)),
        "coverage": np.mean((lower <= true) & (true <= upper)),
        "width": np.mean(upper - lower),
        "CPU seconds": seconds,
    }


def cmapss(data):
    runs = in_parallel(lives, [(data / "cmapss", recipe, seed) for recipe in RECIPES for seed in SEEDS])
    show("C-MAPSS FD001, at each test engine's last cycle", runs.groupby("recipe").agg(["mean", "min", "max"]).T)


def with_tsfel(windows, jobs):
    import tsfel

    known = tsfel.get_features_by_domain()
    chosen = {domain: {name: known[domain][name] for name in names} for domain, names in TSFEL_NAMES.items()}
    return lambda: tsfel.time_series_features_extractor(chosen, list(windows), fs=12_000, n_jobs=jobs, verbose=0)


def with_tsfresh(windows, jobs):
    from tsfresh import extract_features

    long = pd.DataFrame({"id": np.arange(len(windows)).repeat(windows.shape[1]), "x": windows.ravel()})
    options = {"default_fc_parameters": dict.fromkeys(TSFRESH_NAMES), "disable_progressbar": True}
    return lambda: extract_features(long, column_id="id", n_jobs=jobs or 0, **options)


def speed(data):
    """A peer makes only the features that both have, and fastswarm the whole sets that hold them."""

    def seconds(run):
        run()
        return min(timeit.repeat(run, number=1, repeat=3))

    rows = []
    for count, length in (4000, 256), (2000, 2048), (200, 16_384):
        windows = np.random.default_rng(0).standard_normal((count, length))
        everything = seconds(partial(WindowFeatures(12_000).fit_transform, windows))
        row = {"window": length, "µs for all": 1e6 * everything / count}
        for name, peer, sets in ("TSFEL", with_tsfel, "time,spectrum"), ("tsfresh", with_tsfresh, "time"):
            ours = seconds(partial(WindowFeatures(12_000, sets).fit_transform, windows))
            row[f"{name} / ours"] = min(seconds(peer(windows, jobs)) for jobs in (None, usable_cores())) / ours
        rows.append(row)
    show("Time for a window", pd.DataFrame(rows).set_index("window"))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in (cwru, cmapss, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="with cwru/load1 to load3, and cmapss/*_FD001.txt")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.data)

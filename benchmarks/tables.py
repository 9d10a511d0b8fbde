"""The tables, splits and scores that the accuracy benchmarks share."""

import argparse
import time
import warnings
from dataclasses import dataclass
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

import fastswarm
from fastswarm.tables.markup import as_markdown

TASKS = "regression", "classification"
LEAST_PROBABILITY = 1e-4


@dataclass
class Dataset:
    name: str
    task: str
    X: np.ndarray
    y: np.ndarray

    @property
    def classifies(self):
        return self.task == "classification"

    def split(self, seed):
        """80/20 row numbers."""
        stratify = self.y if self.classifies and np.unique(self.y, return_counts=True)[1].min() > 1 else None
        return train_test_split(np.arange(len(self.y)), test_size=0.2, random_state=seed, stratify=stratify)

    def trial(self, model, train, test):
        """Fit and return the test RMSE or error rate, and the fit's seconds."""
        X, y = self.X[train], self.y[train]
        with warnings.catch_warnings(action="ignore"):
            began = time.perf_counter()
            model.fit(X, y)
            seconds = time.perf_counter() - began
        predicted, true = model.predict(self.X[test]), self.y[test]
        error = np.mean(predicted != true) if self.classifies else np.sqrt(np.mean((predicted - true) ** 2))
        return {"task": self.task, "table": self.name, "error": error, "seconds": seconds}


def datasets(folder, tasks=TASKS):
    """Every CSV in folder/regression and folder/classification: one header row, the target last."""
    for task in tasks:
        for path in sorted(Path(folder, task).glob("*.csv")):
            frame = pd.read_csv(path)
            y = frame.iloc[:, -1]
            y = pd.factorize(y, sort=True)[0] if task == "classification" else y.to_numpy(float)
            yield Dataset(path.stem, task, frame.iloc[:, :-1].to_numpy(float), y)


def cases(folder, repeats=1):
    """(path, test rows, seed) for each line of a table's file in splits/, or else for one 80/20 split."""
    for path in (path for task in TASKS for path in sorted(Path(folder, task).glob("*.csv"))):
        given = Path(folder, "splits", f"{path.stem}.txt")
        if given.exists():
            tests = [np.array(line.split(), int) for line in given.read_text().splitlines()]
        else:
            tests = [np.random.default_rng(0).permutation(len(pd.read_csv(path)))[::5]]
        for seed, test in enumerate(tests * repeats):
            yield path, test, seed


def sums(model, X, y):
    """Of the rows, and of their squared errors, or their errors and log losses."""
    if not hasattr(model, "predict_proba"):
        return {"rows": len(y), "error": ((model.predict(X) - y) ** 2).sum()}
    probabilities = model.predict_proba(X)
    is_true = y.to_numpy()[:, None] == model.classes_
    errors = len(y) - is_true[np.arange(len(y)), probabilities.argmax(axis=1)].sum()
    right = (probabilities * is_true).sum(axis=1)
    return {"rows": len(y), "error": errors, "log loss": -np.log(right.clip(LEAST_PROBABILITY)).sum()}


def scores(totals):
    """From added `sums`. Classes get one more row's worth, so that a perfect score has a ratio."""
    totals = totals.reindex(columns=["rows", "error", "log loss"])
    classifies = totals["log loss"].notna()
    return pd.DataFrame(
        {
            "RMSE": (totals["error"] / totals["rows"]).mask(classifies) ** 0.5,
            "log loss": (totals["log loss"] + 1) / totals["rows"],
            "error rate": ((totals["error"] + 1) / totals["rows"]).where(classifies),
        }
    )


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def synthetic(rows, features=20, dtype=np.float32):
    """Friedman's first function with noise 1, made in blocks so that no larger copy ever exists."""
    rng, X, y = np.random.default_rng(0), np.empty((rows, features), dtype), np.empty(rows, dtype)
    for start in range(0, rows, 10_000):
        x = rng.random(dtype=dtype, out=X[start : start + 10_000]).T
        signal = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4] - 14
        y[start : start + 10_000] = signal + rng.standard_normal(len(signal))
    return X, y


def parser(description):
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--data", required=True, help="folder with regression/, classification/, splits/, series/")
    return arguments


def show(title, table, digits=3):
    cells = (
        table.astype(object)
        .where(table.notna(), "")
        .reset_index()
        .map(lambda value: f"{value:.{digits}g}" if isinstance(value, float) else value)
    )
    print(f"\n{title}\n\n{as_markdown(cells)}", flush=True)


def ours(table, seed, recipe="default", **settings):
    kind = fastswarm.SwarmClassifier if table.classifies else fastswarm.SwarmRegressor
    return kind.from_recipe(recipe, random_state=seed, **settings)


def warm_up():
    """Load the kernels and start the threads before anything is timed."""
    fastswarm.SwarmRegressor(effort="fast").fit(*synthetic(500))
    fastswarm.SwarmRegressor.from_recipe("tent-ssa-bp", generations=2).fit(*synthetic(500))


def in_parallel(function, cases):
    """For errors, which do not depend on threads; never for times."""
    return pd.DataFrame(joblib.Parallel(-1)(joblib.delayed(function)(*case) for case in cases))

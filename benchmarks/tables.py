"""The tables, splits and scikit-learn baselines that the accuracy benchmarks share."""

import argparse
import time
import warnings
from dataclasses import dataclass
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fastswarm
from fastswarm.report.summary import as_markdown

TASKS = "regression", "classification"


@dataclass
class Dataset:
    name: str
    task: str
    X: np.ndarray
    y: np.ndarray

    @property
    def classifies(self):
        return self.task == "classification"

    def split(self, seed, tuning=False):
        """80/20 row numbers. For tuning, the split's training rows are split again and its test rows go unused."""
        train = np.arange(len(self.y))
        for _ in range(1 + tuning):
            labels = self.y[train]
            stratify = labels if self.classifies and np.unique(labels, return_counts=True)[1].min() > 1 else None
            train, test = train_test_split(train, test_size=0.2, random_state=seed, stratify=stratify)
        return train, test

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


def baselines(classifies, seed):
    def standardised(**settings):
        network = (MLPClassifier if classifies else MLPRegressor)(max_iter=500, random_state=seed, **settings)
        model = make_pipeline(StandardScaler(), network)
        return model if classifies else TransformedTargetRegressor(model, transformer=StandardScaler())

    return {
        "mlp": standardised(),
        "lbfgs": standardised(hidden_layer_sizes=(16,), activation="tanh", solver="lbfgs", alpha=0.1),
        "boosting": (HistGradientBoostingClassifier if classifies else HistGradientBoostingRegressor)(
            random_state=seed
        ),
    }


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


def in_parallel(function, cases):
    """For errors, which do not depend on threads; never for times."""
    return pd.DataFrame(joblib.Parallel(-1)(joblib.delayed(function)(*case) for case in cases))

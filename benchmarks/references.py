"""Are `compare`'s references fair? Each beside scikit-learn's defaults, and the SVM beside a full grid search."""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import ensemble, neighbors, svm
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.preprocessing import StandardScaler

import fastswarm
from benchmarks.tables import show

TABLES = {
    "regression": ["concrete", "energy_heating", "wine_quality_red", "yacht"],
    "classification": ["glass", "sonar", "transformer_dga", "vehicle"],
}
GRID = {"C": 2.0 ** np.arange(-3, 11, 2), "gamma": 2.0 ** np.arange(-11, 2, 2)}


def rivals(task):
    """By the reference that each is a rival of."""
    if task == "classification":
        machine, forest, knn = svm.SVC(), ensemble.RandomForestClassifier(), neighbors.KNeighborsClassifier()
        grid = GridSearchCV(machine, GRID, cv=StratifiedKFold(5, shuffle=True, random_state=0))
    else:
        machine, forest, knn = svm.SVR(), ensemble.RandomForestRegressor(), neighbors.KNeighborsRegressor()
        grid = GridSearchCV(machine, GRID, cv=KFold(5, shuffle=True, random_state=0), scoring="neg_mean_squared_error")
        machine, grid = (TransformedTargetRegressor(own, transformer=StandardScaler()) for own in (machine, grid))
    return {"svm: default": machine, "svm: grid": grid, "forest: default": forest, "knn: default": knn}


def ratios(path, task):
    others = rivals(task)
    runs = fastswarm.compare(path, {own: own for own in ("svm", "forest", "knn")} | others, task=task, seeds=3, jobs=-1)
    errors = (runs["rmse"] if task == "regression" else 1 - runs["accuracy"]).groupby(runs["method"]).mean()
    return {name: errors[name.split(":")[0]] / errors[name] for name in others}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="with regression/ and classification/")
    data = parser.parse_args().data
    rows = {name: ratios(data / task / f"{name}.csv", task) for task, names in TABLES.items() for name in names}
    table = pd.DataFrame(rows).T
    table.loc["geometric mean"] = np.exp(np.log(table).mean())
    show("The reference's test error over its rival's", table)

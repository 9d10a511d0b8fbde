"""SwarmSearchCV beside RandomizedSearchCV and Optuna's TPE: an RBF SVM, 40 points, the same three folds."""

import warnings

import numpy as np
import optuna
from scipy.stats import loguniform
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold, RandomizedSearchCV, cross_val_score
from sklearn.preprocessing import scale
from sklearn.svm import SVC, SVR

from benchmarks.tables import datasets, geometric_mean, in_parallel, parser, show
from fastswarm import SwarmSearchCV

RANGES, POINTS, ROWS, SEEDS = {"C": (1e-2, 1e3), "gamma": (1e-4, 10.0)}, 40, 300, 3


def trial(table, seed):
    """Each tuner's best cross-validated error, which is what it minimises."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    rows = np.random.default_rng(seed).permutation(len(table.y))[:ROWS]
    X, y = scale(table.X[rows]), table.y[rows] if table.classifies else scale(table.y[rows])
    model, judge = SVC() if table.classifies else SVR(max_iter=20_000), {"cv": KFold(3)}
    judge["scoring"] = "accuracy" if table.classifies else "neg_root_mean_squared_error"
    common, space = judge | {"n_iter": POINTS, "random_state": seed}, {k: (*v, "log") for k, v in RANGES.items()}
    tuners = {
        f"SwarmSearchCV, {method}": SwarmSearchCV(model, space, method, **common) for method in ("tent-ssa", "pso")
    }
    tuners["RandomizedSearchCV"] = RandomizedSearchCV(model, {k: loguniform(*v) for k, v in RANGES.items()}, **common)
    scores = {name: tuner.fit(X, y).best_score_ for name, tuner in tuners.items()}

    def objective(point):
        values = {name: point.suggest_float(name, *limits, log=True) for name, limits in RANGES.items()}
        return cross_val_score(model.set_params(**values), X, y, **judge).mean()

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(objective, POINTS)
    scores["Optuna"] = study.best_value
    return {"task": table.task, "table": table.name} | {
        name: table.classifies - score for name, score in scores.items()
    }


if __name__ == "__main__":
    cases = [
        (table, seed)
        for table in datasets(parser(__doc__).parse_args().data)
        if len(table.y) < 2500
        for seed in range(SEEDS)
    ]
    errors = in_parallel(trial, cases).groupby(["task", "table"]).mean()
    ratios = errors.div(errors["RandomizedSearchCV"], axis=0)
    show("Best cross-validated error / RandomizedSearchCV's", ratios.groupby("task").agg(geometric_mean).T)

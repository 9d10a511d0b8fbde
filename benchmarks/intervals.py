"""The default's error and 90% intervals on the given splits of each table, beside the figures in reference.csv."""

import warnings
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

import fastswarm
from benchmarks.tables import cases, geometric_mean, parser, scores, show, sums


def trial(path, test, seed):
    """The sums of `recipes.sums`, and for numbers each test row's prediction, coverage and interval score."""
    table = pd.read_csv(path)
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    train = X.index.difference(test)
    classifies = path.parent.name == "classification"
    model = (fastswarm.SwarmClassifier if classifies else fastswarm.SwarmRegressor)(random_state=seed, n_jobs=1)
    with warnings.catch_warnings(action="ignore"):
        model.fit(X.loc[train], y[train])
        totals = {"table": path.stem} | sums(model, X.loc[test], y[test])
        if classifies:
            return totals, pd.DataFrame()
        lower, upper = model.predict_interval(X.loc[test]).T
        predicted = model.predict(X.loc[test])
    missed_by = np.maximum(lower - y[test], y[test] - upper).clip(0)
    rows = {
        "table": path.stem,
        "predicted": predicted,
        "covered": missed_by == 0,
        "score": upper - lower + 20 * missed_by,
    }
    return totals, pd.DataFrame(rows)


def worst_fifth(rows):
    return rows["covered"].groupby(pd.qcut(rows["predicted"].rank(method="first"), 5), observed=True).mean().min()


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--against", default="v020_default", help="a method of reference.csv")
    options = arguments.parse_args()
    totals, rows = zip(*joblib.Parallel(-1)(joblib.delayed(trial)(*case) for case in cases(options.data)), strict=True)
    other = pd.read_csv(Path(options.data, "reference.csv"), index_col=["method", "table"]).loc[options.against]
    ours = scores(pd.DataFrame(totals).groupby("table").sum(min_count=1))
    by_table = pd.concat(rows).groupby("table")
    one_row = 1 / other["test_rows"]
    ratios = pd.DataFrame(
        {
            "RMSE": ours["RMSE"] / other["rmse"],
            "interval score": by_table["score"].mean() / other["interval_score"],
            "error rate": ours["error rate"] / (other["error_rate"] + one_row),
            "log loss": ours["log loss"] / (other["log_loss"] + one_row),
        }
    )
    ratios.loc["geometric mean"] = ratios.apply(lambda column: geometric_mean(column.dropna()))
    show(f"Over {options.against}", ratios)
    coverage = pd.DataFrame({"all rows": by_table["covered"].mean(), "worst fifth": by_table.apply(worst_fifth)})
    show("Coverage", coverage.agg(["mean", "min", "max"]))

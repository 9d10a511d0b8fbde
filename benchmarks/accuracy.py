"""The default model against scikit-learn's MLPs and gradient boosting, on five 80/20 splits of each table."""

import numpy as np
import pandas as pd

from benchmarks.tables import baselines, datasets, geometric_mean, ours, parser, show, warm_up


def trials(folder, splits, tuning):
    for table in datasets(folder):
        for seed in range(splits):
            train, test = table.split(seed, tuning)
            models = baselines(table.classifies, seed)
            models |= {"default": ours(table, seed), "fast": ours(table, seed, effort="fast")}
            for name, model in models.items():
                result = table.trial(model, train, test) | {"model": name, "seed": seed}
                if name == "default" and not table.classifies:
                    lower, upper = model.predict_interval(table.X[test]).T
                    result["coverage"] = np.mean((lower <= table.y[test]) & (table.y[test] <= upper))
                yield result


def report(runs):
    for task, rows in runs.groupby("task", sort=False):
        error, seconds = (rows.pivot_table(value, "table", "model") for value in ("error", "seconds"))
        ratios = pd.DataFrame(
            {
                "/ MLP": error["default"] / error[["mlp", "lbfgs"]].min(axis=1),
                "/ boosting": error["default"] / error["boosting"],
                "time / MLP": seconds["default"] / seconds["mlp"],
                "fast / default MLP": error["fast"] / error["mlp"],
                "fast's time / MLP": seconds["fast"] / seconds["mlp"],
            }
        )
        ratios.loc["geometric mean"] = ratios.apply(geometric_mean)
        show(task, pd.concat([error["default"].rename("error"), seconds["default"].rename("seconds"), ratios], axis=1))
    show("Coverage of 90% intervals", runs.dropna().pivot_table("coverage", "table", margins=True, margins_name="mean"))


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--splits", type=int, default=5)
    arguments.add_argument(
        "--tuning", action="store_true", help="score inside the training rows, when changing defaults"
    )
    options = arguments.parse_args()
    warm_up()
    report(pd.DataFrame(trials(options.data, options.splits, options.tuning)))

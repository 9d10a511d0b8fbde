"""What each ingredient of the default is worth, and how much the result depends on the seed."""

import numpy as np
import pandas as pd

from benchmarks.tables import datasets, geometric_mean, in_parallel, ours, parser, show

VARIANTS = {
    "default": {},
    "random search, same evaluations": {"search": "random"},
    "no search": {"search": "none"},
    "no racing": {"racing": False},
    "one network": {"n_members": 1},
    "one validation split": {"folds": 1},
    "no dropout or input noise": {"dropout": 0, "input_noise": 0},
    "no bins": {"bins": 0},
    "standard scaling": {"scaling": "standard"},
}


def trial(table, split, seed, label, settings):
    return table.trial(ours(table, seed, **settings), *table.split(split)) | {"variant": label}


def by_task(ratios):
    return ratios.groupby("task").agg(geometric_mean).T


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--splits", type=int, default=5)
    arguments.add_argument("--most-rows", type=int, default=2500, help="skip larger tables, to save time")
    arguments.add_argument("--stability", action="store_true", help="ten seeds on one split instead")
    options = arguments.parse_args()
    tables = [table for table in datasets(options.data) if len(table.y) <= options.most_rows]
    if options.stability:
        cases = [
            (t, 0, seed, name, {"recipe": name}) for t in tables for name in ("default", "bp") for seed in range(10)
        ]
        spread = in_parallel(trial, cases).pivot_table("error", ["task", "table"], "variant", "std")
        spread["ratio"] = spread["default"] / spread["bp"]
        show("Standard deviation of the test error", spread)
        show("Ratio", pd.DataFrame(spread["ratio"].groupby("task").agg(["median", "mean", geometric_mean])))
    else:
        cases = [
            (t, seed, seed, *variant) for t in tables for variant in VARIANTS.items() for seed in range(options.splits)
        ]
        runs = in_parallel(trial, cases)
        for value in "error", "seconds":
            means = runs.pivot_table(value, ["task", "table"], "variant", sort=False)
            ratios = means.div(means["default"], axis=0)
            show(
                f"{value} / the default's",
                by_task(ratios).join(np.log(ratios).groupby("task").sem().T.add_suffix(" ±")),
            )

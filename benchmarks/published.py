"""The default model on the 20 standard splits of Hernández-Lobato and Adams (2015)."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.tables import datasets, geometric_mean, in_parallel, ours, parser, show

# Tuned MC dropout (Gal and Ghahramani).
PUBLISHED = {
    "concrete": 4.82,
    "energy_heating": 0.54,
    "kin8nm": 0.08,
    "power_plant": 4.01,
    "wine_quality_red": 0.62,
    "yacht": 0.67,
}


def trial(table, seed, test):
    return table.trial(ours(table, seed), np.setdiff1d(np.arange(len(table.y)), test), test)


if __name__ == "__main__":
    folder = parser(__doc__).parse_args().data
    cases = [
        (table, seed, np.array(line.replace(",", " ").split(), int))
        for table in datasets(folder, ["regression"])
        if table.name in PUBLISHED
        for seed, line in enumerate(Path(folder, "splits", f"{table.name}.txt").read_text().splitlines())
    ]
    table = pd.DataFrame(
        {"fastswarm": in_parallel(trial, cases).groupby("table")["error"].mean(), "published": PUBLISHED}
    )
    table["ratio"] = table["fastswarm"] / table["published"]
    table.loc["geometric mean", "ratio"] = geometric_mean(table["ratio"])
    show("Mean test RMSE", table)

"""Error against CPU time: the three efforts beside other libraries, on the given splits of each table."""

from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.fits import EFFORTS, trial
from benchmarks.peers.tabular import PEERS
from benchmarks.tables import cases, geometric_mean, parser, scores, show


def over_default(runs):
    """[method, table][measure]."""
    by_table = runs.groupby(["method", "table"], sort=False)
    figures = scores(by_table.sum(min_count=1)).assign(seconds=by_table["seconds"].mean())
    return figures.div(figures.loc["normal"], level="table").assign(seconds=figures["seconds"])


def draw(ratios, path):
    figure = Figure(figsize=(10, 4), layout="constrained")
    for axes, measure in zip(figure.subplots(1, 2), ("RMSE", "log loss"), strict=True):
        own = ratios.dropna(subset=measure).groupby("method", sort=False)
        points = own[["seconds", measure]].agg(geometric_mean).assign(median=own[measure].median())
        ours = points.index.isin(EFFORTS)
        colours = np.where(ours, "tab:blue", "tab:gray")
        axes.plot(points["seconds"][ours], points[measure][ours], color="tab:blue", linewidth=1)
        axes.vlines(points["seconds"], points[measure], points["median"], colours, linewidth=0.5)
        axes.scatter(points["seconds"], points[measure], c=colours, label="geometric mean")
        axes.scatter(points["seconds"], points["median"], c=colours, marker="_", s=90, label="median")
        for method, (seconds, error, median) in points.iterrows():
            label = {"textcoords": "offset points", "ha": "center", "size": 9}
            if method in EFFORTS:
                axes.annotate(f"fastswarm\n{method}", (seconds, min(error, median)), (0, -7), va="top", **label)
            else:
                axes.annotate(method, (seconds, max(error, median)), (0, 6), **label)
        axes.set(xscale="log", xlabel="CPU seconds per fit", ylabel=f"Test {measure}, over fastswarm's default")
        axes.set_title(f"{'Regression' if measure == 'RMSE' else 'Classification'}, {own.size().max()} tables")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.margins(0.18)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(path, dpi=120)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--methods", nargs="*", default=[*EFFORTS, *PEERS])
    arguments.add_argument("--cache", help="a folder that keeps finished fits; empty it when the code changes")
    arguments.add_argument("--figure", type=Path)
    options = arguments.parse_args()
    fit = joblib.delayed(joblib.Memory(options.cache, verbose=0).cache(trial))
    trials = (fit(method, *case) for case in cases(options.data) for method in options.methods)
    ratios = over_default(pd.DataFrame(joblib.Parallel(-1, batch_size=1)(trials)))
    for measure in "RMSE", "log loss", "error rate":
        table = ratios[measure].dropna().unstack("method", sort=False)
        summary = {"geometric mean": table.apply(geometric_mean), "median": table.median(), "wins": (table < 1).sum()}
        show(f"{measure}, over the default's", pd.concat([table, pd.DataFrame(summary).T]))
    show("CPU seconds", ratios["seconds"].groupby("method", sort=False).agg([geometric_mean, "median"]))
    if options.figure:
        draw(ratios, options.figure)

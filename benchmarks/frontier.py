"""Error against CPU time: the three efforts beside other libraries, on the given splits of each table."""

import logging
import time
import warnings
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import fastswarm
from benchmarks.peers.tabular import PEERS, with_categories
from benchmarks.tables import cases, geometric_mean, parser, scores, show, sums

EFFORTS = "fast", "normal", "thorough"
WARM = set()


def build(method, classifies, seed, X):
    if method in PEERS:
        return PEERS[method](classifies, seed, X)
    kind = fastswarm.SwarmClassifier if classifies else fastswarm.SwarmRegressor
    return kind(effort=method, random_state=seed, n_jobs=1)


def trial(method, path, test, seed):
    table = pd.read_csv(path)
    classifies = path.parent.name == "classification"
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    if method in PEERS:
        X = with_categories(X)
    if classifies:
        y = pd.Series(pd.factorize(y)[0])
    train = X.index.difference(test)
    logging.disable(logging.INFO)
    with warnings.catch_warnings(action="ignore"):
        if method not in WARM:  # imports and compiling are not timed
            few = pd.DataFrame({"x": np.arange(40.0)})
            build(method, False, 0, few).fit(few, few["x"])
            WARM.add(method)
        model = build(method, classifies, seed, X.loc[train])
        began = time.process_time()
        model.fit(X.loc[train], y[train])
        seconds = time.process_time() - began
        return {"method": method, "table": path.stem, "seconds": seconds} | sums(model, X.loc[test], y[test])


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
            name = f"fastswarm\n{method}" if method in EFFORTS else method
            axes.annotate(name, (seconds, max(error, median)), (0, 6), textcoords="offset points", ha="center", size=9)
        axes.set(xscale="log", xlabel="CPU seconds per fit", ylabel=f"Test {measure}, over fastswarm's default")
        axes.set_title(f"{'Regression' if measure == 'RMSE' else 'Classification'}, {own.size().max()} tables")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.margins(0.15)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(path, dpi=120)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--methods", nargs="*", default=[*EFFORTS, *PEERS])
    arguments.add_argument("--runs", type=Path, help="a CSV file that keeps the runs; those of other methods are reused")
    arguments.add_argument("--figure", type=Path)
    options = arguments.parse_args()
    trials = (joblib.delayed(trial)(method, *case) for case in cases(options.data) for method in options.methods)
    runs = pd.DataFrame(joblib.Parallel(-1, batch_size=1)(trials))
    if options.runs:
        if options.runs.exists():
            runs = pd.concat([runs, pd.read_csv(options.runs).query("method not in @options.methods")])
        runs.to_csv(options.runs, index=False)
    ratios = over_default(runs).loc[[method for method in (*EFFORTS, *PEERS) if method in set(runs["method"])]]
    for measure in "RMSE", "log loss", "error rate":
        table = ratios[measure].dropna().unstack("method", sort=False)
        summary = {"geometric mean": table.apply(geometric_mean), "median": table.median(), "wins": (table < 1).sum()}
        show(f"{measure}, over the default's", pd.concat([table, pd.DataFrame(summary).T]))
    show("CPU seconds", ratios["seconds"].groupby("method", sort=False).agg([geometric_mean, "median"]))
    if options.figure:
        draw(ratios, options.figure)

"""Backtests at horizons 1 and 24 against naive, seasonal-naive and ridge autoregression."""

import argparse
from pathlib import Path

import pandas as pd

from benchmarks.tables import geometric_mean, in_parallel, show
from fastswarm.experiments.runs.request import Request
from fastswarm.experiments.runs.run import perform
from fastswarm.experiments.series import load_series
from fastswarm.settings.reading import DataSettings


def trial(path, horizon, strategy):
    request = Request(str(path), parameters={"horizon": horizon, "strategy": strategy, "random_state": 0})
    report = perform(request, load_series(path, DataSettings(), {})).report
    rmse = report.test.metrics["rmse"]
    ratios = {f"/ {name}": rmse / other["rmse"] for name, other in report.baselines.items()}
    return {"series": path.stem, "horizon": horizon, "strategy": strategy, "RMSE": rmse} | ratios


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("series", nargs="+", type=Path, help="files whose last column is the target")
    cases = [
        (path, *how)
        for path in arguments.parse_args().series
        for how in ((1, "direct"), (24, "direct"), (24, "recursive"))
    ]
    table = in_parallel(trial, cases).set_index(["series", "horizon", "strategy"])
    show("Backtest RMSE", table, 4)
    show(
        "Direct forecasts",
        pd.DataFrame({"geometric mean": table.xs("direct", level=2).iloc[:, 1:].apply(geometric_mean)}),
    )

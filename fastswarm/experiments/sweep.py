"""`fastswarm.sweep`: scan one setting, and choose its value on validation rows."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.experiments.forecast_run import Series
from fastswarm.experiments.jobs import Data, setting_text
from fastswarm.experiments.planning import Plan
from fastswarm.experiments.runner import execute, runs_table, warn_about_data
from fastswarm.experiments.statistics import as_loss, main_metric
from fastswarm.files import StrPath
from fastswarm.report.page import Page
from fastswarm.report.run_page import METRIC_NAMES
from fastswarm.settings.experiments import sort_settings
from fastswarm.tables.encoding import Encoder
from fastswarm.tables.writing import write_table

_MOST_WIDTHS = 16


def sweep(
    data: Any,
    setting: str = "hidden_layer_sizes",
    values: Sequence[Any] | None = None,
    *,
    out: StrPath | None = None,
    verbose: bool = False,
    **settings: Any,
) -> pd.DataFrame:
    """Score each of `values` on validation rows cut from one fixed split's training rows.

    Returns one row per value, with the validation `mean` and `std` over the seeds and whether it was
    `chosen`. Only the chosen value is then scored on the test rows. Keywords and `out` are as in `compare`.
    """
    settings = {"seeds": 5} | settings | {"splits": "fixed"}
    setting = setting.replace("-", "_")
    experiment = sort_settings(settings)[0]
    plan = Plan()
    if experiment.k_fold or experiment.repeat != "all":
        raise ValueError("k_fold and repeat do not apply to a sweep")
    name = plan.add_table(data, settings)
    values = _widths(plan.tables[name], setting) if values is None else values
    by_value = [plan.add_runs(name, [None], settings, {setting: value}) for value in values]
    if not by_value or not by_value[0][0].varied:
        raise ValueError(f"give a setting of the model, not {setting!r}, and at least one value")
    warn_about_data(plan.tables)
    jobs = [replace(job, on_validation=True) for job in plan.jobs]
    runs = runs_table(jobs, execute(jobs, plan.tables, experiment, out, verbose), out)
    if runs["error"].notna().all():
        raise ValueError(f"every run failed: {runs['error'].iloc[0]}")

    metric = main_metric(runs)
    table = runs.groupby(runs.index // len(by_value[0]))[metric].agg(["mean", "std", "count"])
    table.insert(0, "value", [setting_text(group[0].varied[setting]) for group in by_value])
    best = int(as_loss(table["mean"], metric).idxmin())
    tested = runs_table(by_value[best], execute(by_value[best], plan.tables, experiment, out, verbose), None)
    table = table.assign(metric=metric, chosen=table.index == best)
    table.loc[best, ["test_mean", "test_std"]] = (
        tested.get(metric, pd.Series(dtype=float)).agg(["mean", "std"]).to_numpy()
    )

    page = Page(f"Sweep of {setting}", f"{name}; {len(by_value[0])} seeds on one split")
    measure = METRIC_NAMES[metric]
    choice = f"{setting} = {table['value'][best]} is best on the validation rows."
    section = page.section(f"Validation {measure}", f"{choice} Its test {measure} is {table['test_mean'][best]:.4g}.")
    section.tables.append(table.set_index("value")[["mean", "std"]].rename_axis(setting))
    section.figure(
        "sweep", "Mean and standard deviation", lambda plots, ax: plots.sweep_curve(table, setting, measure, ax)
    )
    if out is not None:
        write_table(Path(out, "sweep.csv"), table)
        page.write(Path(out), experiment.figures)
    table.attrs = {"text": page.as_text(), "errors": pd.concat([runs["error"], tested["error"]]).dropna().tolist()}
    return table


def _widths(data: Data, setting: str) -> list[int]:
    """From half the number of inputs to twice it."""
    if setting != "hidden_layer_sizes" or isinstance(data, Series):
        raise ValueError(f"give the values of {setting} to try")
    inputs = sum(max(1, levels) for levels in Encoder.fit(data.features.iloc[data.split(0)[0]]).levels)
    return np.unique(np.linspace((inputs + 1) // 2, 2 * inputs, _MOST_WIDTHS).round().astype(int)).tolist()

"""`fastswarm.sweep`: scan one setting, and choose its value on validation rows."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.experiments.fitting import Data
from fastswarm.experiments.series import Series
from fastswarm.experiments.studies.pages import sweep_page
from fastswarm.experiments.studies.runner import Runner, runs_table
from fastswarm.experiments.studies.statistics import as_loss, main_metric
from fastswarm.experiments.studies.store import SWEEP_TABLE
from fastswarm.experiments.studies.study import Study
from fastswarm.experiments.studies.summaries import write_page
from fastswarm.experiments.studies.trial import setting_text
from fastswarm.files import StrPath
from fastswarm.language import speaking
from fastswarm.model.schema import Schema
from fastswarm.settings.experiments import sort_settings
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
    experiment = sort_settings(settings).experiment
    if experiment.k_fold or experiment.repeat != "all":
        raise ValueError("k_fold and repeat do not apply to a sweep")
    study = Study()
    name = study.add_table(data, settings)
    values = _widths(study.tables[name], setting) if values is None else values
    by_value = [study.add_trials(name, {experiment.recipe: None}, settings, {setting: value}) for value in values]
    if not by_value or not by_value[0][0].varied:
        raise ValueError(f"give a setting of the model, not {setting!r}, and at least one value")
    study.warn_about_data(experiment.language)
    runner = Runner(study.tables, experiment, out, verbose)
    trials = [replace(trial, on_validation=True) for trial in study.trials]
    runs = runner.publish(runner.do(trials))
    if runs["error"].notna().all():
        raise ValueError(f"every run failed: {runs['error'].iloc[0]}")

    metric = main_metric(runs)
    table = runs.groupby(runs.index // len(by_value[0]))[metric].agg(["mean", "std", "count"])
    table.insert(0, "value", [setting_text(own[0].varied[setting]) for own in by_value])
    best = int(as_loss(table["mean"], metric).idxmin())
    tested = runs_table(runner.do(by_value[best]))
    test_scores = tested.get(metric, pd.Series(dtype=float))
    table = table.assign(metric=metric, chosen=table.index == best)
    table.loc[best, ["test_mean", "test_std"]] = test_scores.mean(), test_scores.std()

    with speaking(experiment.language):
        page = sweep_page(table, runs)
        if out is not None:
            write_table(Path(out, SWEEP_TABLE), table)
            write_page(page, Path(out), experiment.figures)
        table.attrs = {"text": page.as_text(), "errors": [*runs["error"].dropna(), *tested["error"].dropna()]}
    return table


def _widths(data: Data, setting: str) -> list[int]:
    """From half the number of inputs to twice it."""
    if setting != "hidden_layer_sizes" or isinstance(data, Series):
        raise ValueError(f"give the values of {setting} to try")
    train, _ = data.split(0)
    inputs = Schema.fit(data.features.iloc[train]).n_inputs
    return np.unique(np.linspace((inputs + 1) // 2, 2 * inputs, _MOST_WIDTHS).round().astype(int)).tolist()

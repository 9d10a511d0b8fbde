"""`fastswarm.compare`: methods side by side over seeds, with equal budgets and paired tests."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from fastswarm.experiments.studies.pages import comparison_page, write_summary
from fastswarm.experiments.studies.runner import Runner
from fastswarm.experiments.studies.study import Study
from fastswarm.experiments.studies.trial import Done
from fastswarm.files import StrPath
from fastswarm.settings.experiments import DEFAULT_METHODS, sort_settings
from fastswarm.tables.writing import write_table


def compare(
    data: Any,
    methods: Sequence[Any] | str = DEFAULT_METHODS,
    *,
    out: StrPath | None = None,
    verbose: bool = False,
    **settings: Any,
) -> pd.DataFrame:
    """Run each method on `data` (a file, a DataFrame, or a list of them), and return one row per run.

    Files make one table if the settings have a `label_from`, a `window` or a history.
    The keywords are the experiment, data and model settings of docs/parameters.md. With `out`, finished
    runs are stored there and never repeated, and the summaries and report are written there.
    `attrs["text"]` holds the summary and the verdicts.
    """
    experiment, data_settings, _ = sort_settings(settings)
    study = Study()
    are_files = isinstance(data, list | tuple) and all(isinstance(entry, str | os.PathLike) for entry in data)
    are_apart = isinstance(data, list | tuple) and not (are_files and data_settings.joins_files)
    names = [study.add_table(table, settings) for table in (data if are_apart else [data])]
    for name in names:
        study.add_trials(name, methods.split(",") if isinstance(methods, str) else methods, settings)
    if not study.trials:
        raise ValueError("give at least one table and one method")
    study.warn_about_data()
    runner = Runner(study.tables, experiment, out, verbose)
    results = runner.results(study.trials)
    runs = runner.publish(study.trials, results)
    if runs["error"].isna().any():
        page, tests = comparison_page(runs, list(map(Done, study.trials, results)))
        if out is not None:
            write_summary(runs, ["table", "method"] if len(names) > 1 else ["method"], Path(out), page)
            write_table(Path(out, "tests.csv"), tests)
            page.write(Path(out), experiment.figures)
        runs.attrs["text"] = page.as_text()
    return runs

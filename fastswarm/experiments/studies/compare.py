"""`fastswarm.compare`: methods side by side over seeds, with equal budgets and paired tests."""

import os
from dataclasses import replace
from typing import Any

import pandas as pd

from fastswarm.experiments.studies.labels import Methods, labelled_methods
from fastswarm.experiments.studies.pages import comparison_page
from fastswarm.experiments.studies.predictions import all_predictions
from fastswarm.experiments.studies.runner import Runner
from fastswarm.experiments.studies.store import PREDICTIONS_TABLE, TESTS_TABLE
from fastswarm.experiments.studies.study import Study
from fastswarm.experiments.studies.summaries import write_page, write_scores
from fastswarm.files import StrPath
from fastswarm.language import speaking
from fastswarm.settings.experiments import DEFAULT_METHODS, sort_settings
from fastswarm.tables.writing import write_table


def compare(
    data: Any,
    methods: Methods = DEFAULT_METHODS,
    *,
    out: StrPath | None = None,
    verbose: bool = False,
    **settings: Any,
) -> pd.DataFrame:
    """Run each method on `data` (a file, a DataFrame, or a list of them), and return one row per run.

    `methods` is a list, or maps your own names to them. Each is a name, an Optimiser class, a scikit-learn
    estimator, or a mapping of settings.
    Files make one table if the settings have a `label_from`, a `window` or a history.
    The keywords are the experiment, data and model settings of docs/parameters.md. With `out`, finished
    runs are stored there and never repeated, and the summaries, predictions and report are written there.
    `attrs["text"]` holds the summary and the verdicts.
    """
    experiment, data_settings, _ = sort_settings(settings)
    study = Study()
    are_files = isinstance(data, list | tuple) and all(isinstance(entry, str | os.PathLike) for entry in data)
    are_apart = isinstance(data, list | tuple) and not (are_files and data_settings.joins_files)
    names = [study.add_table(table, settings) for table in (data if are_apart else [data])]
    if not names:
        raise ValueError("give at least one table")
    labelled = labelled_methods(methods)
    for name in names:
        study.add_trials(name, labelled, settings)
    study.warn_about_data(experiment.language)
    runner = Runner(study.tables, experiment, out, verbose)
    done = runner.do([replace(trial, keeps_predictions=out is not None) for trial in study.trials])
    runs = runner.publish(done)
    if runs["error"].notna().all():
        return runs
    with speaking(experiment.language):
        page, tests = comparison_page(runs, done, runner.store)
        if runner.store:
            folder = runner.store.folder
            write_scores(runs, ["table", "method"] if len(names) > 1 else ["method"], folder, page)
            write_table(folder / TESTS_TABLE, tests)
            write_table(folder / PREDICTIONS_TABLE, all_predictions(done, runner.store))
            write_page(page, folder, experiment.figures)
        runs.attrs["text"] = page.as_text()
    return runs

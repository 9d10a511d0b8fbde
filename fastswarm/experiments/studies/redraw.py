"""Draw a study's report again from its folder, whichever release wrote it. No trial is done and no summary changed."""

from pathlib import Path

import pandas as pd

from fastswarm.experiments.studies import pages
from fastswarm.experiments.studies.functions.page import functions_page
from fastswarm.experiments.studies.functions.tables import Tables
from fastswarm.experiments.studies.store import ORIGIN_TABLE, RUNS_TABLE, SWEEP_TABLE, Store
from fastswarm.experiments.studies.trial import FUNCTION
from fastswarm.language import speaking
from fastswarm.report.page import Page
from fastswarm.wording import worded


def redraw_study(folder: Path, figures: str, language: str | None) -> list[str]:
    store = Store(folder)
    try:
        with speaking(language or store.stamp().language):
            return worded(_page(store).write(folder, figures))
    except (LookupError, TypeError, pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise ValueError(f"{folder / RUNS_TABLE} or a table beside it is damaged ({error!r})") from error


def _page(store: Store) -> Page:
    folder = store.folder
    runs = _read(folder / RUNS_TABLE, "table", "method")
    if runs["error"].notna().all():
        raise ValueError(f"every run in {folder} failed: {runs['error'].iloc[0]}")
    # A row of runs.csv does not name its stored trial, but no two give the same result in the same time.
    stored = {(own.result.seconds, own.result.metrics.get("best")): own for own in store.all_finished()}
    done = [stored.get(pair) for pair in zip(runs["seconds"], runs.get("best", [None] * len(runs)), strict=True)]
    if FUNCTION in runs:
        return functions_page(Tables(runs), done, _read(folder / ORIGIN_TABLE, "method"))
    varied = pages.label_columns(runs)[2:]
    if not varied:
        return pages.comparison_page(runs, done, store)[0]
    if len(varied) == 1 and (folder / SWEEP_TABLE).is_file():
        sweep = _read(folder / SWEEP_TABLE, "value")
        if sweep["count"].sum() == runs["error"].isna().sum():  # or else a later batch has used the folder
            return pages.sweep_page(sweep, runs)
    return pages.grid_page(runs)


def _read(path: Path, *texts: str) -> pd.DataFrame:
    kinds = dict.fromkeys(texts, str)
    return pd.read_csv(path, dtype=kinds, keep_default_na=False, na_values=[""], float_precision="round_trip")

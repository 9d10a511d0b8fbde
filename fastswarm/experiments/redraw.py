"""`fastswarm report`: draw the page and figures of any results folder again."""

from pathlib import Path

from fastswarm.experiments.runs.folder import settle
from fastswarm.experiments.runs.redraw import redraw_run
from fastswarm.experiments.studies.store import RUNS_TABLE, holds_study
from fastswarm.notes import Note
from fastswarm.report.records import REPORT_FILE


def redraw(folder: Path, figures: str) -> list[Note]:
    settle(folder)
    if (folder / REPORT_FILE).exists():
        return redraw_run(folder, figures)
    if holds_study(folder):
        from fastswarm.experiments.studies.redraw import redraw_study  # noqa: PLC0415 (its statistics are slow to import)

        return redraw_study(folder, figures)
    raise FileNotFoundError(f"{folder} holds no results: it has no {REPORT_FILE} and no {RUNS_TABLE}")

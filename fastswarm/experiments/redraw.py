"""`fastswarm report`: draw the page and figures of any results folder again."""

from pathlib import Path

from fastswarm.experiments.runs.folder import settle
from fastswarm.experiments.runs.redraw import redraw_run
from fastswarm.experiments.studies.store import RUNS_TABLE, holds_study
from fastswarm.report.records import REPORT_FILE


def redraw(folder: Path, figures: str, language: str | None) -> list[str]:
    """In the folder's own language unless another is given. Returns notes for the user."""
    settle(folder)
    if (folder / REPORT_FILE).exists():
        return redraw_run(folder, figures, language)
    if holds_study(folder):
        from fastswarm.experiments.studies.redraw import redraw_study  # noqa: PLC0415 (its statistics are slow to import)

        return redraw_study(folder, figures, language)
    raise FileNotFoundError(f"{folder} holds no results: it has no {REPORT_FILE} and no {RUNS_TABLE}")

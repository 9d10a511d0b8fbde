"""Draw a run's report again, from its folder alone."""

from pathlib import Path

from fastswarm.notes import Note
from fastswarm.report.records import REPORT_FILE, read_report
from fastswarm.report.run_page import run_page


def redraw_run(folder: Path, figures: str) -> list[Note]:
    report = read_report(folder)
    try:
        return run_page(report).write(folder, figures)
    except LookupError as error:  # its parts have the right types, but do not fit together
        raise ValueError(f"{folder / REPORT_FILE} is damaged ({error!r})") from error

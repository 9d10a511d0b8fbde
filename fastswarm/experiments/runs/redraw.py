"""Draw a run's report again, from its folder alone."""

from pathlib import Path

from fastswarm.language import speaking
from fastswarm.report.records import REPORT_FILE, read_report
from fastswarm.report.run_page import run_page
from fastswarm.wording import worded


def redraw_run(folder: Path, figures: str, language: str | None) -> list[str]:
    report = read_report(folder)
    try:
        with speaking(language or report.language):
            return worded(run_page(report).write(folder, figures))
    except LookupError as error:  # its parts have the right types, but do not fit together
        raise ValueError(f"{folder / REPORT_FILE} is damaged ({error!r})") from error

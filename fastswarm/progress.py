"""Progress on standard error: bars on a terminal, one line per phase elsewhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Report = Callable[[str, float, float], None]  # phase, done, total


def silent(phase: str, done: float, total: float) -> None:
    """Report to nobody."""


@contextmanager
def progress(verbose: object) -> Iterator[Report]:
    if not verbose:
        yield silent
    elif sys.stderr.isatty():
        with _bars() as report:
            yield report
    else:
        seen = set()

        def line(phase: str, done: float, total: float) -> None:
            if phase not in seen:
                seen.add(phase)
                print(f"{phase}: {total:,.0f}", file=sys.stderr, flush=True)

        yield line


@contextmanager
def _bars() -> Iterator[Report]:
    from rich.console import Console  # noqa: PLC0415 (slow to import)
    from rich.progress import MofNCompleteColumn, Progress  # noqa: PLC0415

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        tasks: dict[str, Any] = {}

        def bar(phase: str, done: float, total: float) -> None:
            if phase not in tasks:
                tasks[phase] = bars.add_task(phase, total=total)
            bars.update(tasks[phase], completed=done, total=total)

        yield bar

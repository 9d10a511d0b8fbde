"""A finished run, and the files that it becomes."""

import platform
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from fastswarm import __version__
from fastswarm.cores import usable_cores
from fastswarm.experiments.runs.folder import RECORD
from fastswarm.experiments.runs.request import Request
from fastswarm.files import to_json, write_text
from fastswarm.kernels.machine import host
from fastswarm.language import current_language, translations
from fastswarm.model.file import Model
from fastswarm.notes import Note
from fastswarm.report.findings import findings
from fastswarm.report.records import MOST_POINTS, RUN_FORMAT_VERSION, DataAccount, LossCurve, RunReport, write_report
from fastswarm.report.run_page import run_page
from fastswarm.sampling import thinned
from fastswarm.settings.experiments import MODEL_FILE
from fastswarm.tables.writing import write_table
from fastswarm.wording import worded


@dataclass(frozen=True)
class Outcome:
    estimator: Any
    report: RunReport
    tables: dict[str, pd.DataFrame]  # by file name
    fit_seconds: float
    notes: list[Note] = field(default_factory=list)  # those that came up after the data was read


def data_account(targets: Sequence[str], notes: Sequence[Note], suspicions: Sequence[Note]) -> DataAccount:
    return DataAccount(list(targets), worded(notes), worded(suspicions))


def make_report(model: Model, **results: Any) -> RunReport:
    """`results` are the report's fields apart from its findings, and from what the model knows of its own fit."""
    record = model.record
    epochs = thinned(len(record.loss_curve), MOST_POINTS)
    return RunReport(
        task=model.task,
        seed=record.seed,
        settings=record.settings,
        facts=record.facts,
        history=record.history.iloc[thinned(len(record.history), MOST_POINTS)].to_dict("list"),
        loss=LossCurve((epochs + 1).tolist(), record.loss_curve[epochs].tolist()),
        **results,
    )


def with_findings(report: RunReport, other_texts: Callable[[], list[str]]) -> RunReport:
    """And with the translations of all its texts, so that it can be drawn again in any language."""

    def texts() -> list[str]:
        return [text for found in findings(report) for text in (found.finding, found.remedy)] + other_texts()

    return replace(report, findings=findings(report), translations=translations(texts))


def write_run(folder: Path, outcome: Outcome, request: Request, data_hash: str, figures: str) -> list[Note]:
    report = outcome.report
    outcome.estimator.save(folder / MODEL_FILE)
    for name, table in (outcome.tables | {"history.csv": outcome.estimator.history_}).items():
        write_table(folder / name, table)
    write_text(folder / "metrics.json", to_json(metrics_record(report)))
    write_report(folder, replace(report, language=current_language()))
    began = time.perf_counter()
    page = run_page(report)
    try:
        notes = page.write(folder, "none" if report.facts.interrupted else figures)
    except KeyboardInterrupt:  # keep the model; `fastswarm report` can draw the figures later
        notes = page.write(folder, "none")
    record = {
        "seed": report.seed,
        "task": report.task,
        "interrupted": report.facts.interrupted,
        "request": asdict(request),
        "data_sha256": data_hash,
        "resolved_settings": report.settings,
        **asdict(report.facts),
        "seconds": {"fit": outcome.fit_seconds, **report.facts.seconds, "report": time.perf_counter() - began},
        **_environment(),
    }
    write_text(folder / RECORD, to_json(record))
    return notes


def metrics_record(report: RunReport) -> dict[str, Any]:
    """The content of metrics.json."""
    return {
        "task": report.task,
        "seed": report.seed,
        "rows": asdict(report.rows),
        **({"split": asdict(report.split)} if report.split else {}),
        **({"folds": report.by_fold} if report.by_fold else {}),
        **({"alarm": asdict(report.alarm)} if report.alarm else {}),
        "baselines": report.baselines,
        **report.scores_as_json(),
        "interrupted": report.facts.interrupted,
    }


def _environment() -> dict[str, Any]:
    libraries = {name: version(name) for name in ("numba", "numpy", "pandas", "scikit-learn")}
    return {
        "format_version": RUN_FORMAT_VERSION,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {"fastswarm": __version__, "python": platform.python_version(), **libraries},
        "cpu": {"name": host.CPU_NAME, "machine": platform.machine(), "lanes": host.LANES, "cores": usable_cores()},
    }

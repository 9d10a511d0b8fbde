"""A finished run, and the files that it becomes."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from fastswarm.experiments import folder
from fastswarm.experiments.request import Request
from fastswarm.files import to_json, write_text
from fastswarm.report.findings import findings
from fastswarm.report.records import RUN_FORMAT_VERSION, read_record
from fastswarm.report.run_page import run_page
from fastswarm.tables.writing import write_table


@dataclass
class Finished:
    model: Any
    content: dict[str, Any]  # for the report
    tables: dict[str, pd.DataFrame]  # by file name
    data_hash: str
    seconds: dict[str, float]
    notes: list[str] = field(default_factory=list)  # those that came up after the data was read


def write_run(finished: Finished, request: Request, out: Path, figures: str, overwrite: bool) -> None:
    trained = finished.model.trained
    content = finished.content
    interrupted = trained.facts["stopped_by"] == "interrupt"
    content |= {"format_version": RUN_FORMAT_VERSION, "findings": findings(content)}
    trained.facts["na_values"] = request.data_settings.get("na_values", ())
    with folder.staged(out, overwrite) as stage:
        finished.model.save(stage / "model.npz")
        for name, table in (finished.tables | {"history.csv": trained.history}).items():
            write_table(stage / name, table)
        write_text(stage / "metrics.json", to_json(metrics_record(content)))
        write_text(stage / "report.json", to_json(content))
        began = time.perf_counter()
        page = run_page(read_record(stage / "report.json"))
        try:
            finished.notes += page.write(stage, "none" if interrupted else figures)
        except KeyboardInterrupt:  # keep the model; `fastswarm report` can draw the figures later
            page.write(stage, "none")
        record = {
            "seed": trained.seed,
            "task": content["task"],
            "interrupted": interrupted,
            "request": vars(request),
            "data_sha256": finished.data_hash,
            "resolved_settings": trained.settings,
            **{key: value for key, value in trained.facts.items() if key != "seconds"},
            "seconds": finished.seconds | trained.facts["seconds"] | {"report": time.perf_counter() - began},
        }
        write_text(stage / folder.RECORD, to_json(record | folder.environment()))


def metrics_record(content: dict[str, Any]) -> dict[str, Any]:
    record = {key: content[key] for key in ("task", "seed", "rows", "baselines") if key in content}
    return record | content["metrics"] | {"interrupted": content["facts"]["stopped_by"] == "interrupt"}

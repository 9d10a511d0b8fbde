"""What `fit` and `forecast` share: their options, and what they print."""

from pathlib import Path
from typing import Any

import click

from fastswarm.cli import options
from fastswarm.settings.experiments import ModelChoice
from fastswarm.settings.kinds import Declared
from fastswarm.settings.reading import DataSettings


def shared_options(function: Any) -> Any:
    for decorate in (
        options.quiet,
        options.as_json,
        options.overwrite,
        options.figures,
        click.option("--config", type=options.FILE, help="Repeat the run of this run.json; other options override it."),
        click.option("--out", type=click.Path(path_type=Path), help="Folder for the results [default: fastswarm-run]."),
        click.argument("data", type=options.FILE, required=False),
    ):
        function = decorate(function)
    return function


def run_command(schema: type[Declared], forecasts: bool, values: dict[str, Any]) -> int:
    if not (values["data"] or values["config"]):
        raise click.UsageError("give a DATA file, or --config")
    data_settings = options.given(values, DataSettings)
    parameters = options.given({k: v for k, v in values.items() if k not in data_settings}, schema)
    parts = {"data": values["data"], "data_settings": data_settings, "parameters": parameters}
    given = options.given(values, ModelChoice) | {name: part for name, part in parts.items() if part}

    from fastswarm.experiments.results import metrics_record
    from fastswarm.experiments.single_run import Run
    from fastswarm.report.records import read_record
    from fastswarm.report.run_page import run_page
    from fastswarm.tables.dataset import Dataset

    run = Run.prepare(given, values["config"], forecasts, values["out"], values["overwrite"])
    table = run.table
    out = run.out
    if isinstance(table, Dataset) and not values["quiet"]:
        read = ", ".join(f"{name} {value!r}" for name, value in table.facts.items() if name != "file")
        lines = [f"Read with {read}"] * bool(read) + [short_form(table.summary, inferred=table.settings.task == "auto")]
        click.echo(options.printable("\n".join(lines)), err=True)
    options.note(table.summary["notes"] + table.summary["warnings"])

    finished = run.finish(values["figures"], verbose=not values["quiet"])
    options.note(finished.notes)
    page = run_page(read_record(out / "report.json"))
    result = metrics_record(finished.content) | {"findings": finished.content["findings"], "out": out}
    options.show(result, f"{page.subtitle}\n\n{page.as_text()}\n\nResults are in {out}", values["as_json"])
    return 130 if result["interrupted"] else 0


def short_form(summary: dict[str, Any], inferred: bool) -> str:
    classes = f" with {len(summary['class_counts'])} classes" * bool(summary["class_counts"])
    return (
        f"{summary['usable_rows']:,} rows, {summary['features']:,} features, {summary['missing_cells']:,} missing "
        f"cells; target {', '.join(summary['targets'])}; task: {summary['task']}{classes}"
        + " (inferred; --task overrides it)"
        * inferred
    )

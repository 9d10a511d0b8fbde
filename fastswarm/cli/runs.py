"""What `fit` and `forecast` share: repeating a recorded run, and writing and showing the result."""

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
    data, config = values["data"], values["config"]
    if not (data or config):
        raise click.UsageError("give a DATA file, or --config")
    data_settings, choice = options.given(values, DataSettings), options.given(values, ModelChoice)
    parameters = options.given({k: v for k, v in values.items() if k not in data_settings}, schema)
    if data_settings.get("test"):
        data_settings["test"] = str(Path(data_settings["test"]).resolve())

    from fastswarm.data.dataset import load_dataset
    from fastswarm.data.inspection import summarise
    from fastswarm.experiments import fit_run, folder, forecast_run
    from fastswarm.report.records import read_record
    from fastswarm.report.run_page import run_page

    request, recorded = fit_run.read_request(config) if config else (fit_run.Request(""), None)
    request.data = str(data.resolve()) if data else request.data
    request.data_settings |= data_settings
    request.parameters |= parameters
    vars(request).update(choice)
    settings, out = DataSettings(**DataSettings.read(request.data_settings)), values["out"]
    out = out or folder.unused_folder("fastswarm-run")
    folder.require_free(out, values["overwrite"], [request.data, settings.test])

    if forecasts := forecasts if recorded is None else recorded["task"] == "forecast":
        table: Any = forecast_run.load_series(data or request.data, settings, request.parameters)
    else:
        table = load_dataset(data or request.data, settings)
    if recorded and not (data or data_settings) and recorded["data_sha256"] != table.fingerprint:
        raise ValueError(f"{request.data} has changed since that run; name it as DATA to train on it anyway")
    summary = {"notes": table.notes, "warnings": []} if forecasts else summarise(table)
    if not forecasts and not values["quiet"]:
        read = ", ".join(f"{name} {value!r}" for name, value in table.facts.items() if name != "file")
        lines = [f"Read with {read}"] * bool(read) + [short_form(summary, inferred=settings.task == "auto")]
        click.echo(options.printable("\n".join(lines)), err=True)
    options.note(summary["notes"] + summary["warnings"])

    finished = (forecast_run.run_on_series if forecasts else fit_run.run_on_table)(request, table, not values["quiet"])
    fit_run.write_run(finished, request, out, values["figures"], values["overwrite"])
    options.note(note for note in finished.content["data"]["notes"] if note not in summary["notes"])
    page = run_page(read_record(out / "report.json"))
    result = fit_run.metrics_record(finished.content) | {"findings": finished.content["findings"], "out": out}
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

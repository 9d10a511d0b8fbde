"""What `fit` and `forecast` share: their options, and what they print."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fastswarm.cli import options
from fastswarm.language import ENGLISH, speaking
from fastswarm.settings.experiments import ModelChoice, Scoring
from fastswarm.settings.kinds import Declared
from fastswarm.settings.reading import DataSettings

if TYPE_CHECKING:
    from fastswarm.experiments.runs.run import Run
    from fastswarm.tables.dataset import Dataset


def shared_options(function: Any) -> Any:
    for decorate in (
        options.quiet,
        options.as_json,
        options.overwrite,
        options.language,
        options.figures,
        click.option("--config", type=options.FILE, help="Repeat the run of this run.json; other options override it."),
        click.option("--out", type=click.Path(path_type=Path), help="Folder for the results [default: fastswarm-run]."),
        click.argument("data", type=options.DATA, nargs=-1),
    ):
        function = decorate(function)
    return function


def run_command(schema: type[Declared], forecasts: bool, values: dict[str, Any]) -> int:
    if not (values["data"] or values["config"]):
        raise click.UsageError("give a DATA file, or --config")
    data_settings = options.given(values, DataSettings)
    parameters = options.given({k: v for k, v in values.items() if k not in data_settings}, schema)
    scoring = options.given(values, Scoring)
    choice = options.given(values, ModelChoice)

    from fastswarm.kernels.machine.ahead import compile_ahead

    if parameters.get("n_jobs") != 1:
        compile_ahead()  # while the imports below run

    from fastswarm.experiments.runs.request import Overrides
    from fastswarm.experiments.runs.results import metrics_record
    from fastswarm.experiments.runs.run import Run
    from fastswarm.report.run_page import run_page
    from fastswarm.wording import worded

    given = Overrides(values["data"], data_settings, choice.get("model"), choice.get("recipe"), parameters, scoring)
    run = Run.prepare(given, values["config"], forecasts, values["out"], values["overwrite"])
    if not values["quiet"]:
        if read := ", ".join(f"{name} {value!r}" for name, value in run.data.facts.items() if name != "file"):
            click.echo(options.printable(f"Read with {read}"), err=True)
        click.echo(options.printable(_what_was_read(run)), err=True)
    language = values["language"] or ENGLISH
    with speaking(language):
        options.note(worded(run.data.notes + run.data.split_notes + run.data.suspicions))

    outcome, notes = run.finish(values["figures"], language, verbose=not values["quiet"])
    report = outcome.report
    with speaking(language):
        options.note(worded(notes))
        page = run_page(report)
        result = metrics_record(report) | {"findings": list(map(asdict, report.translated_findings)), "out": run.out}
        options.show_results(result, f"{page.subtitle}\n\n{page.as_text()}", language, values["as_json"])
    return options.INTERRUPTED if report.facts.interrupted else 0


def _what_was_read(run: Run) -> str:
    from fastswarm.experiments.series import Series

    if not isinstance(run.data, Series):
        return short_form(run.data)

    from fastswarm.experiments.runs.series_run import summary
    from fastswarm.forecasting.seasons import find_seasons
    from fastswarm.report.series_section import series_text

    timeline = run.data.timeline
    account = summary(run.data, find_seasons(timeline, run.request.parameters.get("season", "auto")).steps)
    return f"{timeline.lengths.sum():,} steps; {series_text(account, timeline.roles.targets)}"


def short_form(dataset: Dataset) -> str:
    task = dataset.task
    if dataset.class_counts:
        task += f" with {len(dataset.class_counts)} classes"
    if dataset.settings.task == "auto":
        task += " (inferred; --task overrides it)"
    rows, features = dataset.features.shape
    return (
        f"{rows:,} rows, {features:,} features, {dataset.missing_cells:,} missing cells; "
        f"target {', '.join(dataset.targets.columns)}; task: {task}; split: {dataset.split_kind}"
    )

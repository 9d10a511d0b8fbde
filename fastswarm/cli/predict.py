from pathlib import Path
from typing import Any

import click

from fastswarm.cli import options
from fastswarm.settings.reading import ReadSettings


@options.settings(ReadSettings, without=["categorical"])
@click.command("predict", cls=options.Command)
@click.argument("model", type=options.FILE)
@click.argument("data", type=options.FILE)
@click.option("--out", type=click.Path(path_type=Path), default="predictions.csv", help="A .csv, .tsv or .xlsx file.")
@click.option("--coverage", type=click.FloatRange(0, 1, True, True), help="Of a regression's intervals [default: 0.9].")
@options.overwrite
@options.as_json
def command(
    model: Path, data: Path, out: Path, coverage: float | None, overwrite: bool, as_json: bool, **values: Any
) -> None:
    """Write DATA's rows with a MODEL's predictions; or, for a forecaster, the steps that follow DATA."""
    options.require_new(out, overwrite, [model, data])
    from fastswarm.experiments.runs.prediction import predict_file
    from fastswarm.model.file import read_model
    from fastswarm.wording import counted, worded

    settings = ReadSettings(**options.given(values, ReadSettings))
    written = predict_file(read_model(model), data, out, settings, coverage)
    notes = worded(written.notes)
    options.note(notes)
    result = {"rows": written.rows, "far_outside": written.far_outside, "out": out, "notes": notes}
    options.show(result, f"Wrote {counted(written.rows, 'row')} to {out}", as_json)

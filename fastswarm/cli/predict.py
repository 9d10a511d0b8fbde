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
    from fastswarm.estimators.loading import load
    from fastswarm.experiments.forecast_run import forecast_file
    from fastswarm.experiments.predictions import predict_file

    loaded = load(model).set_params(n_jobs=None)
    # The training file's marks for missing values hold for new rows too.
    reading: dict[str, Any] = {"na_values": tuple(loaded.trained.facts.get("na_values", ()))}
    settings = ReadSettings(**reading | options.given(values, ReadSettings))
    result = (forecast_file if loaded.trained.series else predict_file)(loaded, data, out, settings, coverage)
    options.note(result["notes"])
    options.show(result, f"Wrote {result['rows']:,} rows to {out}", as_json)

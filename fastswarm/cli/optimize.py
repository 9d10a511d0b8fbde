import json
from pathlib import Path
from typing import Any

import click

from fastswarm.cli import options
from fastswarm.cli.command import Command
from fastswarm.settings.optimum import OptimumSettings
from fastswarm.settings.reading import ReadSettings


@options.settings(OptimumSettings, ReadSettings, without=["categorical"])
@click.command(
    "optimize",
    cls=Command,
    essentials="maximize minimize aim fix bounds constraint candidates caution out overwrite language",
    example="run/model.npz concrete.csv --maximize strength --fix age=28 --out best",
)
@click.argument("model", type=options.MODEL)
@click.argument("data", type=options.FILE)
@click.option("--out", type=click.Path(path_type=Path), help="Folder for the results [default: fastswarm-optimum].")
@options.overwrite
@options.as_json
def command(model: Path, data: Path, out: Path | None, overwrite: bool, as_json: bool, **values: Any) -> None:
    """Find the inputs for which a MODEL predicts the best outcome, near its training rows in DATA."""
    from fastswarm.experiments.runs.folder import unused_folder
    from fastswarm.optimum.optimize import optimize

    out = out or unused_folder("fastswarm-optimum")
    table = optimize(model, data, out=out, overwrite=overwrite, **options.given(values))
    result = {"candidates": json.loads(table.to_json(orient="records", double_precision=15)), "out": out}
    options.show_results(result, table.attrs["text"], values["language"], as_json)

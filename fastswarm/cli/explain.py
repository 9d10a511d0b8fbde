from pathlib import Path
from typing import Any

import click

from fastswarm.cli import options
from fastswarm.cli.command import Command
from fastswarm.settings.experiments import names_of
from fastswarm.settings.optimum import ExplanationSettings
from fastswarm.settings.reading import NEW_ROW_SETTINGS, DataSettings


@options.settings(DataSettings, without=names_of(DataSettings) - NEW_ROW_SETTINGS)
@options.settings(ExplanationSettings)
@click.command(
    "explain",
    cls=Command,
    essentials="target row pair most_rows out overwrite language",
    example="run/model.npz data.csv --row 5 --out why",
)
@click.argument("model", type=options.MODEL)
@click.argument("data", type=options.DATA)
@click.option("--out", type=click.Path(path_type=Path), help="Folder for the results [default: fastswarm-explanation].")
@options.overwrite
@options.as_json
def command(model: Path, data: Path, out: Path | None, overwrite: bool, as_json: bool, **values: Any) -> None:
    """Show what each feature does to a MODEL's predictions for the rows of DATA.

    It gives Shapley values (with the shap package), partial dependence, and surfaces of two features.
    """
    from fastswarm.experiments.runs.folder import unused_folder
    from fastswarm.explanation.explain import explain
    from fastswarm.explanation.shapley import import_shap_uncompiled

    import_shap_uncompiled()
    out = out or unused_folder("fastswarm-explanation")
    found = explain(model, data, out=out, overwrite=overwrite, **options.given(values))
    options.show_results(
        {"importance": found.importance.to_dict(), "out": out}, found.text, values["language"], as_json
    )

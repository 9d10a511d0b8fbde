import json
from pathlib import Path
from typing import Any

import click

from fastswarm.cli import options
from fastswarm.cli.command import Command
from fastswarm.settings.experiments import names_of
from fastswarm.settings.reading import NEW_ROW_SETTINGS, DataSettings


@options.settings(DataSettings, without=names_of(DataSettings) - NEW_ROW_SETTINGS)
@click.command(
    "predict",
    cls=Command,
    essentials="out coverage sheet overwrite as_json",
    example="run/model.npz new_rows.csv --out predictions.xlsx",
)
@click.argument("model", type=options.MODEL)
@click.argument("data", type=options.DATA, nargs=-1, required=True)
@click.option("--out", type=click.Path(path_type=Path), default="predictions.csv", help="A .csv, .tsv or .xlsx file.")
@click.option("--coverage", type=click.FloatRange(0, 1, True, True), help="Of a regression's intervals [default: 0.9].")
@options.overwrite
@options.as_json
def command(
    model: Path,
    data: tuple[Path, ...],
    out: Path,
    coverage: float | None,
    overwrite: bool,
    as_json: bool,
    **values: Any,
) -> None:
    """Write DATA's rows or windows with a MODEL's predictions; or, for a forecaster, the steps that follow DATA."""
    from fastswarm.experiments.runs.prediction import predict_files
    from fastswarm.model.file import read_model
    from fastswarm.tables.parts import list_files
    from fastswarm.wording import counted, worded

    files = list_files(data)
    options.require_new(out, overwrite, [model, *files])
    settings = DataSettings(**options.given(values, DataSettings))
    written = predict_files(read_model(model), files, out, settings, coverage)
    notes = worded(written.notes)
    options.note(notes)
    result = {"rows": written.rows, "far_outside": written.far_outside, "out": out, "notes": notes}
    text = f"Wrote {counted(written.rows, 'row')} to {out}"
    if written.verdicts is not None:
        from fastswarm.report.page import table_text

        result["verdicts"] = json.loads(written.verdicts.to_json(orient="records", date_format="iso"))
        text = f"{table_text(written.verdicts, index=False)}\n{text}"
    options.show(result, text, as_json)

from dataclasses import asdict
from pathlib import Path

import click

from fastswarm.cli import options
from fastswarm.settings.exports import EXPORT_SUFFIXES


@click.command("export")
@click.argument("model", type=options.MODEL)
@click.option("--to", type=click.Choice(list(EXPORT_SUFFIXES), case_sensitive=False), required=True)
@click.option("--out", type=click.Path(path_type=Path), help="The file to write [default: beside MODEL].")
@click.option("--coverage", type=click.FloatRange(0, 1, True, True), help="Of the intervals [default: 0.9].")
@options.overwrite
@options.as_json
def command(model: Path, to: str, out: Path | None, coverage: float | None, overwrite: bool, as_json: bool) -> None:
    """Write a MODEL as ONNX, a C99 file, a MATLAB function, a workbook with live formulas, or equations."""
    out = out or model.with_suffix(EXPORT_SUFFIXES[to])
    options.require_new(out, overwrite, [model])
    from fastswarm.model.export.formats import write_export
    from fastswarm.model.file import read_model
    from fastswarm.model.table_model import TableModel
    from fastswarm.wording import counted

    fitted = read_model(model).model
    size = write_export(fitted, out, to, coverage)
    result: dict[str, object] = {"out": out} | asdict(size)
    text = f"Wrote {out}: {size.weights:,} weights in {counted(size.networks, 'network')}, {size.file_bytes:,} bytes"
    if isinstance(fitted, TableModel) and fitted.derivation:
        result["features"] = names = [feature.name for feature in fitted.schema.used]
        text += (
            f"\nIt takes {len(names):,} features of {fitted.derivation.raw_data}, not the raw data itself. "
            f"`fastswarm features --model` makes them:\n{', '.join(names)}"
        )
    options.show(result, text, as_json)

from pathlib import Path

import click

from fastswarm.cli import options


@click.command("export")
@click.argument("model", type=options.FILE)
@click.option("--to", type=click.Choice(["onnx", "c"], case_sensitive=False), required=True)
@click.option("--out", type=click.Path(path_type=Path), help="The file to write [default: beside MODEL].")
@click.option("--coverage", type=click.FloatRange(0, 1, True, True), help="Of the intervals [default: 0.9].")
@options.overwrite
@options.as_json
def command(model: Path, to: str, out: Path | None, coverage: float | None, overwrite: bool, as_json: bool) -> None:
    """Write a MODEL as ONNX or as one C99 file, with its scaling, committee and intervals."""
    out = out or model.with_suffix(f".{to}")
    options.require_new(out, overwrite, [model])
    from fastswarm.model.export.formats import write_export
    from fastswarm.model.file import read_model
    from fastswarm.model.table_model import TableModel

    fitted = read_model(model).model
    write_export(fitted, out, to, coverage)
    result: dict[str, object] = {"out": out}
    text = f"Wrote {out}"
    if isinstance(fitted, TableModel) and fitted.derivation:
        result["features"] = names = [feature.name for feature in fitted.schema.used]
        text += (
            f"\nIt takes {len(names):,} features of {fitted.derivation.raw_data}, not the raw data itself. "
            f"`fastswarm features --model` makes them:\n{', '.join(names)}"
        )
    options.show(result, text, as_json)

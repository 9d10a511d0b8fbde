from pathlib import Path

import click

from fastswarm.cli import options


@click.command("export")
@click.argument("model", type=options.FILE)
@click.option("--to", type=click.Choice(["onnx", "c"], case_sensitive=False), required=True)
@click.option("--out", type=click.Path(path_type=Path), help="The file to write [default: beside MODEL].")
@options.overwrite
@options.as_json
def command(model: Path, to: str, out: Path | None, overwrite: bool, as_json: bool) -> None:
    """Write a MODEL as ONNX or as one C99 file, with its scaling and committee."""
    out = out or model.with_suffix(f".{to}")
    options.require_new(out, overwrite, [model])
    from fastswarm.model.export.formats import write_export
    from fastswarm.model.file import read_model

    write_export(read_model(model).model, out, to)
    options.show({"out": out}, f"Wrote {out}", as_json)

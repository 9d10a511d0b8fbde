from pathlib import Path

import click

from fastswarm.cli import fit


@click.command("demo")
@click.option("--out", type=click.Path(path_type=Path), help="A new folder for the results [default: fastswarm-demo].")
def command(out: Path | None) -> int:
    """Run Tent-SSA-BP on a synthetic table, PSO-BP on scikit-learn's wine table, and diagnose synthetic bearings."""
    from fastswarm.experiments.runs.folder import unused_folder
    from fastswarm.tables import demo
    from fastswarm.tables.writing import write_table

    out = out or unused_folder("fastswarm-demo")
    runs = (
        (
            "tent-ssa-bp",
            "synthetic_condition_monitoring.csv",
            "tent-ssa-bp on a synthetic condition-monitoring table",
            lambda path: write_table(path, demo.condition_monitoring()),
            "--recipe tent-ssa-bp",
        ),
        (
            "pso-bp",
            "wine.csv",
            "pso-bp on the wine table bundled with scikit-learn",
            lambda path: write_table(path, demo.wine()),
            "--recipe pso-bp",
        ),
        (
            "bearings",
            "synthetic_bearings",
            "tent-ssa-bp on synthetic recordings of bearing vibration",
            demo.write_bearings,
            "--recipe tent-ssa-bp --window 2048 --label-from folder",
        ),
    )
    if taken := [name for run in runs for name in run[:2] if (out / name).exists()]:
        raise FileExistsError(f"{out} already holds {taken[0]}; choose another --out")
    for folder, data, description, write, own_options in runs:
        write(out / data)
        click.echo(f"\n== {description} ==")
        arguments = [str(out / data), *own_options.split(), "--seed", "0", "--out", str(out / folder)]
        if status := fit.command.main(arguments, standalone_mode=False):
            return status
    click.echo(f"\nOpen {out / 'tent-ssa-bp' / 'report.html'} in a browser.")
    return 0

from pathlib import Path

import click

from fastswarm.cli import fit


@click.command("demo")
@click.option("--out", type=click.Path(path_type=Path), help="A new folder for the results [default: fastswarm-demo].")
def command(out: Path | None) -> int:
    """Run Tent-SSA-BP on a synthetic table and PSO-BP on scikit-learn's wine table."""
    from fastswarm.experiments.runs.folder import unused_folder
    from fastswarm.tables import demo
    from fastswarm.tables.writing import write_table

    out = out or unused_folder("fastswarm-demo")
    runs = (
        (
            "tent-ssa-bp",
            "synthetic_condition_monitoring.csv",
            "a synthetic condition-monitoring table",
            demo.condition_monitoring,
        ),
        ("pso-bp", "wine.csv", "the wine table bundled with scikit-learn", demo.wine),
    )
    if taken := [name for run in runs for name in run[:2] if (out / name).exists()]:
        raise FileExistsError(f"{out} already holds {taken[0]}; choose another --out")
    for recipe, name, description, make in runs:
        write_table(out / name, make())
        click.echo(f"\n== {recipe} on {description} ==")
        arguments = [str(out / name), "--recipe", recipe, "--seed", "0", "--out", str(out / recipe)]
        if status := fit.command.main(arguments, standalone_mode=False):
            return status
    click.echo(f"\nOpen {out / 'tent-ssa-bp' / 'report.html'} in a browser.")
    return 0

from pathlib import Path

import click

from fastswarm.cli import options


@click.command("report")
@click.argument("run", type=click.Path(exists=True, file_okay=False, path_type=Path))
@options.figures
@options.as_json
def command(run: Path, figures: str, as_json: bool) -> None:
    """Draw the report and figures of a fit, forecast or experiment again, from its folder RUN."""
    from fastswarm.experiments.redraw import redraw
    from fastswarm.wording import worded

    options.note(worded(redraw(run, figures)))
    options.show({"report": run / "report.html"}, f"Wrote {run / 'report.html'}", as_json)

from typing import Any

import click

from fastswarm.cli import options, runs
from fastswarm.settings.experiments import ModelChoice
from fastswarm.settings.reading import DataSettings
from fastswarm.settings.variants import ForecastSettings

_FOR_TABLES = (
    "model features drop task group split test test_part categorical bins folds shuffle reduction reduced_features "
    "target_range log_target"
)


@options.settings(ModelChoice, DataSettings, ForecastSettings, without=_FOR_TABLES.split())
@click.command("forecast", cls=options.Command)
@runs.shared_options
def command(**values: Any) -> int:
    """Train on a series' earlier steps, backtest on the later ones, and forecast the future."""
    return runs.run_command(ForecastSettings, True, values)

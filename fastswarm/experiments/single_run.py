"""One `fit` or `forecast`, from a new or a recorded request to its folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fastswarm.experiments import folder
from fastswarm.experiments.fit_run import run_on_table
from fastswarm.experiments.forecast_run import Series, load_series, run_on_series
from fastswarm.experiments.request import Request, read_request
from fastswarm.experiments.results import Finished, write_run
from fastswarm.settings.reading import DataSettings
from fastswarm.tables.dataset import Dataset, load_dataset


@dataclass
class Run:
    """A run whose data has been read and whose folder is free."""

    request: Request
    table: Dataset | Series
    out: Path
    overwrite: bool

    @classmethod
    def prepare(
        cls, given: dict[str, Any], config: Path | None, forecasts: bool, out: Path | None, overwrite: bool
    ) -> "Run":
        """`given` holds fields of a `Request`, which override those that the run.json `config` records."""
        request, recorded = read_request(config) if config else (Request(""), None)
        request = request.overridden(given)
        settings = DataSettings(**DataSettings.read(request.data_settings))
        out = out or folder.unused_folder("fastswarm-run")
        folder.require_free(out, overwrite, [request.data, settings.test])
        data = given.get("data", request.data)
        forecasts = recorded["task"] == "forecast" if recorded else forecasts
        table = load_series(data, settings, request.parameters) if forecasts else load_dataset(data, settings)
        if recorded and not given.keys() & {"data", "data_settings"} and recorded["data_sha256"] != table.fingerprint:
            raise ValueError(f"{request.data} has changed since that run; name it as DATA to train on it anyway")
        return cls(request, table, out, overwrite)

    def finish(self, figures: str, verbose: bool) -> Finished:
        if isinstance(self.table, Series):
            finished = run_on_series(self.request, self.table, verbose)
        else:
            finished = run_on_table(self.request, self.table, verbose)
        write_run(finished, self.request, self.out, figures, self.overwrite)
        return finished

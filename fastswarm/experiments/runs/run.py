"""One `fit` or `forecast`, from a new or a recorded request to its folder."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fastswarm.cores import by_default
from fastswarm.experiments.fitting import Data, make_estimator
from fastswarm.experiments.runs import folder
from fastswarm.experiments.runs.request import Overrides, Request, read_recorded_run
from fastswarm.experiments.runs.results import Outcome, write_run
from fastswarm.experiments.runs.table_run import assess_on_table
from fastswarm.experiments.runs.testing import fit_and_test
from fastswarm.experiments.series import Series, load_series
from fastswarm.language import speaking
from fastswarm.notes import Note
from fastswarm.settings.experiments import Scoring
from fastswarm.settings.network import NetworkSettings
from fastswarm.settings.reading import DataSettings
from fastswarm.tables.loading import load_dataset
from fastswarm.tables.parts import list_files, title_of


@dataclass(frozen=True)
class Run:
    """A run whose data has been read and whose folder is free."""

    request: Request
    data: Data
    out: Path
    overwrite: bool

    @classmethod
    def prepare(cls, given: Overrides, config: Path | None, forecasts: bool, out: Path | None, overwrite: bool) -> Self:
        """`given` overrides what the run.json `config` records."""
        recorded = read_recorded_run(config) if config else None
        request = (recorded.request if recorded else Request("")).overridden(given)
        settings = DataSettings(**DataSettings.read(request.data_settings))
        out = out or folder.unused_folder("fastswarm-run")
        folder.require_free(out, overwrite, list_files([*request.paths, *filter(None, [settings.test])]))
        if recorded:
            forecasts = recorded.task == Series.task
        paths = given.data or request.paths
        n_jobs = NetworkSettings.read({"n_jobs": request.parameters.get("n_jobs")})["n_jobs"]
        with by_default(n_jobs):
            data = load_series(paths, settings, request.parameters) if forecasts else load_dataset(paths, settings)
        if recorded and not (given.data or given.data_settings) and not data.hashes_to(recorded.data_sha256):
            raise ValueError(
                f"{title_of(request.paths)} has changed since that run, or this release gives its columns other roles; "
                "name it as DATA to train on it anyway"
            )
        return cls(request, data, out, overwrite)

    def finish(self, figures: str, language: str, verbose: bool) -> tuple[Outcome, list[Note]]:
        """Do it and write its folder. The notes are those that came up after the data was read."""
        outcome = perform(self.request, self.data, verbose)
        with folder.staged(self.out, self.overwrite) as stage, speaking(language):
            notes = write_run(stage, outcome, self.request, self.data.fingerprint, figures)
        return outcome, outcome.notes + notes


def perform(request: Request, data: Data, verbose: bool = False) -> Outcome:
    """Ctrl-C during training does not raise: the result is the best model so far, marked as interrupted."""
    estimator = make_estimator(request.model, request.recipe, request.parameters | {"verbose": verbose}, data)
    if isinstance(data, Series):
        from fastswarm.experiments.runs.series_run import run_on_series  # noqa: PLC0415 (slow to import)

        return run_on_series(estimator, data, title_of(request.paths))
    began = time.perf_counter()
    fits = fit_and_test(estimator, data, Scoring(**Scoring.read(request.scoring)))
    return assess_on_table(fits, data, title_of(request.paths), time.perf_counter() - began)

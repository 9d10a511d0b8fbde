"""Turn tables, methods, settings and seeds into checked trials."""

import itertools
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from fastswarm.experiments.fitting import Data
from fastswarm.experiments.series import READ_WITH_THE_DATA, Series, load_series
from fastswarm.experiments.studies.methods import resolve_method
from fastswarm.experiments.studies.trial import Trial
from fastswarm.files import to_bytes
from fastswarm.language import speaking
from fastswarm.limits import require_at_most
from fastswarm.settings.experiments import MAX_RUNS, ExperimentSettings, names_of, sort_settings
from fastswarm.settings.network import ClassifierSettings, NetworkSettings
from fastswarm.tables.frames import as_pandas
from fastswarm.tables.loading import load_dataset
from fastswarm.tables.parts import title_of
from fastswarm.wording import worded

_CLASS_ONLY = names_of(ClassifierSettings) - names_of(NetworkSettings)


@dataclass
class Study:
    tables: dict[str, Data] = field(default_factory=dict)
    trials: list[Trial] = field(default_factory=list)

    def add_table(self, data: Any, settings: Mapping[str, Any], name: str | None = None) -> str:
        """Read a table; returns its label. With a `horizon`, it is a series to forecast."""
        sorted_settings = sort_settings(settings)
        data = as_pandas(data)
        stem = name or ("table" if isinstance(data, pd.DataFrame) else to_bytes(Path(title_of(data)).stem).decode())
        labels = itertools.chain([stem], (f"{stem} ({number})" for number in itertools.count(2)))
        label = next(label for label in labels if label not in self.tables)
        if "horizon" in sorted_settings.parameters:
            self.tables[label] = load_series(data, sorted_settings.data, sorted_settings.parameters)
        else:
            self.tables[label] = load_dataset(data, sorted_settings.data)
        return label

    def add_trials(
        self,
        table: str,
        methods: Mapping[str, Any],
        settings: Mapping[str, Any],
        varied: Mapping[str, Any] | None = None,
    ) -> list[Trial]:
        """Add each labelled method's trials over the folds and seeds."""
        experiment, _, parameters = sort_settings({**settings, **(varied or {})})
        data = self.tables[table]
        if data.task != "classification" and any(other.task == "classification" for other in self.tables.values()):
            parameters = {name: value for name, value in parameters.items() if name not in _CLASS_ONLY}
        _require_design_fits(experiment, data)
        folds = range(experiment.k_fold) if experiment.k_fold else [None]
        seeds = dict.fromkeys(experiment.seeds)
        require_at_most(len(self.trials) + len(methods) * len(folds) * len(seeds), MAX_RUNS, "runs", "split the plan")
        resolved = {label: resolve_method(method, experiment, parameters, data) for label, method in methods.items()}
        final_only = experiment.repeat == "final"
        if final_only and not all(method.has_one_start for method in resolved.values()):
            raise ValueError("repeat='final' needs methods with one searched start: a recipe, without references")
        shown = sort_settings(varied or {}).parameters
        if fixed := shown.keys() & set(READ_WITH_THE_DATA):
            raise ValueError(f"{min(fixed)!r} decides how the series is read, so it cannot be varied; run each apart")
        has_one_split = final_only or experiment.splits == "fixed"
        trials = [
            Trial(
                table=table,
                method=label,
                model=method.model,
                parameters=method.parameters,
                varied=shown,
                seed=seed,
                split_seed=0 if has_one_split else seed,
                fold=fold,
                k_fold=experiment.k_fold,
                final_only=final_only,
            )
            for (label, method), fold, seed in itertools.product(resolved.items(), folds, seeds)
        ]
        self.trials += trials
        return trials

    def warn_about_data(self, language: str) -> None:
        with speaking(language):
            for name, data in self.tables.items():
                for text in worded(data.notes + data.split_notes + data.suspicions):
                    warnings.warn(f"{name}: {text}", stacklevel=3)


def _require_design_fits(experiment: ExperimentSettings, data: Data) -> None:
    k_fold = experiment.k_fold
    if isinstance(data, Series):
        if k_fold or experiment.repeat == "final":
            raise ValueError("k_fold and repeat='final' do not apply to forecasts")
    elif k_fold:
        data.folds(0, k_fold)
    elif not (data.own_test_rows or data.settings.test_fraction):
        raise ValueError("an experiment needs a test_fraction above 0")

"""What methods have in common apart from their search, which decides what a comparison of them can show."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from fastswarm.experiments.studies.trial import Trial, setting_text
from fastswarm.language import clauses, listed, tr
from fastswarm.settings.experiments import names_of
from fastswarm.settings.network import NetworkSettings
from fastswarm.settings.swarm import SwarmSettings

_BESIDE_THE_SEARCH = sorted(names_of(NetworkSettings) - names_of(SwarmSettings))


@dataclass(frozen=True)
class Setup:
    """A network, its training and its fitness. Only under one setup do fitness values mean the same."""

    model: str
    settings: tuple[object, ...]
    description: str = field(compare=False)


def methods_by_setup(trials: Mapping[str, Trial]) -> dict[Setup, list[str]]:
    """`trials` has one for each method. Reference models have no setup."""
    groups: dict[Setup, list[str]] = {}
    for method, trial in trials.items():
        if "fitness" in trial.parameters:
            shown = {name: setting_text(trial.parameters.get(name)) for name in _BESIDE_THE_SEARCH}
            description = tr("hidden layers {hidden_layer_sizes}, fitness {fitness}", **shown)
            groups.setdefault(Setup(trial.model, tuple(shown.values()), description), []).append(method)
    return groups


def caveats(runs: pd.DataFrame, groups: Mapping[Setup, list[str]]) -> list[str]:
    """Say where a difference in scores need not be the search's."""
    lines = []
    if len(groups) > 1:
        own = clauses(f"{listed(methods)} ({setup.description})" for setup, methods in groups.items())
        lines.append(
            tr("The networks or their training differ, so these scores do not isolate the search: {own}.", own=own)
        )
    budgets = runs[runs["evaluations"] > 0].groupby("method", sort=False)["evaluations"].max()
    if budgets.nunique() > 1:
        own = listed(f"{method} {int(count):,}" for method, count in budgets.items())
        lines.append(tr("The searches' budgets of evaluations differ: {own}.", own=own))
    return lines

"""Whether a method owes its results to a pull towards the origin, where many classic functions have their minimum."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from fastswarm.experiments.studies.functions.classic import ClassicFunction
from fastswarm.experiments.studies.functions.suites import Function
from fastswarm.experiments.studies.functions.tables import rank_sum
from fastswarm.language import tr

SEEDS = range(10)
_PREFERRED = 1, 9, 10, 11  # the sphere, Rastrigin, Ackley and Griewank
_FACTOR = 30  # by which the shift has to raise the gap
_SOLVED = 1e-8
_COLUMNS = ["method", "function", "centred", "shifted", "is_worse"]


def probed_pairs(functions: Iterable[Function]) -> list[tuple[ClassicFunction, ClassicFunction]]:
    """A few of the study's centred functions, each with its shifted twin."""
    centred = [own for own in functions if isinstance(own, ClassicFunction) and own.is_centred and not own.is_shifted]
    centred.sort(key=lambda own: own.number not in _PREFERRED)
    return [(own, replace(own, is_shifted=True)) for own in centred[: len(_PREFERRED)]]


def origin_table(runs: pd.DataFrame, pairs: Iterable[tuple[ClassicFunction, ClassicFunction]]) -> pd.DataFrame:
    """Each method's median gap on each pair."""
    rows = []
    for pair in pairs:
        for method, own in runs[runs["error"].isna()].groupby("method", sort=False):
            centred, shifted = (own["gap"][own["function"] == side.name].to_numpy() for side in pair)
            if len(centred) and len(shifted):
                is_far_worse = np.median(shifted) > max(_FACTOR * np.median(centred), _SOLVED)
                is_worse = is_far_worse and rank_sum(centred, shifted)[1] == "win"
                rows.append((method, pair[0].name, np.median(centred), np.median(shifted), is_worse))
    return pd.DataFrame(rows, columns=_COLUMNS)


def origin_findings(table: pd.DataFrame) -> Iterator[str]:
    for _, own in table.groupby("method", sort=False):
        if own["is_worse"].mean() >= 0.5:
            yield tr(
                "{method} owes its results to a pull towards the origin: with the minimum moved, it does far worse on "
                "{worse} of {probed} probed functions. On {function} its median gap grows from {centred:.2g} to "
                "{shifted:.2g}. Judge it by --suite shifted or cec2017.",
                worse=own["is_worse"].sum(),
                probed=len(own),
                **own[own["is_worse"]].iloc[0],
            )

"""The tables of a study on functions: values, ranks and rank-sum tests."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import stats

from fastswarm.experiments.studies.statistics import LEVEL, friedman
from fastswarm.language import tr
from fastswarm.report.summary import heading

_DIGITS = 10  # values that agree to as many differ only by rounding, and tie
_OUTCOMES = "win", "tie", "loss"
_SIGNS = dict(zip(_OUTCOMES, "+=-", strict=True))


def _rounded(values: pd.Series) -> pd.Series:
    return values.map(lambda value: float(f"{value:.{_DIGITS}g}"))


def rank_sum(first: np.ndarray, second: np.ndarray) -> tuple[float, str]:
    """The two-sided p, and the outcome for the first values, which win by being lower."""
    if np.ptp(np.concatenate([first, second])) == 0:
        return 1.0, "tie"
    test = stats.mannwhitneyu(first, second)
    if test.pvalue >= LEVEL:
        return float(test.pvalue), "tie"
    return float(test.pvalue), "win" if test.statistic < len(first) * len(second) / 2 else "loss"


@dataclass(frozen=True, eq=False)
class Tables:
    runs: pd.DataFrame

    @cached_property
    def finished(self) -> pd.DataFrame:
        return self.runs[self.runs["error"].isna()]

    @cached_property
    def methods(self) -> list[str]:
        """The last is the one that the others are tested against."""
        finished = set(self.finished["method"])
        return [own for own in self.runs["method"].unique() if own in finished]

    @cached_property
    def statistics(self) -> pd.DataFrame:
        """For each function and method. The rank is that of the mean."""
        table = self.finished.groupby(["function", "method"], sort=False)["best"].agg(
            best="min", mean="mean", std=_deviation
        )
        return table.assign(rank=_rounded(table["mean"]).groupby("function").rank())

    @cached_property
    def tests(self) -> pd.DataFrame:
        """For each function, and each two methods in either order."""
        rows = []
        for function, own in self.finished.groupby("function", sort=False):
            values = {method: _rounded(best).to_numpy() for method, best in own.groupby("method", sort=False)["best"]}
            for first, second in itertools.combinations(values, 2):
                p, outcome = rank_sum(values[first], values[second])
                opposite = _OUTCOMES[::-1][_OUTCOMES.index(outcome)]
                rows += [(function, first, second, p, outcome), (function, second, first, p, opposite)]
        return pd.DataFrame(rows, columns=["function", "method", "other", "p", "outcome"])

    @cached_property
    def ranks(self) -> tuple[pd.Series, str]:
        """Friedman's, and his test in words."""
        return friedman(self.statistics["rank"].unstack("function").loc[self.methods], tr("functions"))

    def values(self) -> pd.DataFrame:
        """As papers print them: a few rows for each function, and a column for each method."""
        names = {"best": tr("best"), "mean": tr("mean"), "std": tr("std"), "rank": tr("rank")}
        long = self.statistics.rename(columns=names).rename_axis(columns=tr("statistic")).stack(future_stack=True)
        rows = pd.MultiIndex.from_product([self.finished["function"].unique(), names.values()])
        return long.unstack("method").reindex(rows)[self.methods].rename_axis([tr("function"), tr("statistic")])

    def shown_values(self) -> pd.DataFrame:
        values = self.values()
        is_rank = values.index.get_level_values(1) == tr("rank")
        shown = values.map(lambda value: "–" if np.isnan(value) else f"{value:.4e}")
        shown[is_rank] = values[is_rank].map(lambda rank: "–" if np.isnan(rank) else f"{rank:g}")
        return shown.reset_index(allow_duplicates=True)

    def shown_ranks(self) -> pd.DataFrame:
        """With each method's wins, ties and losses against each other."""
        means, _ = self.ranks
        counts = self.tests.value_counts(["method", "other", "outcome"])

        def record(method: str, other: str) -> str:
            return "–" if method == other else "/".join(str(counts.get((method, other, own), 0)) for own in _OUTCOMES)

        table = {heading("method"): self.methods, tr("mean rank"): [f"{rank:.2f}" for rank in means]}
        for other in self.methods:
            table[tr("against {method}", method=other)] = [record(method, other) for method in self.methods]
        return pd.DataFrame(table)

    def shown_tests(self) -> pd.DataFrame:
        """Of the last method against each other one."""
        own = self.tests[self.tests["method"] == self.methods[-1]]
        cells = own.assign(
            cell=[f"{p:.2e} {_SIGNS[outcome]}" for p, outcome in zip(own["p"], own["outcome"], strict=True)]
        )
        table = cells.pivot(index="function", columns="other", values="cell")
        table = table.reindex(index=own["function"].unique(), columns=self.methods[:-1]).fillna("–")
        return table.rename_axis(tr("function")).reset_index(allow_duplicates=True)


def _deviation(values: pd.Series) -> float:
    """The squares of values such as 1e-200 would be 0."""
    scale = values.abs().max() or 1.0
    return float((values / scale).std() * scale)

"""Whether methods differ by more than chance."""

import itertools
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from fastswarm.report.scores import METRIC_NAMES

LEVEL = 0.05


def main_metric(runs: pd.DataFrame) -> str:
    return "rmse" if "rmse" in runs and runs["rmse"].notna().any() else "accuracy"


def as_loss(scores: Any, metric: str) -> Any:
    """Lower is better."""
    return 1 - scores if metric == "accuracy" else scores


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)))
    return adjusted


def paired_tests(runs: pd.DataFrame) -> pd.DataFrame:
    """Wilcoxon signed-rank tests between all methods on one table, paired by seed and fold, with Holm's correction."""
    metric = main_metric(runs)
    rows = []
    pairing = [name for name in ("seed", "fold") if name in runs]
    losses = as_loss(runs.pivot(index=pairing, columns="method", values=metric), metric)
    for first, second in itertools.combinations(runs["method"].unique(), 2):
        gaps = (losses[first] - losses[second]).dropna().to_numpy().round(12)
        better, worse = (first, second) if gaps.sum() <= 0 else (second, first)
        rows.append((better, worse, len(gaps), abs(gaps.mean()) if len(gaps) else np.nan, _signed_rank_p(gaps)))
    tests = pd.DataFrame(rows, columns=["better", "worse", "pairs", "difference", "p"])
    tests["p_holm"] = holm(tests["p"].to_numpy(float))
    return tests.assign(metric=metric, significant=tests["p_holm"] < LEVEL)


def _signed_rank_p(gaps: np.ndarray) -> float:
    """Exact for up to 200 pairs, also with the ties that accuracies are full of, where SciPy has to resample."""
    gaps = gaps[gaps != 0]
    if len(gaps) > 200:
        return float(stats.wilcoxon(gaps).pvalue)
    ranks = np.rint(2 * stats.rankdata(np.abs(gaps))).astype(int)
    chances = np.ones(1)
    for rank in ranks:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return min(1.0, 2 * chances[: min(ranks[gaps > 0].sum(), ranks[gaps < 0].sum()) + 1].sum())


def verdicts(runs: pd.DataFrame, tests: pd.DataFrame) -> list[str]:
    """The best method against each other one, in words."""
    if tests.empty:
        return []
    metric = main_metric(runs)
    best = as_loss(runs.groupby("method", sort=False)[metric].mean(), metric).idxmin()
    against = tests[(tests["better"] == best) | (tests["worse"] == best)]
    others = against["worse"].where(against["better"] == best, against["better"])
    lines = [f"{best} has the best mean {METRIC_NAMES[metric]}."]
    if beaten := list(others[against["significant"]]):
        lines.append(f"It is significantly better than {', '.join(beaten)} (p < {LEVEL} after Holm's correction).")
    if tied := list(others[~against["significant"]]):
        lines.append(f"Its difference from {', '.join(tied)} is not significant: these runs cannot tell them apart.")
    if len(tests) * 2.0 ** (1 - tests["pairs"].max()) >= LEVEL:
        lines.append("With this few seeds no difference could be significant; use more seeds.")
    return lines


def friedman(runs: pd.DataFrame) -> tuple[pd.Series, str]:
    """Each method's mean rank over the tables, and the Friedman test in words."""
    means = {
        table: as_loss(rows.groupby("method", sort=False)[main_metric(rows)].mean(), main_metric(rows))
        for table, rows in runs.groupby("table", sort=False)
    }
    ranks = pd.DataFrame(means).dropna(axis=1).rank()
    if len(ranks) < 3 or (ranks.nunique() <= 1).all():
        return ranks.mean(axis=1), "The Friedman test needs three methods that differ."
    p = stats.friedmanchisquare(*ranks.to_numpy()).pvalue
    outcome = "significant" if p < LEVEL else "not significant"
    verdict = f"Over {ranks.shape[1]} tables, the difference in ranks is {outcome} (Friedman p = {p:.3g})."
    return ranks.mean(axis=1), verdict

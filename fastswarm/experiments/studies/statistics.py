"""Whether methods differ by more than chance."""

import itertools
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from fastswarm.language import listed, marked, tr, tr_count
from fastswarm.report.scores import metric_name

LEVEL = 0.05
_UNTESTABLE = marked(
    "Each method searched once, so these runs cannot test whether the searches differ: "
    "one may just have been lucky. To test that, leave out --repeat final."
)


def main_metric(runs: pd.DataFrame) -> str:
    """Only several series or targets have a MASE, which the largest of them does not rule."""
    return next((key for key in ("mase", "rmse") if key in runs and runs[key].notna().any()), "accuracy")


def as_loss(scores: Any, metric: str) -> Any:
    """Lower is better."""
    return 1 - scores if metric == "accuracy" else scores


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)))
    return adjusted


def paired_tests(runs: pd.DataFrame, searched_once: bool = False) -> pd.DataFrame:
    """Wilcoxon signed-rank tests between all methods on one table, paired by seed, with Holm's correction.

    `better` is the method that the ranks favour. If each method `searched_once`, there is nothing to test, and no p.
    """
    metric = main_metric(runs)
    pairing = [name for name in ("seed", "fold") if name in runs]
    losses = as_loss(runs.pivot(index=pairing, columns="method", values=metric), metric)
    rows = []
    for first, second in itertools.combinations(runs["method"].unique(), 2):
        gains = _independent_gains(losses[first], losses[second])
        better, worse = first, second
        if (_signed_ranks(gains).sum(), gains.sum()) < (0, 0):
            better, worse, gains = second, first, -gains
        mean_gain = gains.mean() if len(gains) else np.nan
        rows.append((better, worse, len(gains), (gains > 0).sum(), mean_gain, _signed_rank_p(gains)))
    tests = pd.DataFrame(rows, columns=["better", "worse", "pairs", "wins", "difference", "p"])
    if searched_once:
        tests["p"] = np.nan
    tests["p_holm"] = holm(tests["p"].to_numpy(float))
    return tests.assign(metric=metric, significant=tests["p_holm"] < LEVEL)


def _independent_gains(first: pd.Series, second: pd.Series) -> np.ndarray:
    """How much lower the first loss is, once for each seed: a seed's folds share its random draws.

    Two methods that give the same scores for every seed have been compared only once.
    """
    pairs = pd.concat([first, second], axis=1).dropna().groupby("seed").mean()
    if len(pairs.drop_duplicates()) == 1:
        pairs = pairs.head(1)
    scale = float(pairs.abs().max(axis=None)) or 1.0
    gains = (pairs.iloc[:, 1] - pairs.iloc[:, 0]).to_numpy()
    return (gains / scale).round(12) * scale  # so that equal gains in accuracy tie


def _signed_ranks(gains: np.ndarray) -> np.ndarray:
    """Of those that are not zero, and doubled so that tied ranks are whole."""
    gains = gains[gains != 0]
    return np.rint(2 * stats.rankdata(np.abs(gains)) * np.sign(gains)).astype(int)


def _signed_rank_p(gains: np.ndarray) -> float:
    """Exact for up to 200 pairs, also with the ties that accuracies are full of, where SciPy has to resample."""
    ranks = _signed_ranks(gains)
    if len(ranks) > 200:
        return float(stats.wilcoxon(gains[gains != 0]).pvalue)
    chances = np.ones(1)
    for rank in np.abs(ranks):
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return min(1.0, 2 * chances[: min(ranks[ranks > 0].sum(), -ranks[ranks < 0].sum()) + 1].sum())


def verdicts(runs: pd.DataFrame, tests: pd.DataFrame) -> list[str]:
    """The method with the best mean against each other one, in words."""
    if tests.empty:
        return []
    metric = main_metric(runs)
    means = as_loss(runs.groupby("method", sort=False)[metric].mean(), metric)
    best, *equals = means.index[np.isclose(means, means.min(), rtol=1e-12, atol=0)]
    facts = {"best": best, "metric": metric_name(metric), "others": listed(equals)}
    lines = [tr("{best} has the best mean {metric}.", **facts)]
    if equals:
        lines[0] = tr_count(
            "{best} has the best mean {metric}, and so has {others}.",
            "{best} has the best mean {metric}, and so have {others}.",
            len(equals),
            **facts,
        )
    if tests["p"].isna().all():
        return [*lines, tr(_UNTESTABLE)]
    won = tests[tests["better"] == best]
    lost = tests[tests["worse"] == best]
    if beaten := listed(won["worse"][won["significant"]]):
        lines.append(tr("It is significantly better than {others} (p < 0.05 after Holm's correction).", others=beaten))
    lines += [
        tr(
            "But {better} is significantly better than it seed by seed, in {wins} of {pairs}: "
            "a few runs sway the means.",
            **test,
        )
        for test in lost[lost["significant"]].to_dict("records")
    ]
    if tied := listed([*won["worse"][~won["significant"]], *lost["better"][~lost["significant"]]]):
        lines.append(
            tr("Its difference from {others} is not significant: these runs cannot tell them apart.", others=tied)
        )
    if len(tests) * 2.0 ** (1 - runs["seed"].nunique()) >= LEVEL:
        lines.append(tr("With this few seeds no difference could be significant; use more seeds."))
    return lines


def mean_losses(runs: pd.DataFrame) -> pd.DataFrame:
    """[method][table]."""
    means = {
        table: as_loss(rows.groupby("method", sort=False)[main_metric(rows)].mean(), main_metric(rows))
        for table, rows in runs.groupby("table", sort=False)
    }
    return pd.DataFrame(means)


def friedman(losses: pd.DataFrame, problems: str) -> tuple[pd.Series, str]:
    """Each method's mean rank in [method][problem], and the Friedman test in words. `problems` is their noun."""
    ranks = losses.dropna(axis=1).rank()
    if len(ranks) < 3 or (ranks.nunique() <= 1).all():
        return ranks.mean(axis=1), tr("The Friedman test needs three methods that differ.")
    p = stats.friedmanchisquare(*ranks.to_numpy()).pvalue
    verdict = tr(
        "Over {count} {problems}, the difference in ranks is {outcome} (Friedman p = {p:.3g}).",
        count=ranks.shape[1],
        problems=problems,
        outcome=tr("significant") if p < LEVEL else tr("not significant"),
        p=p,
    )
    return ranks.mean(axis=1), verdict

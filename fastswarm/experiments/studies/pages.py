"""The pages and summaries of studies, from their tables."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from fastswarm.experiments.studies import statistics
from fastswarm.files import write_text
from fastswarm.report import summary
from fastswarm.report.page import Page
from fastswarm.report.scores import METRIC_NAMES
from fastswarm.tables.writing import write_table
from fastswarm.wording import counted

Curve = tuple[list[float], list[float]]

_SCORES = "Test scores as mean ± standard deviation"
_TESTS = "Wilcoxon signed-rank tests, paired by seed. Splits of one table overlap, so p-values are approximate."


def label_columns(runs: pd.DataFrame) -> list[str]:
    """The table, the method and any varied settings."""
    return list(runs.columns[: runs.columns.get_loc("seed")])


def write_summary(runs: pd.DataFrame, by: Sequence[str], out: Path, page: Page | None = None) -> None:
    table = summary.statistics_table(runs, by)
    shown = summary.readable(table)
    sections = [section for section in page.sections if section.lines and not section.folded] if page else []
    verdicts = [summary.escape(f"{section.title}: {' '.join(section.lines)}") + "\n" for section in sections]
    write_text(out / "summary.md", "\n".join([summary.as_markdown(shown), *verdicts]))
    write_text(out / "summary.tex", summary.as_latex(shown))
    write_table(out / "summary.xlsx", table)


def comparison_page(
    runs: pd.DataFrame, curves: Sequence[Curve | None], recipe: str | None = None
) -> tuple[Page, pd.DataFrame]:
    """The page and its paired tests. `curves` has an entry for each row of `runs`."""
    page = Page("Comparison of methods", f"{_SCORES}; network and trainer of {recipe}" if recipe else _SCORES)
    done = runs[runs["error"].isna()]
    several = done["table"].nunique() > 1
    if several:
        ranks, verdict = statistics.friedman(done)
        page.section("All tables", verdict).tables.append(ranks.sort_values().to_frame("mean rank"))
    all_tests = []
    for number, (table, rows) in enumerate(done.groupby("table", sort=False), 1):
        tests = statistics.paired_tests(rows)
        metric = statistics.main_metric(rows)
        suffix = f"_{number}" if several else ""
        section = page.section(str(table), *statistics.verdicts(rows, tests))
        section.tables.append(summary.readable(summary.statistics_table(rows, ["method"])).set_index("method"))
        if by_method := _curves_by_method(rows, curves):
            section.figure(f"convergence{suffix}", "Median and middle half of the runs", partial(_bands, by_method))
        scores = {method: values.to_numpy() for method, values in rows.groupby("method", sort=False)[metric]}
        section.figure(f"scores{suffix}", "Each run's test score", partial(_boxes, scores, METRIC_NAMES[metric]))
        page.section(f"{table}: paired tests", _TESTS, folded=True).tables.append(tests.set_index("better"))
        all_tests.append(tests.assign(table=table))
    _list_failures(page, runs)
    return page, pd.concat(all_tests)


def grid_page(runs: pd.DataFrame) -> Page:
    """For a batch that varies settings, where there is no one comparison to test."""
    page = Page("Batch of runs", _SCORES)
    for table, rows in runs.groupby("table", sort=False):
        means = summary.statistics_table(rows, label_columns(runs)[1:])
        page.section(str(table)).tables.append(summary.readable(means).set_index("method"))
    _list_failures(page, runs)
    return page


def sweep_page(table: pd.DataFrame, runs: pd.DataFrame) -> Page:
    """`table` is what `sweep` returns."""
    setting = label_columns(runs)[-1]
    measure = METRIC_NAMES[table["metric"].iloc[0]]
    best = table[table["chosen"]].iloc[0]
    seeds = counted(runs["seed"].nunique(), "seed")
    page = Page(f"Sweep of {setting}", f"{runs['table'].iloc[0]}; {seeds} on one split")
    choice = f"{setting} = {best['value']} is best on the validation rows."
    section = page.section(f"Validation {measure}", f"{choice} Its test {measure} is {best['test_mean']:.4g}.")
    section.tables.append(table.set_index("value")[["mean", "std"]].rename_axis(setting))
    section.figure(
        "sweep", "Mean and standard deviation", lambda plots, ax: plots.sweep_curve(table, setting, measure, ax)
    )
    return page


def _curves_by_method(rows: pd.DataFrame, curves: Sequence[Curve | None]) -> dict[str, list[Curve]]:
    by_method: dict[str, list[Curve]] = {}
    for index, method in rows["method"].items():
        if (curve := curves[index]) and method != "default":  # its fitness is another measure
            by_method.setdefault(method, []).append(curve)
    return by_method


def _list_failures(page: Page, runs: pd.DataFrame) -> None:
    failures = runs["error"].value_counts().head(10)
    page.section("Failed runs", *(f"{count} × {error}" for error, count in failures.items()))


def _bands(curves: dict[str, list[Curve]], plots: Any, ax: Any) -> None:
    plots.convergence_bands(curves, ax)


def _boxes(scores: dict[Any, Any], measure: str, plots: Any, ax: Any) -> None:
    plots.box_plot(scores, measure, ax)

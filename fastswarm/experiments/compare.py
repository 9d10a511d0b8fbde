"""`fastswarm.compare`: methods side by side over seeds, with equal budgets and paired tests."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from fastswarm.experiments import statistics
from fastswarm.experiments.jobs import Job
from fastswarm.experiments.planning import Plan
from fastswarm.experiments.runner import Result, execute, runs_table, warn_about_data
from fastswarm.files import StrPath, write_text
from fastswarm.report import summary
from fastswarm.report.page import Page
from fastswarm.report.run_page import METRIC_NAMES
from fastswarm.settings.experiments import DEFAULT_METHODS, sort_settings
from fastswarm.tables.writing import write_table


def compare(
    data: Any,
    methods: Sequence[Any] | str = DEFAULT_METHODS,
    *,
    out: StrPath | None = None,
    verbose: bool = False,
    **settings: Any,
) -> pd.DataFrame:
    """Run each method on `data` (a file, a DataFrame, or a list of them), and return one row per run.

    The keywords are the experiment, data and model settings of docs/parameters.md. With `out`, finished
    runs are stored there and never repeated, and the summaries and report are written there.
    `attrs["text"]` holds the summary and the verdicts.
    """
    experiment = sort_settings(settings)[0]
    plan = Plan()
    names = [plan.add_table(table, settings) for table in (data if isinstance(data, list | tuple) else [data])]
    for name in names:
        plan.add_runs(name, methods.split(",") if isinstance(methods, str) else methods, settings)
    if not plan.jobs:
        raise ValueError("give at least one table and one method")
    warn_about_data(plan.tables)
    results = execute(plan.jobs, plan.tables, experiment, out, verbose)
    runs = runs_table(plan.jobs, results, out)
    if runs["error"].isna().any():
        page, tests = _page(runs, plan.jobs, results, experiment.recipe)
        if out is not None:
            write_summary(runs, ["table", "method"] if len(names) > 1 else ["method"], Path(out), page)
            write_table(Path(out, "tests.csv"), tests)
            page.write(Path(out), experiment.figures)
        runs.attrs["text"] = page.as_text()
    return runs


def write_summary(runs: pd.DataFrame, by: Sequence[str], out: Path, page: Page | None = None) -> None:
    table = summary.statistics_table(runs, by)
    verdicts = [f"{s.title}: {' '.join(s.lines)}" for s in (page.sections if page else []) if s.lines and not s.folded]
    write_text(
        out / "summary.md",
        "\n".join([summary.as_markdown(summary.readable(table)), *(f"{summary.escape(v)}\n" for v in verdicts)]),
    )
    write_text(out / "summary.tex", summary.as_latex(summary.readable(table)))
    write_table(out / "summary.xlsx", table)


def _page(runs: pd.DataFrame, jobs: Sequence[Job], results: Sequence[Result], recipe: str) -> tuple[Page, pd.DataFrame]:
    page = Page("Comparison of methods", f"Test scores as mean ± standard deviation; network and trainer of {recipe}")
    done = runs[runs["error"].isna()]
    all_tests = []
    if several := done["table"].nunique() > 1:
        ranks, verdict = statistics.friedman(done)
        page.section("All tables", verdict).tables.append(ranks.sort_values().to_frame("mean rank"))
    for number, (table, rows) in enumerate(done.groupby("table", sort=False), 1):
        tests = statistics.paired_tests(rows)
        metric = statistics.main_metric(rows)
        suffix = f"_{number}" * several
        section = page.section(str(table), *statistics.verdicts(rows, tests))
        section.tables.append(summary.readable(summary.statistics_table(rows, ["method"])).set_index("method"))
        curves: dict[str, list[Any]] = {}
        for index in rows.index:
            if "curve" in results[index] and jobs[index].method != "default":  # its fitness is another measure
                curves.setdefault(jobs[index].method, []).append(results[index]["curve"])
        if curves:
            section.figure(f"convergence{suffix}", "Median and middle half of the runs", partial(_bands, curves))
        scores = {method: values.to_numpy() for method, values in rows.groupby("method", sort=False)[metric]}
        section.figure(f"scores{suffix}", "Each run's test score", partial(_boxes, scores, METRIC_NAMES[metric]))
        method = "Wilcoxon signed-rank tests, paired by seed. Splits of one table overlap, so p-values are approximate."
        page.section(f"{table}: paired tests", method, folded=True).tables.append(tests.set_index("better"))
        all_tests.append(tests.assign(table=table))
    failures = runs["error"].value_counts()
    page.section("Failed runs", *(f"{count} × {error}" for error, count in failures.head(10).items()))
    return page, pd.concat(all_tests)


def _bands(curves: dict[str, list[Any]], plots: Any, ax: Any) -> None:
    plots.convergence_bands(curves, ax)


def _boxes(scores: dict[Any, Any], measure: str, plots: Any, ax: Any) -> None:
    plots.box_plot(scores, measure, ax)

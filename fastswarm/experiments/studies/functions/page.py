"""The page of a study on functions."""

from collections.abc import Sequence

import pandas as pd

from fastswarm.experiments.studies.functions.origin import origin_findings
from fastswarm.experiments.studies.functions.tables import Tables
from fastswarm.experiments.studies.summaries import list_failures
from fastswarm.experiments.studies.trial import Done, curves_of, done_by_method
from fastswarm.language import clauses, tr, tr_count
from fastswarm.report.page import Page
from fastswarm.report.page_parts import plot

_FEWEST_SEEDS = 4  # for a rank-sum test to reach 0.05


def functions_page(tables: Tables, done: Sequence[Done | None], origin: pd.DataFrame) -> Page:
    """`done` has an entry for each of the runs."""
    runs = tables.finished
    seeds = runs["seed"].nunique()
    facts = [
        tr_count("{count:,} function", "{count:,} functions", runs["function"].nunique()),
        tr_count("{count:,} seed", "{count:,} seeds", seeds),
        tr("{count:,} evaluations in each run", count=int(runs["evaluations"].max())),
    ]
    page = Page(tr("Optimisers on test functions"), clauses(facts))
    page.section(tr("Findings"), *origin_findings(origin))
    if len(tables.methods) > 1:
        meaning = tr("Wins/ties/losses count the functions, by Wilcoxon rank-sum tests at 0.05, without correction.")
        section = page.section(tr("Ranks"), tables.ranks[1], meaning)
        if seeds < _FEWEST_SEEDS:
            section.lines.append(tr("With this few seeds no difference could be significant; use more seeds."))
        section.tables.append(_indexed(tables.shown_ranks()))
    page.section(tr("Best values over the seeds")).tables.append(_indexed(tables.shown_values()))
    if len(tables.methods) > 1:
        meaning = tr(
            "The p of {method} against each other method: + where it is better, - where worse.",
            method=tables.methods[-1],
        )
        page.section(tr("Rank-sum tests"), meaning).tables.append(_indexed(tables.shown_tests()))
    _add_curves(page, runs, done)
    list_failures(page, tables.runs)
    return page


def _indexed(table: pd.DataFrame) -> pd.DataFrame:
    return table.iloc[:, 1:].set_axis(pd.Index(table.iloc[:, 0])).rename_axis(columns=None)


def _add_curves(page: Page, runs: pd.DataFrame, done: Sequence[Done | None]) -> None:
    section = page.section(tr("Convergence"))
    for function, rows in runs.groupby("function", sort=False):
        if curves := curves_of(done_by_method(rows["method"].items(), done)):
            name = tr("{function}, {count} dimensions", function=function, count=rows["dimensions"].iloc[0])
            caption = tr("{name}: {text}", name=name, text=tr("Median and middle half of the runs"))
            draw = plot("convergence_bands", curves, tr("Best value − minimum"))
            section.figure(f"convergence_{function.replace(' ', '_')}", caption, draw)

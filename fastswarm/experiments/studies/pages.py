"""The pages of studies on tables, from their runs."""

from collections.abc import Sequence

import pandas as pd

from fastswarm.experiments.studies import setups, statistics
from fastswarm.experiments.studies.prediction_figures import add_prediction_figures
from fastswarm.experiments.studies.predictions import TypicalSeeds
from fastswarm.experiments.studies.store import Store
from fastswarm.experiments.studies.summaries import list_failures
from fastswarm.experiments.studies.trial import Done, curves_of, done_by_method
from fastswarm.language import clauses, marked, tr, tr_count
from fastswarm.report import summary
from fastswarm.report.page import Page
from fastswarm.report.page_parts import Section, plot
from fastswarm.report.scores import metric_name

_SCORES = marked("Test scores as mean ± standard deviation")
_TESTS = marked(
    "Wilcoxon signed-rank tests, paired by seed. They speak of repeating these runs on this table, "
    "and with a fixed split of its test rows alone."
)


def label_columns(runs: pd.DataFrame) -> list[str]:
    """The table, the method and any varied settings."""
    return list(runs.columns[: runs.columns.get_loc("seed")])


def _scores(runs: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    return summary.readable(summary.statistics_table(runs, by)).set_index(summary.heading("method"))


def comparison_page(runs: pd.DataFrame, done: Sequence[Done | None], store: Store | None) -> tuple[Page, pd.DataFrame]:
    """The page and its paired tests. `done` has an entry for each row of `runs`."""
    page = Page(tr("Comparison of methods"), tr(_SCORES))
    finished = runs[runs["error"].isna()]
    several = finished["table"].nunique() > 1
    if several:
        ranks, verdict = statistics.friedman(statistics.mean_losses(finished), tr("tables"))
        shown = ranks.sort_values().to_frame(tr("mean rank")).rename_axis(summary.heading("method"))
        page.section(tr("All tables"), verdict).tables.append(shown)
    all_tests = [
        _compare_on_table(page, rows, done, store, f"_{number}" if several else "").assign(table=table)
        for number, (table, rows) in enumerate(finished.groupby("table", sort=False), 1)
    ]
    list_failures(page, runs)
    return page, pd.concat(all_tests)


def _compare_on_table(
    page: Page, rows: pd.DataFrame, done: Sequence[Done | None], store: Store | None, suffix: str
) -> pd.DataFrame:
    """Add one table's sections, and return its tests. `suffix` ends the names of its figures."""
    by_method = done_by_method(rows["method"].items(), done)
    first_trials = {method: own[0].trial for method, own in by_method.items()}
    groups = setups.methods_by_setup(first_trials)
    tests = statistics.paired_tests(rows, searched_once=any(trial.final_only for trial in first_trials.values()))
    table = str(rows["table"].iloc[0])
    section = page.section(table, *statistics.verdicts(rows, tests), *setups.caveats(rows, groups))
    section.tables.append(_scores(rows, ["method"]))
    _add_curves(section, groups, by_method, suffix)
    metric = statistics.main_metric(rows)
    scores = {method: values.to_numpy() for method, values in rows.groupby("method", sort=False)[metric]}
    section.figure(f"scores{suffix}", tr("Each run's test score"), plot("box_plot", scores, metric_name(metric)))
    trials = [done[index] for index in rows.index]
    if store and all(own and store.predicted_columns(own.key) for own in trials):
        shown = page.section(tr("{name}: {text}", name=table, text=tr("test predictions")))
        add_prediction_figures(shown, TypicalSeeds(rows, by_method, store), metric == "accuracy", suffix)
    folded = page.section(tr("{name}: {text}", name=table, text=tr("paired tests")), tr(_TESTS), folded=True)
    worded = tests.assign(
        metric=metric_name(metric), significant=tests["significant"].map({True: tr("yes"), False: tr("no")})
    )
    folded.tables.append(worded.rename(columns=summary.heading).set_index(summary.heading("better")))
    return tests


def _add_curves(
    section: Section, groups: dict[setups.Setup, list[str]], by_method: dict[str, list[Done]], suffix: str
) -> None:
    for setup, methods in groups.items():
        if curves := curves_of({method: by_method[method] for method in methods}):
            name = f"convergence{suffix}" + (f"_setup{len(section.figures) + 1}" if section.figures else "")
            caption = clauses([tr("Median and middle half of the runs"), setup.description])
            section.figure(name, caption, plot("convergence_bands", curves, tr("Best fitness")))


def grid_page(runs: pd.DataFrame) -> Page:
    """For a batch that varies settings, where there is no one comparison to test."""
    page = Page(tr("Batch of runs"), tr(_SCORES))
    for table, rows in runs.groupby("table", sort=False):
        page.section(str(table)).tables.append(_scores(rows, label_columns(runs)[1:]))
    list_failures(page, runs)
    return page


def sweep_page(table: pd.DataFrame, runs: pd.DataFrame) -> Page:
    """`table` is what `sweep` returns."""
    setting = label_columns(runs)[-1]
    measure = metric_name(table["metric"].iloc[0])
    best = table[table["chosen"]].iloc[0]
    seeds = tr_count("{count:,} seed on one split", "{count:,} seeds on one split", runs["seed"].nunique())
    page = Page(tr("Sweep of {setting}", setting=setting), clauses([runs["table"].iloc[0], seeds]))
    choice = tr(
        "{setting} = {value} is best on the validation rows. Its test {measure} is {score:.4g}.",
        setting=setting,
        value=best["value"],
        measure=measure,
        score=best["test_mean"],
    )
    section = page.section(tr("Validation {measure}", measure=measure), choice)
    section.tables.append(
        table.set_index("value")[["mean", "std"]].rename(columns=summary.heading).rename_axis(setting)
    )
    section.figure("sweep", tr("Mean and standard deviation"), plot("sweep_curve", table, setting, measure))
    return page

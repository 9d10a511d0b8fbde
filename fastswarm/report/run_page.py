"""The report of one fit or forecast."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.report.page import Page, Section
from fastswarm.report.records import RunReport, SplitAccount
from fastswarm.report.scores import METRIC_NAMES, WHY_UNDEFINED, Metrics
from fastswarm.wording import counted

_DRAWN_TARGETS = 4
_MOST_TABLED_CLASSES = 30
_TARGET_FIGURES = {
    "predicted_against_true": "Predicted against true",
    "predicted_by_row": "Predicted and true, row by row",
    "residuals": "Residuals",
}
FIGURE_NAMES = [
    *["convergence", "diversity", "training_loss", "importance", "confusion_matrix", "class_scores", "roc"],
    *["backtest", "error_by_step", "forecast"],
    *(name + suffix for name in _TARGET_FIGURES for suffix in ["", *(f"_{n + 1}" for n in range(_DRAWN_TARGETS))]),
]


def run_page(report: RunReport) -> Page:
    page = Page(
        f"{', '.join(report.data.targets[:5])} from {PurePath(report.file).name}",
        f"{report.task.capitalize()}; {_rows_text(report)}; seed {report.seed}",
    )
    page.section("Findings", *(f"{found.finding} {found.remedy}" for found in report.findings))
    _scores(page.section("Metrics"), report)
    _regression(page, report)
    _classification(page, report)
    _forecast(page, report)
    _training(page.section("Training"), report)
    page.section("Notes on the data", *report.data.notes, *report.data.warnings, folded=True)
    members = pd.DataFrame(map(asdict, report.facts.members))
    settings = pd.DataFrame({"value": {name: str(value) for name, value in report.settings.items()}})
    page.section("Networks and settings", folded=True).tables += [members.set_axis(members.index + 1), settings]
    return page


def _rows_text(report: RunReport) -> str:
    rows = report.rows
    if report.by_fold:
        return f"{rows.test:,} rows in {len(report.by_fold)} folds"
    return f"{rows.train:,} training and {rows.test:,} test rows" if rows.test else f"{rows.train:,} rows and no test"


def _seen_text(report: RunReport, split: SplitAccount) -> str:
    if not split.saved_model_saw_all:
        return f"Split: {split.kind}. The saved model has seen the {split.saved_model_rows:,} training rows only."
    seen = f"The saved model has seen all {split.saved_model_rows:,} rows"
    if not report.rows.test:
        return f"{seen}. Training scores flatter a model; pass --k-fold 5 for an honest one."
    return f"Split: {split.kind}. {seen}; the test scores come from models that had not seen the test rows."


def _metric_table(columns: Mapping[str, Metrics]) -> pd.DataFrame:
    keys = [key for key in METRIC_NAMES if any(key in own for own in columns.values())]
    cells = {column: [own.get(key, "") for key in keys] for column, own in columns.items()}
    return pd.DataFrame(cells, [METRIC_NAMES[key] for key in keys], dtype=object)


def _scores(section: Section, report: RunReport) -> None:
    constant = "majority class" if report.task == "classification" else "mean"
    names = {"constant": f"{constant} (test)", "linear": "linear (test)"}
    own = {rows: scores.metrics for rows, scores in report.metrics.items()}
    others = {names.get(name, name): metrics for name, metrics in report.baselines.items()}
    if report.by_fold:
        own["test: deviation over folds"] = pd.DataFrame(report.by_fold, dtype=float).std().to_dict()
    if report.split:
        section.lines.append(_seen_text(report, report.split))
    section.tables.append(_metric_table(own | others))
    for key in dict.fromkeys(key for scores in report.metrics.values() for key in scores.undefined):
        section.lines.append(f"{METRIC_NAMES.get(key, key.capitalize())} is undefined where {WHY_UNDEFINED[key]}.")
    if report.test.per_target:
        section.tables.append(_metric_table(report.test.per_target).T.rename_axis("target (test)"))


def _importance(section: Section, report: RunReport, measure: str) -> None:
    if rises := report.importance:
        section.figure("importance", "Permutation importance", lambda plots, ax: plots.importance(rises, measure, ax))


def _regression(page: Page, report: RunReport) -> None:
    if not report.sample:
        return
    section = page.section("Test rows")
    names = report.data.targets
    true = np.array(report.sample.true)
    predicted = np.array(report.sample.predicted)
    sampled = f" ({len(true):,} evenly spaced rows)" if len(true) < report.rows.test else ""

    def draw(figure: str, index: int, plots: Any, ax: Any) -> None:
        getattr(plots, figure)(true[:, index], predicted[:, index], names[index], ax)

    for index in range(min(len(names), _DRAWN_TARGETS)):
        suffix = f"_{index + 1}" if len(names) > 1 else ""
        for figure, caption in _TARGET_FIGURES.items():
            section.figure(figure + suffix, caption + sampled, partial(draw, figure, index))
    _importance(section, report, "RMSE")


def _classification(page: Page, report: RunReport) -> None:
    if not report.test.per_class:
        return
    section = page.section("Test rows")
    per_class = {label: asdict(scores) for label, scores in report.test.per_class.items()}
    counts = report.test.confusion_matrix
    labels = list(per_class)
    section.tables.append(pd.DataFrame.from_dict(per_class, orient="index").rename(columns={"f1": "F1"}))
    if len(labels) <= _MOST_TABLED_CLASSES:
        section.lines.append("The confusion matrix has a row for each true class and a column for each predicted one.")
        section.tables.append(_confusion_table(counts, labels))
    section.figure("confusion_matrix", "Confusion matrix", lambda plots, ax: plots.confusion_matrix(counts, labels, ax))
    section.figure("class_scores", "Scores by class", lambda plots, ax: plots.class_scores(per_class, ax))
    if report.roc:
        section.figure("roc", "ROC, each class against the rest", lambda plots, ax: plots.stored_roc(report.roc, ax))
    _importance(section, report, "error rate")


def _confusion_table(counts: list[list[int]], labels: list[str]) -> pd.DataFrame:
    """Long labels head the columns by number."""
    if sum(map(len, labels)) <= 40:
        return pd.DataFrame(counts, labels, labels)
    numbers = [f"({number})" for number in range(1, len(labels) + 1)]
    return pd.DataFrame(counts, [f"{number} {label}" for number, label in zip(numbers, labels, strict=True)], numbers)


def _forecast(page: Page, report: RunReport) -> None:
    series = report.series
    backtest = report.backtest
    if not (series and backtest):
        return
    (name,) = report.data.targets
    horizon = report.settings["horizon"]
    lags = f"1 to {len(series.lags)}" if series.lags[-1] == len(series.lags) else ", ".join(map(str, series.lags))
    section = page.section(
        "Forecast", f"Horizon {horizon}; lags {lags}; season {series.season}; step {series.step or 'one row'}."
    )
    lines = {"true": backtest.true, "model": backtest.model}
    caption = f"Backtest, {counted(horizon, 'step')} ahead"
    section.figure("backtest", caption, lambda plots, ax: plots.backtest(backtest.time, lines, name, ax))
    section.figure("error_by_step", "Backtest error by step", lambda plots, ax: plots.error_by_step(report.by_step, ax))
    if report.recent and report.future:
        recent = asdict(report.recent)
        future = {part: values for part, values in asdict(report.future).items() if values}
        section.figure("forecast", "The future", lambda plots, ax: plots.forecast(recent, future, name, ax))


def _training(section: Section, report: RunReport) -> None:
    history = report.history
    curve = report.loss
    facts = report.facts
    networks = ", ".join(dict.fromkeys(member.network for member in facts.members))
    section.lines.append(f"{facts.evaluations:,} evaluations; {counted(len(facts.members), 'network')}: {networks}.")
    if facts.log_targets:
        section.lines.append(f"The networks learned the logarithm of {counted(facts.log_targets, 'target')}.")
    if facts.selected_features:
        section.lines.append(f"Selected features: {', '.join(facts.selected_features)}.")
    if history["generation"]:
        section.figure("convergence", "Search convergence", lambda plots, ax: plots.convergence(history, ax))
        section.figure("diversity", "Swarm diversity", lambda plots, ax: plots.diversity(history, ax))
    if curve.epoch:
        section.figure(
            "training_loss", "Final training", lambda plots, ax: plots.training_loss(curve.loss, curve.epoch, ax)
        )

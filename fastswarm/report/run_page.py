"""The report of one fit or forecast."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.report.page import Page, Section
from fastswarm.report.records import MOST_DRAWN, Life, RunReport, SeriesAccount, SplitAccount, TrackAccount
from fastswarm.report.scores import METRIC_NAMES, WHY_UNDEFINED, Metrics
from fastswarm.wording import counted

_MOST_TABLED_CLASSES = 30
_TARGET_FIGURES = {
    "predicted_against_true": "Predicted against true",
    "predicted_by_row": "Predicted and true, row by row",
    "residuals": "Residuals",
}
_SUFFIXES = ["", *(f"_{number + 1}" for number in range(MOST_DRAWN))]
FIGURE_NAMES = [
    *["convergence", "diversity", "training_loss", "importance", "confusion_matrix", "class_scores", "roc"],
    *["error_by_step", "waveforms", "spectra"],
    *(name + suffix for name in [*_TARGET_FIGURES, "backtest", "forecast", "life"] for suffix in _SUFFIXES),
]


def run_page(report: RunReport) -> Page:
    page = Page(
        f"{', '.join(report.data.targets[:5])} from {PurePath(report.file).name}",
        f"{report.task.capitalize()}; {_rows_text(report)}; seed {report.seed}",
    )
    page.section("Findings", *(f"{found.finding} {found.remedy}" for found in report.findings))
    _scores(page.section("Metrics"), report)
    _recordings(page, report)
    _lives(page, report)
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
        section.lines += filter(None, [_seen_text(report, report.split), report.split_meaning])
    section.tables.append(_metric_table(own | others))
    for key in dict.fromkeys(key for scores in report.metrics.values() for key in scores.undefined):
        section.lines.append(f"{METRIC_NAMES.get(key, key.capitalize())} is undefined where {WHY_UNDEFINED[key]}.")
    if report.test.per_target:
        section.tables.append(_metric_table(report.test.per_target).T.rename_axis("target (test)"))


def _importance(section: Section, report: RunReport, measure: str) -> None:
    if rises := report.importance:
        section.figure("importance", "Permutation importance", lambda plots, ax: plots.importance(rises, measure, ax))


def _recordings(page: Page, report: RunReport) -> None:
    if not (signals := report.signals):
        return
    rate = f"at {signals.rate:g} Hz" if signals.rate else "of an unknown rate, so frequencies are in cycles per window"
    channels = counted(len(signals.channels), "channel")
    section = page.section(
        "Recordings", f"{channels} {rate}; windows of {signals.window:,} samples, every {signals.step:,}."
    )
    if signals.classes:
        section.figure(
            "waveforms", "A window of each class, with its RMS", lambda plots, ax: plots.waveforms(signals, ax)
        )
        section.figure("spectra", "Each class's mean spectrum", lambda plots, ax: plots.spectra(signals, ax))


def _lives(page: Page, report: RunReport) -> None:
    section = page.section("Remaining life")
    side = "Test" if report.rows.test else "Training"

    def draw(life: Life, plots: Any, ax: Any) -> None:
        plots.remaining_life(life, ax)

    for number, life in enumerate(report.lives, 1):
        section.figure(f"life_{number}", f"{side} machine {life.machine}", partial(draw, life))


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

    for index in range(min(len(names), MOST_DRAWN)):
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


def series_text(series: SeriesAccount, targets: Sequence[str]) -> str:
    parts = [
        f"target {', '.join(targets)}",
        f"{series.count:,} series by {series.group}" if series.group else "",
        f"dates from {', '.join(series.dates)}" if series.dates else "",
        f"step {series.step}" if series.step else "no dates, so a step is a row",
        f"season {series.season}" if series.season > 1 else "no season",
        f"past inputs {', '.join(series.past_inputs)}" if series.past_inputs else "",
        f"known inputs {', '.join(series.known_inputs)}" if series.known_inputs else "",
        "" if series.past_inputs or series.known_inputs else "no other inputs",
    ]
    return "; ".join(filter(None, parts))


def _forecast(page: Page, report: RunReport) -> None:
    if not (series := report.series):
        return
    lags = f"1 to {len(series.lags)}" if series.lags[-1] == len(series.lags) else ", ".join(map(str, series.lags))
    section = page.section(
        "Forecast", f"Horizon {report.settings['horizon']}; {series_text(series, report.data.targets)}; lags {lags}."
    )
    if series.correction_weights:
        weights = ", ".join(f"{weight:.0%}" for weight in series.correction_weights[:20])
        section.lines.append(f"Share of the networks' correction that held-out steps support: {weights}.")
    if series.is_refitted:
        section.lines.append(
            "The saved model has seen all the steps; the scores come from one that had not seen the test."
        )
    section.figure("error_by_step", "Backtest error by step", lambda plots, ax: plots.error_by_step(report.by_step, ax))
    for number, track in enumerate(report.tracks, 1):
        _track(section, track, f"_{number}" if len(report.tracks) > 1 else "")


def _track(section: Section, track: TrackAccount, suffix: str) -> None:
    backtest = track.backtest
    lines = {"true": backtest.true, "model": backtest.model}
    caption = f"Backtest, {counted(track.steps_ahead, 'step')} ahead"
    section.figure(f"backtest{suffix}", caption, lambda plots, ax: plots.backtest(backtest.time, lines, track.name, ax))
    if track.future:
        recent = asdict(track.recent)
        future = {part: values for part, values in asdict(track.future).items() if values}
        section.figure(
            f"forecast{suffix}", "The future", lambda plots, ax: plots.forecast(recent, future, track.name, ax)
        )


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

"""The report of one fit or forecast, from the content of its report.json."""

from functools import partial
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.report.page import Page, Section
from fastswarm.report.records import read_record

Content = dict[str, Any]
METRIC_NAMES = {
    "mae": "MAE",
    "mse": "MSE",
    "rmse": "RMSE",
    "r2": "R²",
    "mape": "MAPE (%)",
    "mbe": "MBE",
    "rpd": "RPD",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "macro_f1": "macro F1",
}
_DRAWN_TARGETS = 4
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


def redraw(folder: Path, figures: str) -> list[str]:
    """Write a run's report and figures again; returns notes for the user."""
    path = folder / "report.json"
    if not path.exists():
        raise FileNotFoundError(f"{folder} is not the folder of a fit or forecast: it has no report.json")
    try:
        return run_page(read_record(path)).write(folder, figures)
    except (KeyError, TypeError, IndexError) as error:
        raise ValueError(f"{path} is damaged ({error!r})") from error


def run_page(content: Content) -> Page:
    rows = content["rows"]
    data = content["data"]
    page = Page(
        f"{', '.join(data['targets'][:5])} from {PurePath(content['file']).name}",
        f"{content['task'].capitalize()}; {rows['train']:,} training and {rows['test']:,} test rows; "
        f"seed {content['seed']}",
    )
    page.section("Findings", *(f"{found['finding']} {found['remedy']}" for found in content["findings"]))
    _scores(page.section("Metrics"), content)
    {"regression": _regression, "classification": _classification, "forecast": _forecast}[content["task"]](
        page, content
    )
    _training(page.section("Training"), content)
    page.section("Notes on the data", *data["notes"], *data["warnings"], folded=True)
    members = pd.DataFrame(content["facts"]["members"])
    settings = pd.DataFrame({"value": {name: str(value) for name, value in content["settings"].items()}})
    page.section("Networks and settings", folded=True).tables += [members.set_axis(members.index + 1), settings]
    return page


def _metric_table(columns: dict[str, dict[str, Any]]) -> pd.DataFrame:
    keys = [key for key in METRIC_NAMES if key in next(iter(columns.values()))]
    return pd.DataFrame({name: {METRIC_NAMES[key]: values[key] for key in keys} for name, values in columns.items()})


def _scores(section: Section, content: Content) -> None:
    constant = "majority class" if content["task"] == "classification" else "mean"
    names = {"constant": f"{constant} (test)", "linear": "linear (test)"}
    others = {names.get(name, name): values for name, values in content.get("baselines", {}).items()}
    section.tables.append(_metric_table(content["metrics"] | others))
    reasons = {key: why for metrics in content["metrics"].values() for key, why in metrics.get("undefined", {}).items()}
    section.lines += [
        f"{METRIC_NAMES.get(key, key.capitalize())} is undefined where {why}." for key, why in reasons.items()
    ]
    if per_target := content["metrics"]["test"].get("per_target"):
        section.tables.append(_metric_table(per_target).T.rename_axis("target (test)"))


def _importance(section: Section, content: Content, measure: str) -> None:
    if rises := content.get("importance"):
        section.figure("importance", "Permutation importance", lambda plots, ax: plots.importance(rises, measure, ax))


def _regression(page: Page, content: Content) -> None:
    section = page.section("Test rows")
    names = content["data"]["targets"]
    true, predicted = (np.array(content["sample"][key]) for key in ("true", "predicted"))
    sampled = f" ({len(true):,} evenly spaced rows)" * (len(true) < content["rows"]["test"])

    def draw(figure: str, index: int, plots: Any, ax: Any) -> None:
        getattr(plots, figure)(true[:, index], predicted[:, index], names[index], ax)

    for index in range(min(len(names), _DRAWN_TARGETS)):
        for figure, caption in _TARGET_FIGURES.items():
            section.figure(figure + f"_{index + 1}" * (len(names) > 1), caption + sampled, partial(draw, figure, index))
    _importance(section, content, "RMSE")


def _classification(page: Page, content: Content) -> None:
    section = page.section("Test rows")
    test = content["metrics"]["test"]
    per_class = test["per_class"]
    counts = test["confusion_matrix"]
    labels = list(per_class)
    section.tables.append(pd.DataFrame.from_dict(per_class, orient="index").rename(columns={"f1": "F1"}))
    if len(labels) <= 30:
        section.lines.append("The confusion matrix has a row for each true class and a column for each predicted one.")
        numbered = sum(map(len, labels)) > 40
        rows = [f"({n}) {label}" for n, label in enumerate(labels, 1)] if numbered else labels
        section.tables.append(pd.DataFrame(counts, rows, [row.split()[0] for row in rows] if numbered else labels))
    section.figure("confusion_matrix", "Confusion matrix", lambda plots, ax: plots.confusion_matrix(counts, labels, ax))
    section.figure("class_scores", "Scores by class", lambda plots, ax: plots.class_scores(per_class, ax))
    if content["roc"]:
        section.figure(
            "roc", "ROC, each class against the rest", lambda plots, ax: plots.stored_roc(content["roc"], ax)
        )
    _importance(section, content, "error rate")


def _forecast(page: Page, content: Content) -> None:
    series = content["series"]
    (name,) = content["data"]["targets"]
    horizon = content["settings"]["horizon"]
    lags = series["lags"]
    lag_text = f"1 to {len(lags)}" if lags[-1] == len(lags) else ", ".join(map(str, lags))
    section = page.section(
        "Forecast",
        f"Horizon {horizon}; lags {lag_text}; season {series['season']}; step {series['step'] or 'one row'}.",
    )
    lines = {key: content["backtest"][key] for key in ("true", "model")}
    caption = f"Backtest, {horizon} step{'s' * (horizon > 1)} ahead"
    section.figure("backtest", caption, lambda plots, ax: plots.backtest(content["backtest"]["time"], lines, name, ax))
    section.figure(
        "error_by_step", "Backtest error by step", lambda plots, ax: plots.error_by_step(content["by_step"], ax)
    )
    if future := content.get("future"):
        section.figure("forecast", "The future", lambda plots, ax: plots.forecast(content["recent"], future, name, ax))


def _training(section: Section, content: Content) -> None:
    history = content["history"]
    loss = content["loss"]
    facts = content["facts"]
    networks = ", ".join(dict.fromkeys(member["network"] for member in facts["members"]))
    count = len(facts["members"])
    section.lines.append(f"{facts['evaluations']:,} evaluations; {count} network{'s' * (count > 1)}: {networks}.")
    if "selected_features" in facts:
        section.lines.append(f"Selected features: {', '.join(facts['selected_features'])}.")
    if history["generation"]:
        section.figure("convergence", "Search convergence", lambda plots, ax: plots.convergence(history, ax))
        section.figure("diversity", "Swarm diversity", lambda plots, ax: plots.diversity(history, ax))
    if loss["epoch"]:
        section.figure(
            "training_loss", "Final training", lambda plots, ax: plots.training_loss(loss["loss"], loss["epoch"], ax)
        )

"""A report's section on a forecast."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from fastswarm.language import clauses, listed, tr, tr_count
from fastswarm.report.page import Page
from fastswarm.report.page_parts import Section, plot
from fastswarm.report.records import RunReport, SeriesAccount, TrackAccount
from fastswarm.report.scores import forecast_name


def series_text(series: SeriesAccount, targets: Sequence[str]) -> str:
    parts = [
        tr("target {names}", names=listed(targets)),
        tr("{count:,} series by {group}", count=series.count, group=series.group) if series.group else "",
        tr("dates from {names}", names=listed(series.dates)) if series.dates else "",
        tr("step {step}", step=series.step) if series.step else tr("no dates, so a step is a row"),
        tr("season {steps}", steps=series.season) if series.season > 1 else tr("no season"),
        tr("past inputs {names}", names=listed(series.past_inputs)) if series.past_inputs else "",
        tr("known inputs {names}", names=listed(series.known_inputs)) if series.known_inputs else "",
        "" if series.past_inputs or series.known_inputs else tr("no other inputs"),
    ]
    return clauses(parts)


def add_forecast(page: Page, report: RunReport) -> None:
    if not (series := report.series):
        return
    are_all_lags = series.lags[-1] == len(series.lags)
    summary = tr(
        "Horizon {horizon}; {series}; lags {lags}.",
        horizon=report.settings["horizon"],
        series=series_text(replace(series, step=report.translated(series.step or "")), report.data.targets),
        lags=tr("1 to {last}", last=len(series.lags)) if are_all_lags else listed(series.lags),
    )
    section = page.section(tr("Forecast"), summary)
    if series.correction_weights:
        shares = listed(f"{weight:.0%}" for weight in series.correction_weights[:20])
        section.lines.append(
            tr("Share of the networks' correction that held-out steps support: {shares}.", shares=shares)
        )
    if series.is_refitted:
        section.lines.append(
            tr("The saved model has seen all the steps; the scores come from one that had not seen the test.")
        )
    errors = {forecast_name(name): own for name, own in report.by_step.items()}
    section.figure("error_by_step", tr("Backtest error by step"), plot("error_by_step", errors))
    for number, track in enumerate(report.tracks, 1):
        _add_track(section, track, f"_{number}" if len(report.tracks) > 1 else "")


def _add_track(section: Section, track: TrackAccount, suffix: str) -> None:
    backtest = track.backtest
    lines = {tr("true"): backtest.true, tr("model"): backtest.model}
    caption = tr_count("Backtest, {count:,} step ahead", "Backtest, {count:,} steps ahead", track.steps_ahead)
    section.figure(f"backtest{suffix}", caption, plot("backtest", backtest.time, lines, track.name))
    if track.future:
        future = {part: values for part, values in asdict(track.future).items() if values}
        section.figure(
            f"forecast{suffix}", tr("The future"), plot("forecast", asdict(track.recent), future, track.name)
        )

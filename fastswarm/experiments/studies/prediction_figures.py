"""The figures that set methods' predictions side by side."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from fastswarm.experiments.metrics import classification_scores, regression_scores
from fastswarm.experiments.runs.columns import STEPS_AHEAD
from fastswarm.experiments.studies.predictions import Answers, TypicalSeeds
from fastswarm.language import tr
from fastswarm.report.page_parts import Drawing, Section, plot
from fastswarm.report.records import MOST_DRAWN, MOST_POINTS
from fastswarm.sampling import thinned
from fastswarm.tables.cells import label_text

_OVERLAID_ROWS = 60


def add_prediction_figures(section: Section, seeds: TypicalSeeds, classifies: bool, suffix: str) -> None:
    """`suffix` ends their names."""
    medians = seeds.medians()
    section.figure_remarks.append(tr("Unless its caption names a seed, a figure shows each method's median seed."))
    first = next(iter(medians.values()))
    if STEPS_AHEAD in first.rows:
        section.figure_remarks.append(tr("The forecasts shown are those of the furthest step ahead."))
    if classifies:
        _of_classes(section, medians, suffix)
        return
    has_same_rows = all(np.array_equal(own.pair()[0], first.pair()[0]) for own in medians.values())
    shared = medians if has_same_rows else seeds.of_one_split()
    for target in range(min(len(first.targets), MOST_DRAWN)):
        own_suffix = suffix + (f"_target{target + 1}" if len(first.targets) > 1 else "")
        _overlay(section, shared, target, own_suffix, names_seed=not has_same_rows)
        _of_numbers(section, medians, target, own_suffix)


def _title(method: str, answers: Answers) -> str:
    return tr("{method} (seed {seed})", method=method, seed=answers.seed)


def _sample(pair: tuple[np.ndarray, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    rows = thinned(len(pair[0]), MOST_POINTS)
    return pair[0][rows], pair[1][rows]


def _overlay(section: Section, shared: Mapping[str, Answers], target: int, suffix: str, names_seed: bool) -> None:
    if not shared:
        return
    first = next(iter(shared.values()))
    true = first.pair(target)[0]
    pairs = {method: own.pair(target) for method, own in shared.items()}
    predictions = {method: pair[1][:_OVERLAID_ROWS] for method, pair in pairs.items() if np.array_equal(pair[0], true)}
    caption = tr("The first {rows} test rows", rows=min(len(true), _OVERLAID_ROWS))
    if names_seed:
        caption = tr("{caption} of seed {seed}, the nearest to every method's median", caption=caption, seed=first.seed)
    draw = plot("overlay", true[:_OVERLAID_ROWS], predictions, first.targets[target])
    section.figures.append(Drawing(f"predictions{suffix}", caption, [draw], is_wide=True))


def _of_numbers(section: Section, medians: Mapping[str, Answers], target: int, suffix: str) -> None:
    pairs = {method: own.pair(target) for method, own in medians.items()}
    panels = []
    for method, own in medians.items():
        scores = regression_scores(*pairs[method]).metrics
        remark = f"RMSE = {scores['rmse']:.4g}" + ("" if scores["r2"] is None else f"\nR² = {scores['r2']:.4f}")
        sample = _sample(pairs[method])
        title = _title(method, own)
        panels.append(plot("predicted_against_true", *sample, own.targets[target], title=title, remark=remark))
    caption = tr("Predicted against true")
    section.figures.append(Drawing(f"scatter{suffix}", caption, panels, shares_scales=True))
    errors = {method: np.subtract(*_sample(pair)[::-1]) for method, pair in pairs.items()}
    section.figure(f"errors{suffix}", tr("Distribution of the errors"), plot("error_distributions", errors))
    if all(np.ptp(true) > 0 for true, _ in pairs.values()):
        caption = tr("Taylor diagram; the dotted arcs show the relative centred RMSE")
        section.figure(f"taylor{suffix}", caption, plot("taylor_diagram", pairs))


def _of_classes(section: Section, medians: Mapping[str, Answers], suffix: str) -> None:
    classes = pd.Index(np.concatenate([side for own in medians.values() for side in own.pair()])).unique().sort_values()
    labels = np.array(list(map(label_text, classes)), object)
    matrices = []
    rows = []
    for method, own in medians.items():
        true, predicted = map(classes.get_indexer, own.pair())
        scores = classification_scores(true, predicted, np.arange(len(classes)))
        title = tr(
            "{method} (seed {seed}): {share:.1%}", method=method, seed=own.seed, share=scores.metrics["accuracy"]
        )
        matrices.append(plot("confusion_matrix", scores.confusion_matrix, labels, title=title))
        rows.append(plot("classes_by_row", *_sample((labels[true], labels[predicted])), title=_title(method, own)))
    section.figures += [
        Drawing(f"confusion_matrices{suffix}", tr("Confusion matrices, with the accuracy"), matrices),
        Drawing(f"classes_by_row{suffix}", tr("Predicted and true, row by row"), rows),
    ]

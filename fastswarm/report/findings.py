"""Plain statements about a run, each with its remedy. A rule gives nothing unless it is true."""

from collections.abc import Iterator
from typing import Any

import numpy as np

Content = dict[str, Any]


def findings(content: Content) -> list[dict[str, str]]:
    rules = _stopped, _stalled, _on_bounds, _diverged, _overfits, _missed_class, _no_gain, _far_outside
    return [{"finding": finding, "remedy": remedy} for rule in rules for finding, remedy in rule(content)]


def _stopped(content: Content) -> Iterator[tuple[str, str]]:
    if cause := {"interrupt": "was interrupted", "max_time": "ran out of time"}.get(content["facts"]["stopped_by"]):
        yield f"Training {cause}; this is the best model so far.", "Allow more time, or pass --effort fast."


def _stalled(content: Content) -> Iterator[tuple[str, str]]:
    history = content["history"]
    best = np.array(history["best_fitness"], float)
    generations = history["generation"]
    if len(best) > 10 and len(set(history["subset"])) == 1:
        last_gain = generations[int(np.argmax(best <= best[-1] + 1e-3 * abs(best[-1])))]
        if last_gain <= generations[-1] / 5:
            is_pso = "pso" in str(content["settings"]["search"])
            remedy = "--inertia 0.75,0.5, --population 40, or --c1 2 --c2 1" if is_pso else "a larger --population"
            yield (
                f"The search stalled early: nothing improved after generation {last_gain} of {generations[-1]}.",
                f"Try {remedy}; or save time with fewer --generations.",
            )


def _on_bounds(content: Content) -> Iterator[tuple[str, str]]:
    if (share := content["facts"]["share_on_bounds"]) > 0.2:
        yield f"{share:.0%} of the individuals' weights sit on the bounds.", "Widen --weight-bounds."


def _diverged(content: Content) -> Iterator[tuple[str, str]]:
    facts = content["facts"]
    if facts["final_diverged"]:
        yield "The final training diverged, so earlier weights were kept.", "Lower --learning-rate."
    elif facts["diverged"] > 0.1 * facts["evaluations"]:
        yield (
            f"Training diverged for {facts['diverged']} of {facts['evaluations']} individuals.",
            "Lower --learning-rate.",
        )


def _overfits(content: Content) -> Iterator[tuple[str, str]]:
    train = content["metrics"].get("train")
    test = content["metrics"]["test"]
    key = "accuracy" if content["task"] == "classification" else "r2"
    if train and None not in (train[key], test[key]):
        gap = train[key] - test[key]
        name = key.replace("r2", "R²")
        if gap > 0.12 and 1 - test[key] > 1.5 * (1 - train[key]):
            yield (
                f"The model overfits: {name} is {train[key]:.2f} on training rows but {test[key]:.2f} on test rows.",
                "Judge it by the test figure. More rows, a larger --alpha or fewer --epochs narrow the gap.",
            )


def _missed_class(content: Content) -> Iterator[tuple[str, str]]:
    test = content["metrics"]["test"]
    classes = test.get("per_class", {})
    missed = [
        label for label, s in classes.items() if s["support"] >= 2 and s["recall"] < min(0.5, test["accuracy"] - 0.3)
    ]
    if missed:
        listed = ", ".join(f"{label} ({classes[label]['recall']:.0%})" for label in missed[:8])
        yield (
            f"Accuracy of {test['accuracy']:.0%} hides a missed class. Recall is low for: {listed}.",
            "Pass --class-weight balanced or --oversample, or collect more rows of it.",
        )


def _no_gain(content: Content) -> Iterator[tuple[str, str]]:
    test = content["metrics"]["test"]
    classifies = content["task"] == "classification"
    names = {"constant": "the majority class" if classifies else "the mean", "linear": "a linear model"}
    for name, other in content.get("baselines", {}).items():
        if other["accuracy"] >= test["accuracy"] if classifies else other["rmse"] <= test["rmse"]:
            is_model = name in {"linear", "ridge autoregression"}
            yield (
                f"The model is no better than {names.get(name, f'the {name} forecast')} on the test rows.",
                "The simpler model may be all that this data needs; the compare command checks this over seeds."
                if is_model
                else "Check the target, and whether the inputs can tell it at all.",
            )
            return


def _far_outside(content: Content) -> Iterator[tuple[str, str]]:
    if lines := content.get("far_outside"):
        yield (
            f"Test rows far outside the training range may sway the metrics: {len(lines):,}, from line {lines[0]}.",
            "Check them for typing errors; leave one out with --skip-lines.",
        )

"""Choose an alarm's threshold on held-out rows, for a recall or for the least cost."""

from dataclasses import dataclass, replace

import numpy as np
import scipy  # which imports `optimize` only when it is used
from scipy import special

from fastswarm.model.alarm import Alarm
from fastswarm.settings.network import ClassifierSettings
from fastswarm.tables.cells import label_text
from fastswarm.tables.labels import Categories, label_key

_CLEARLY_RARER = 1 / 3  # of the rows
_CONFIDENCE = 0.8  # that new rows give at least the recall
_LARGEST_LOGIT = 16.0  # as far as float32 probabilities tell


@dataclass(frozen=True, eq=False)
class AlarmGoal:
    index: int
    min_recall: float | None
    costs: tuple[float, float] | None  # of a missed alarm, and of a false one
    row_weights: np.ndarray | None = None  # the user's, without any for the classes

    def among(self, rows: np.ndarray) -> AlarmGoal:
        return self if self.row_weights is None else replace(self, row_weights=self.row_weights[rows])


def alarm_goal(
    settings: ClassifierSettings, labels: np.ndarray, classes: np.ndarray, row_weights: np.ndarray | None
) -> AlarmGoal | None:
    if settings.min_recall is None and settings.costs is None:
        if settings.alarm is not None:
            raise ValueError("alarm names the class for min_recall or costs; give one of those")
        return None
    if settings.min_recall and settings.costs:
        raise ValueError("min_recall and costs would each set the threshold; choose one")
    if len(classes) != 2:
        raise ValueError(f"min_recall and costs are for two classes, not {len(classes)}; use class_weight")
    index = _alarm_index(settings.alarm, [label_text(label) for label in classes], np.mean(labels))
    if settings.min_recall:
        _allowed_misses(int(np.sum(labels == index)), settings.min_recall)  # refuses before any training
    return AlarmGoal(index, settings.min_recall, settings.costs, row_weights)


def _alarm_index(named: object, names: list[str], second_share: float) -> int:
    if named is not None:
        if (index := Categories(names).code(label_text(named))) < 0:
            raise ValueError(f"alarm names {named!r}, but the classes are {names[0]!r} and {names[1]!r}")
        return index
    if min(second_share, 1 - second_share) < _CLEARLY_RARER:
        return int(second_share < 0.5)
    if list(map(label_key, names)) == ["0", "1"]:
        return 1
    raise ValueError(f"neither {names[0]!r} nor {names[1]!r} is rare; name the one to catch with --alarm (alarm=)")


def choose_alarm(goal: AlarmGoal, is_event: np.ndarray, probabilities: np.ndarray) -> Alarm:
    """Both arrays, and the goal's weights, are of held-out rows."""
    if is_event.all() or not is_event.any():
        raise ValueError("the held-out rows have only one class, so they cannot set the alarm's threshold")
    weights = np.ones(len(is_event)) if goal.row_weights is None else goal.row_weights
    probabilities = probabilities.clip(0, 1)
    if goal.costs:
        threshold = _for_costs(goal.costs, is_event, probabilities, weights)
    else:
        assert goal.min_recall
        threshold = _for_recall(goal.min_recall, probabilities[is_event], weights[is_event])
    is_raised = probabilities >= threshold
    caught = weights[is_raised & is_event].sum()
    precision = float(caught / weights[is_raised].sum()) if is_raised.any() else None
    return Alarm(goal.index, threshold, int(is_event.sum()), float(caught / weights[is_event].sum()), precision)


def _for_recall(recall: float, probabilities: np.ndarray, weights: np.ndarray) -> float:
    events = round(weights.sum() ** 2 / (weights**2).sum())  # Kish's effective number
    order = probabilities.argsort()
    missed_shares = weights[order].cumsum() / weights.sum()
    return float(probabilities[order][missed_shares.searchsorted((_allowed_misses(events, recall) + 1e-6) / events)])


def _allowed_misses(events: int, recall: float) -> int:
    """Fewer than the recall allows, since the threshold is fitted to these events and has to hold for others."""
    if recall > events / (events + 1):
        most = 1000 * events // (events + 1) / 1000
        raise ValueError(f"{events} held-out rows of the alarm's class support a min_recall of at most {most:.3f}")
    chances = special.bdtrc(np.arange(events), events, 1 - recall)
    return max(0, int(np.count_nonzero(chances >= _CONFIDENCE)) - 1)


def _for_costs(
    costs: tuple[float, float], is_event: np.ndarray, probabilities: np.ndarray, weights: np.ndarray
) -> float:
    """Where the odds break even, once they are scaled to expect as many events as these rows have.

    The cheapest cut on the rows themselves would follow the luck of a few.
    """
    logits = special.logit(probabilities).clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)
    events = weights[is_event].sum()
    shift = scipy.optimize.brentq(lambda shift: (weights * special.expit(logits + shift)).sum() - events, -100, 100)
    missed, false = costs
    return float(special.expit(np.log(false) - np.log(missed) - shift))

"""ROC curves, reduced to a fixed number of points."""

from collections.abc import Sequence

import numpy as np

from fastswarm.report.records import RocCurve

_MOST_CLASSES = 10
_MOST_POINTS = 200


def roc_curves(true: np.ndarray, probabilities: np.ndarray, labels: Sequence[str]) -> dict[str, RocCurve]:
    """One-against-rest curves of the largest classes. `true` holds indices into `labels`."""
    from sklearn.metrics import auc, roc_curve  # noqa: PLC0415 (slow to import)

    counts = np.bincount(true[true >= 0], minlength=len(labels))
    curves = {}
    for index in np.sort(np.argsort(-counts, kind="stable")[:_MOST_CLASSES]):
        if 0 < counts[index] < len(true):
            false_rate, true_rate, _ = roc_curve(true == index, probabilities[:, index])
            travelled = false_rate + true_rate
            thinned = np.searchsorted(travelled, np.linspace(0, 2, _MOST_POINTS))
            kept = np.arange(len(travelled)) if len(travelled) <= _MOST_POINTS else np.unique(thinned)
            area = float(auc(false_rate, true_rate))
            curves[labels[index]] = RocCurve(false_rate[kept].tolist(), true_rate[kept].tolist(), area)
    return curves

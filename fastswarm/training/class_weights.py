"""Row weights from the `class_weight` setting."""

import numpy as np

from fastswarm.settings.network import ClassifierSettings
from fastswarm.tables.cells import label_text


def weigh_classes(
    settings: ClassifierSettings, labels: np.ndarray, classes: np.ndarray, row_weights: np.ndarray | None = None
) -> np.ndarray | None:
    """`row_weights` times the weight of each row's class. `labels` are indices into `classes`."""
    if settings.class_weight is None:
        return row_weights
    if settings.class_weight != "balanced":
        by_class = _as_given(settings.class_weight, classes)
    elif settings.oversample:
        raise ValueError("class_weight='balanced' and oversample would each undo the imbalance; choose one")
    else:
        sizes = np.bincount(labels, row_weights, len(classes))
        by_class = np.divide(1, sizes, out=np.zeros(len(sizes)), where=sizes > 0)
    return by_class[labels] if row_weights is None else by_class[labels] * row_weights


def _as_given(by_label: dict[object, float], classes: np.ndarray) -> np.ndarray:
    given = {label_text(label): weight for label, weight in by_label.items()}
    names = [label_text(label) for label in classes]
    # A fold of a cross-validation may lack a class, so extra labels are fine once every class has its weight.
    unknown = given.keys() - names
    if unknown and set(names) - given.keys():
        raise ValueError(f"class_weight names {min(unknown)!r}, which is not among the classes")
    return np.array([given.get(name, 1.0) for name in names])

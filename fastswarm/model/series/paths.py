"""Forecasts from an excerpt: the backbone's, plus the networks' correction."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.columns import Columns
from fastswarm.model.committee import Committee
from fastswarm.model.series.backbone import Backbone, View
from fastswarm.model.series.shape import WindowShape
from fastswarm.model.series.taps import Taps
from fastswarm.model.series.windows import Excerpt


@dataclass(frozen=True, eq=False)
class Correction:
    """Networks that predict what the backbones miss, in each window's scale."""

    taps: Taps
    committee: Committee
    limits: np.ndarray  # [feature, and last the output][lowest, highest]: networks do not extrapolate well
    weights: np.ndarray  # for each target, the share of it to use

    def fits(self, shape: WindowShape) -> bool:
        head = self.committee.head
        features = self.taps.count(shape)
        return (
            self.taps.fits(shape)
            and not head.classes
            and head.outputs * self.taps.rows == shape.outputs
            and all(member.inputs["column"].max() < features for member in self.committee.members)
            and self.limits.shape == (features + 1, 2)
            and self.weights.shape == (shape.targets,)
        )

    def of(self, view: View, team: Team) -> np.ndarray | float:
        weight = self.weights[view.excerpt.target]
        if not weight:
            return 0.0
        return weight * self.of_features(self.taps.features(view), team).reshape(len(view.window), -1)

    def of_features(self, features: np.ndarray, team: Team) -> np.ndarray:
        outputs = self.committee.predict(Columns(features), team, limits=np.ascontiguousarray(self.limits[:-1]))
        return self.taps.stretched(outputs.clip(*self.limits[-1]))


def roll_out(
    excerpt: Excerpt, shape: WindowShape, backbone: Backbone, correct: Callable[[View], np.ndarray | float]
) -> tuple[np.ndarray, View]:
    """[origin][step], and the view from the origins. A recursive forecast takes each step as the next one's past."""
    first = view = View(excerpt, shape, backbone)
    parts: list[np.ndarray] = []
    for _ in range(shape.horizon // shape.outputs):
        if parts:
            view = View(view.excerpt.advanced(parts[-1]), shape, backbone)
        parts.append(view.restored(view.base + view.scale * correct(view)))
    return np.hstack(parts), first

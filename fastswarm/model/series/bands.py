"""A forecast's intervals and limits."""

from dataclasses import dataclass

import numpy as np

from fastswarm.model.calibration import Calibration
from fastswarm.model.series.backbone import View
from fastswarm.model.series.shape import WindowShape

_FEWEST_RESTS = 7  # seasons


@dataclass(frozen=True, eq=False)
class Bands:
    """An interval reaches a quantile of the held-out errors times the width of its step, in a view's units."""

    calibration: Calibration  # of errors over their widths: for each target, or in format version 1 each step
    growths: np.ndarray  # [target][step], in scales
    unrest_shares: np.ndarray  # for each target: how far a width follows the unrest at its step of the season
    limits: np.ndarray  # [floor, ceiling][target]
    are_limits_given: bool = False  # limits that were only found do not bind a history that has passed them

    def fits(self, shape: WindowShape) -> bool:
        return (
            self.calibration.errors.shape[1] in (shape.targets, shape.targets * shape.horizon)
            and self.growths.shape == (shape.targets, shape.horizon)
            and self.unrest_shares.shape == (shape.targets,)
            and self.limits.shape == (2, shape.targets)
        )

    def reaches(self, coverage: float) -> np.ndarray:
        """[target][step], for a window whose scale and unrest are 1."""
        return self.calibration.quantile(coverage).reshape(len(self.growths), -1) * self.growths

    def bounds(self, view: View, forecasts: np.ndarray, coverage: float) -> np.ndarray:
        """[origin][step][lower, upper]."""
        target = view.excerpt.target
        reach = self.reaches(coverage)[target] * error_units(view, self.unrest_shares[target])
        centres = view.of_future(forecasts)
        return np.stack([self.limited(view, view.restored(centres + sign * reach)) for sign in (-1, 1)], axis=-1)

    def can_rest(self, shape: WindowShape, target: int) -> bool:
        return bool(
            shape.season > 1 and shape.depth >= _FEWEST_RESTS * shape.season and np.isfinite(self.limits[0, target])
        )

    def settled(self, view: View, forecasts: np.ndarray) -> np.ndarray:
        """Within the limits; and on the floor where every season of the window was, as solar power is at night."""
        forecasts = self.limited(view, forecasts)
        floor = self.limits[0, view.excerpt.target]
        if not self.can_rest(view.shape, view.excerpt.target):
            return forecasts
        rests = (view.by_season(view.excerpt.history) == floor).all(axis=1)
        return np.where(rests[:, view.shape.steps_of_season], floor, forecasts)

    def limited(self, view: View, values: np.ndarray) -> np.ndarray:
        floor, ceiling = self.limits[:, view.excerpt.target]
        if not self.are_limits_given:
            history = view.excerpt.history
            floor = np.where(history.min(axis=1, keepdims=True) < floor, -np.inf, floor)
            ceiling = np.where(history.max(axis=1, keepdims=True) > ceiling, np.inf, ceiling)
        return values.clip(floor, ceiling)


def error_units(view: View, unrest_share: float) -> np.ndarray:
    """[origin][step or 1]."""
    if not unrest_share:
        return view.scale
    unrest = view.unrest[:, view.shape.steps_of_season]
    return view.scale * (1 - unrest_share + unrest_share * unrest)

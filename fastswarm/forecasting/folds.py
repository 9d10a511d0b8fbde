"""Which origins train, and which are held out. Series are lined up at their ends, so that their dates go together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fastswarm.forecasting.seasons import usual_length
from fastswarm.model.series.windows import Windows

FOLDS = 3
_MOST_TURNS = 8  # of each fold, so that all of them have seen both the early and the late steps
_HORIZONS_IN_A_TURN = 8


@dataclass(frozen=True, eq=False)
class Origins:
    windows: Windows
    validation_fraction: float

    @cached_property
    def least_age(self) -> int:
        """Younger windows are mostly padding."""
        shape = self.windows.shape
        length = int(np.median(self.windows.timeline.lengths))
        return min(max(min(shape.depth, length // 3), shape.change_lag + 1, 3), max(length * 2 // 3, 1))

    def of(self, target: int) -> np.ndarray:
        return self._by_target[target]

    @cached_property
    def _by_target(self) -> list[np.ndarray]:
        aged = (self.windows.origins(target, self.least_age) for target in range(self.windows.shape.targets))
        return [own if len(own) > FOLDS else self.windows.origins(target) for target, own in enumerate(aged)]

    def validation(self, target: int) -> np.ndarray:
        origins = self.of(target)
        return origins[self.windows.remaining(origins) <= self.validation_steps]

    def mostly_late(self, target: int, most: int, rng: np.random.Generator) -> np.ndarray:
        """A sorted sample, in which an origin's chance grows with its age: the future is most like the latest."""
        origins = self.of(target)
        if len(origins) <= most:
            return origins
        ages = self.windows.ages[origins] - self.least_age + 1
        shares = np.maximum(ages / (ages + self.windows.remaining(origins)), 1e-3)
        return np.sort(origins[np.argsort(rng.exponential(size=len(origins)) / shares)[:most]])

    def folds(self, origins: np.ndarray, shift: int = 0) -> np.ndarray:
        """Stretches of time take turns. `shift` asks about the origins that lie so many steps later."""
        span = max(usual_length(self.windows.timeline) - self.least_age, FOLDS)
        turns = np.clip(span // (FOLDS * _HORIZONS_IN_A_TURN * self.windows.shape.outputs), 1, _MOST_TURNS)
        return np.maximum(self.windows.remaining(origins) - shift - 1, 0) * (FOLDS * turns) // span % FOLDS

    def are_clear_of(self, origins: np.ndarray, fold: int) -> np.ndarray:
        """Whether each shares no target with that fold's origins."""
        reach = self.windows.shape.outputs - 1
        return np.all([self.folds(origins, shift) != fold for shift in (-reach, 0, reach)], axis=0)

    @cached_property
    def validation_steps(self) -> int:
        """At the end of each series."""
        length = np.median(self.windows.timeline.lengths)
        by_share = self.validation_fraction * (length - self.least_age)
        return max(round(max(by_share, min(self.windows.shape.horizon, length / 4))), 1)

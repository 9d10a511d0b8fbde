"""The linear part of a forecast, and the units in which it and the networks see a window."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fastswarm.model.committee import Committee
from fastswarm.model.series.shape import WindowShape
from fastswarm.model.series.windows import Excerpt

KNEE = 0.01  # of a window's mean size: below it a logarithm turns straight, so that it takes zeros and negatives
STEP_SHARE = 0.01  # of the changes from step to step in a scale, for a window whose seasons are all the same
NO_CHANGE = 1e-9  # of a window's mean size
TINY = 1e-150
LARGEST_LOGARITHM = 50.0


@dataclass(frozen=True, eq=False)
class Backbone:
    """Of one target."""

    weights: np.ndarray  # [lag, then read, then 1][output]
    logarithmic: bool = False
    scale: float = 0.0  # the unit of errors; 0 takes each window's own changes
    effects: Committee | None = None  # of the channels at a step on that step

    def fits(self, shape: WindowShape) -> bool:
        wanted = len(shape.lags) + len(shape.reads) + 1, shape.outputs
        members = self.effects.members if self.effects else ()
        has_channels = all(member.inputs["column"].max() < shape.channels for member in members)
        return self.weights.shape == wanted and self.weights.dtype == np.float64 and self.scale >= 0 and has_channels


class View:
    """An excerpt in a backbone's units: perhaps as logarithms, and without the effects of known inputs.

    Arrays have the origins first, and those with one value for each origin keep a second axis.
    """

    def __init__(self, excerpt: Excerpt, shape: WindowShape, backbone: Backbone) -> None:
        self.excerpt = excerpt
        self.shape = shape
        self._backbone = backbone
        self._knees = KNEE * _mean(np.abs(excerpt.history)) + TINY if backbone.logarithmic else None
        self.window = self._converted(excerpt.history, 0)

    def of_future(self, values: np.ndarray) -> np.ndarray:
        """The values of the steps from the origin on, in these units."""
        return self._converted(values, self.shape.depth)

    def restored(self, future: np.ndarray) -> np.ndarray:
        """Undo `of_future`."""
        future = future + self._effects(self.shape.depth, future)
        if self._knees is None:
            return future
        return self._knees * np.sinh(future.clip(-LARGEST_LOGARITHM, LARGEST_LOGARITHM))

    def _converted(self, values: np.ndarray, first: int) -> np.ndarray:
        if self._knees is not None:
            values = np.arcsinh(values / self._knees)
        return values if self.excerpt.effects is None else values - self._effects(first, values)

    def _effects(self, first: int, like: np.ndarray) -> np.ndarray | float:
        effects = self.excerpt.effects
        return 0.0 if effects is None else effects[:, first : first + like.shape[1]]

    @cached_property
    def lagged(self) -> np.ndarray:
        return self.window[:, self.shape.depth - np.array(self.shape.lags)]

    @cached_property
    def reads(self) -> np.ndarray:
        columns = [self.excerpt.read(channel, np.array([[offset]])) for channel, offset in self.shape.reads]
        return np.hstack([self.window[:, :0], *columns])

    @cached_property
    def base(self) -> np.ndarray:
        """The backbone's forecast, [origin][output]."""
        of_lags, of_reads = np.split(self._backbone.weights[:-1], [len(self.shape.lags)])
        return self.lagged @ of_lags + self.reads @ of_reads + self._backbone.weights[-1]

    @cached_property
    def size(self) -> np.ndarray:
        return _mean(np.abs(self.window)) + TINY

    @cached_property
    def changes(self) -> np.ndarray:
        return self._changes_across(self.shape.change_lag)

    @cached_property
    def moves(self) -> np.ndarray:
        """How many of the changes are not nil, as those of a repeated first season are."""
        return (self.changes > NO_CHANGE * self.size).sum(axis=1, keepdims=True)

    @cached_property
    def scale(self) -> np.ndarray:
        if self._backbone.scale:
            return np.full((len(self.window), 1), self._backbone.scale)
        usual = self.changes.sum(axis=1, keepdims=True) / np.maximum(self.moves, 1)
        return usual + STEP_SHARE * self.roughness(1, self.shape.depth) + NO_CHANGE * self.size

    @property
    def is_flat(self) -> np.ndarray:
        """For each origin, whether its window says nothing of how large errors are."""
        return (self.scale <= 2 * NO_CHANGE * self.size)[:, 0]

    @cached_property
    def unrest(self) -> np.ndarray:
        """[origin][step of the season]: the size of the changes there, against their mean."""
        by_step = self.by_season(self.changes).mean(axis=1) + NO_CHANGE * self.size
        return by_step / _mean(by_step)

    def by_season(self, values: np.ndarray) -> np.ndarray:
        """[origin][season][step of it], for the whole seasons at the end of `values`."""
        lag = self.shape.change_lag
        seasons = values.shape[1] // lag
        return values[:, -seasons * lag :].reshape(-1, seasons, lag)

    def roughness(self, lag: int, count: int) -> np.ndarray:
        """The mean size of the last `count` changes across `lag` steps."""
        if lag == self.shape.change_lag:
            return _mean(self.changes[:, -count:])
        return _mean((self._step_changes if lag == 1 else self._changes_across(lag))[:, -count:])

    @cached_property
    def _step_changes(self) -> np.ndarray:
        return self._changes_across(1)

    def _changes_across(self, lag: int) -> np.ndarray:
        return np.abs(self.window[:, lag:] - self.window[:, :-lag])


def _mean(values: np.ndarray) -> np.ndarray:
    return values.mean(axis=1, keepdims=True)

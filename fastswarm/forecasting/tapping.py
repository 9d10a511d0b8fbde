"""Choose what the networks are told of a window."""

import numpy as np

from fastswarm.forecasting.seasons import Seasons
from fastswarm.forecasting.shaping import PAST_INPUT_LAGS
from fastswarm.model.series.shape import WindowShape
from fastswarm.model.series.taps import Taps

_KNEE = 2.0
_SEASONS = 28  # whose values at the step's place in the season are inputs
_MOST_NAMED_LAGS = 200  # of those that the user gave; the backbone weighs them all
_FEW_INPUTS = 12

Places = np.ndarray | int  # one for each row, or one for all


class _Contrasts:
    """Differences between places in a window, its summaries and the base."""

    def __init__(self, shape: WindowShape) -> None:
        self._depth = shape.depth
        self._rows = shape.outputs
        self._pairs: list[tuple[Places, Places]] = []
        self._summaries: list[np.ndarray] = []
        self.base = np.arange(-shape.outputs, 0)  # from the end, until the summaries are counted

    def back(self, lags: Places) -> Places:
        return np.clip(self._depth - lags, 0, self._depth - 1)

    def mean(self, count: int, lag: int = 0) -> int:
        """Of `count` steps that end `lag` before the origin. Of none, it is zero."""
        weights = np.zeros(self._depth)
        stop = max(self._depth - lag, 1)
        weights[max(stop - count, 0) : stop] = 1
        self._summaries.append(weights / max(weights.sum(), 1))
        return self._depth + len(self._summaries) - 1

    def weighted(self, weights: np.ndarray) -> np.ndarray:
        """Sums by `weights` [window][row]."""
        self._summaries += list(weights.T)
        return self._depth + len(self._summaries) + np.arange(-self._rows, 0)

    def add(self, plus: Places, minus: Places) -> None:
        self._pairs.append((plus, minus))

    def tables(self) -> tuple[np.ndarray, np.ndarray]:
        """As `Taps` holds the summaries and the contrasts. A short window has some twice, or against themselves."""
        places = np.array([[np.broadcast_to(end, self._rows) for end in pair] for pair in self._pairs], np.int64)
        places = np.unique(places[(places[:, 0] != places[:, 1]).any(axis=1)], axis=0)
        summaries = np.array(self._summaries).reshape(-1, self._depth).T
        return summaries, np.moveaxis(places % (self._depth + len(self._summaries) + self._rows), 0, 2)


def choose_taps(shape: WindowShape, seasons: Seasons, smoothers: np.ndarray | None, is_grouped: bool) -> Taps:
    """`smoothers` are their weights [lag][step], unless the user named the lags.

    Only a model of one series is told its level, so that a model of many serves any scale.
    """
    contrasts = _Contrasts(shape)
    steps = np.arange(shape.outputs)
    season = shape.change_lag
    in_a_round = seasons.in_a_round if shape.depth >= 2 * seasons.in_a_round * season else 1
    roughnesses = []
    if smoothers is None:
        for lag in shape.lags[:_MOST_NAMED_LAGS]:
            contrasts.add(contrasts.back(lag), contrasts.base)
    else:
        _add_seasons(contrasts, steps, season, in_a_round, shape.depth // season)
        contrasts.add(contrasts.weighted(smoothers[shape.depth - 1 :: -1]), contrasts.base)
        recent = max(season, 4)
        longer = min(max(in_a_round, 2) * season, shape.depth - 1)
        roughnesses = sorted({(1, shape.depth), (1, recent), (season, recent), (longer, shape.depth)})
    constants = [np.log(steps + 1)]
    if shape.season > 1:
        constants += [wave(2 * np.pi * steps / shape.season) for wave in (np.sin, np.cos)]
    reads = _reads(shape, steps)
    return Taps(
        *contrasts.tables(),
        channels=np.array([channel for channel, _ in reads], np.int64),
        offsets=np.array([np.broadcast_to(own, len(steps)) for _, own in reads], np.int64).reshape(-1, len(steps)).T,
        constants=np.array(constants).T[:, : len(constants) if shape.outputs > 1 else 0],
        roughnesses=np.array(roughnesses, np.int64).reshape(-1, 2),
        knee=_KNEE,
        has_level=not is_grouped,
    )


def _add_seasons(contrasts: _Contrasts, steps: np.ndarray, season: int, in_a_round: int, seasons: int) -> None:
    """Earlier values at each step's place in the season, and how the latest values compare with those of that time."""
    nearest = steps // season + 1  # the fewest seasons from a step back into the window
    count = min(_SEASONS, seasons)
    latest = [nearest + back for back in range(count if in_a_round == 1 else 2)]
    rounds = range(max(count // in_a_round, 1) if in_a_round > 1 else 0)
    by_round = [nearest + (day - nearest) % in_a_round + in_a_round * r for r in rounds for day in range(in_a_round)]
    for back in latest + by_round:
        contrasts.add(contrasts.back(back * season - steps), contrasts.base)
    for span in sorted({0, season, 3 * season, seasons * season} - {1}):
        contrasts.add(contrasts.mean(span), contrasts.base)
    if season == 1:
        return
    last = contrasts.back(1)
    contrasts.add(last, contrasts.base)
    contrasts.add(contrasts.back(nearest * season - steps), contrasts.mean(season))
    for back in (by_round[:1] + latest)[:3]:
        for side in -1, 1:
            contrasts.add(contrasts.back(back * season - steps + side), contrasts.back(back * season - steps))
    for back in by_round[:in_a_round] + latest[:3]:
        contrasts.add(last, contrasts.back(back * season + 1))
    for lag in sorted({season, in_a_round * season}):
        for span in sorted({1, 2, 4, season // 2, season, 2 * season}):
            contrasts.add(contrasts.mean(span), contrasts.mean(span, lag))


def _reads(shape: WindowShape, steps: np.ndarray) -> list[tuple[int, Places]]:
    """Past inputs before the origin. The others at the step; and a few known ones also just before that."""
    lags = shape.lags[:PAST_INPUT_LAGS]
    reads: list[tuple[int, Places]] = [(past, -lag) for past in range(shape.past_inputs) for lag in lags]
    reads += [(channel, steps) for channel in range(shape.past_inputs, shape.channels)]
    for known in range(shape.past_inputs, shape.inputs if shape.known_inputs <= _FEW_INPUTS else 0):
        reads += [(known, steps - 1), (known, -1)] if len(steps) > 1 else [(known, -1)]
    return reads

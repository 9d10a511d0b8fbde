"""Tune a reference model on its training rows, by climbing through a grid of its settings."""

import functools
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from fastswarm.tables.splits import Split, Splitter

Settings = dict[str, Any]

_MOST_ROWS = 3000
_FEW_ROWS = 1000  # up to which there are five folds, and not three


def climb(ladders: Mapping[str, Sequence[Any]], start: Settings, loss: Callable[[Settings], float]) -> Settings:
    """Step along one ladder, or up the first and down the second, for as long as that lowers the loss."""
    lengths = np.array([len(values) for values in ladders.values()])
    axes = np.eye(len(ladders), dtype=int)
    directions = [*axes, *axes[:1] - axes[1:2]]

    def settings_at(place: Sequence[int]) -> Settings:
        return {name: values[step] for (name, values), step in zip(ladders.items(), place, strict=True)}

    @functools.cache
    def loss_at(*place: int) -> float:
        return loss(settings_at(place)) if ((np.array(place) >= 0) & (place < lengths)).all() else math.inf

    best = np.array([values.index(start[name]) for name, values in ladders.items()])
    while True:
        before = best
        for direction, sign in itertools.product(directions, (1, -1)):
            while loss_at(*best + sign * direction) < loss_at(*best):
                best = best + sign * direction
        if best is before:
            return settings_at(best.tolist())


def cross_validation(
    make: Callable[[Settings], tuple[Any, np.ndarray]], y: np.ndarray, splitter: Splitter, threads: int
) -> Callable[[Settings], float]:
    """The squared error, or the number of wrong classes, of the model and inputs that `make` gives."""
    is_sampled = splitter.n_rows > _MOST_ROWS
    sample, rows = splitter.among(splitter.rows[:_MOST_ROWS]) if is_sampled else (splitter, np.arange(splitter.n_rows))
    has_few_rows = len(rows) <= _FEW_ROWS
    folds = [(rows[train], rows[held]) for train, held in sample.folds(5 if has_few_rows else 3)]
    libraries = ThreadpoolController()

    def of_fold(settings: Settings, fold: Split) -> float:
        train, held = fold
        model, X = make(settings)
        try:
            with libraries.limit(limits=1, user_api="openmp"):  # which each thread has to ask for
                predicted = model.fit(X[train], y[train]).predict(X[held])
        except ValueError:  # too few rows or classes in this fold
            return math.inf
        return float(np.sum((predicted - y[held]) ** 2 if splitter.labels is None else predicted != y[held]))

    def loss(settings: Settings) -> float:
        with ThreadPoolExecutor(1 if has_few_rows else threads) as pool:  # small fits only wait for the GIL
            return sum(pool.map(functools.partial(of_fold, settings), folds))

    return loss

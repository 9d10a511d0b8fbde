"""How a model's features come from each machine's past. No row's features depend on a later row."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from fastswarm.limits import MAX_COLUMNS, require_at_most
from fastswarm.tables.columns import ColumnKind
from fastswarm.tables.sensors.conditions import Conditions
from fastswarm.tables.sensors.machines import Machines


@dataclass(frozen=True)
class History:
    sensors: tuple[str, ...]
    half_lives: tuple[float, ...]  # in rows, rising
    group: str | None = None
    order: str | None = None
    order_kind: ColumnKind = ColumnKind.NUMBER
    age: str | None = None  # that feature's name, if there are machines enough to learn from it
    usual_start: float | None = None  # of the training logs, if their order is each machine's age
    conditions: Conditions | None = None
    life_cap: float | None = None  # if the target is the remaining life

    def __post_init__(self) -> None:
        require_at_most(len(self.names), MAX_COLUMNS, "features", "choose fewer sensors with --features")

    @cached_property
    def names(self) -> list[str]:
        trends = ["trend", *(f"trend_{number}" for number in range(2, len(self.half_lives)))]
        kinds = "level", *trends, "drift"
        return [*self._age_names, *(f"{sensor}_{kind}" for sensor in self.sensors for kind in kinds)]

    @property
    def _age_names(self) -> list[str]:
        if self.age is None:
            return []
        return [self.age] if self.usual_start is None else [self.age, f"{self.age}_unlogged"]

    @property
    def columns(self) -> list[str]:
        """Of the raw log, that the features are made of."""
        roles = self.group, self.order, self.conditions.column if self.conditions else None
        return list(dict.fromkeys([*filter(None, roles), *self.sensors]))

    @property
    def raw_data(self) -> str:
        half_lives = ", ".join(f"{half_life:g}" for half_life in self.half_lives)
        return f"a machine's log, with running means of half-lives {half_lives} rows"

    def table(self, frame: pd.DataFrame, machines: Machines) -> pd.DataFrame:
        """For the frame's rows, in its order."""
        readings = frame[list(self.sensors)].to_numpy(float)
        if self.conditions:
            readings = self.conditions.removed(readings, frame[self.conditions.column])
        values = np.empty((len(frame), len(self.names)), order="F")
        first = len(self._age_names)
        if self.age:
            values[:, :first] = self._ages(machines)
        for place, running in enumerate(_running_features(readings[machines.sorted], machines, self.half_lives)):
            values[machines.sorted, first + place :: len(self.half_lives) + 1] = running
        return pd.DataFrame(values, frame.index, self.names, copy=False)

    def _ages(self, machines: Machines) -> np.ndarray:
        """The age, and if it is known, the share of it that had passed before the log began."""
        if self.usual_start is None:
            return machines.elapsed[:, None]
        unlogged = machines.times[machines.first_rows][machines.numbers] - self.usual_start
        whole = np.maximum(machines.times, machines.times - self.usual_start)
        return np.column_stack([machines.times, np.divide(unlogged, whole, np.zeros_like(whole), where=unlogged > 0)])


def _running_features(readings: np.ndarray, machines: Machines, half_lives: Sequence[float]) -> list[np.ndarray]:
    """The level, the trends and the drift. A missing reading leaves them as they were."""
    by_machine = pd.DataFrame(readings, copy=False).groupby(machines.numbers[machines.sorted], sort=False)
    means = [by_machine.ewm(halflife=half_life).mean().to_numpy() for half_life in half_lives]
    trends = [quick - slow for quick, slow in itertools.pairwise(means)]
    return [means[0], *trends, means[0] - by_machine.expanding().mean().to_numpy()]

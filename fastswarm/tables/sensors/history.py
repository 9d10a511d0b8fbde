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
    age: str  # the name of that feature
    group: str | None = None
    order: str | None = None
    order_kind: ColumnKind = ColumnKind.NUMBER
    latest_start: float | None = None  # of the training logs, if their order counts from each machine's own start
    conditions: Conditions | None = None
    life_cap: float | None = None  # if the target is the remaining life

    def __post_init__(self) -> None:
        require_at_most(len(self.names), MAX_COLUMNS, "features", "choose fewer sensors with --features")

    @cached_property
    def names(self) -> list[str]:
        trends = ["trend", *(f"trend_{number}" for number in range(2, len(self.half_lives)))]
        return [self.age, *(f"{sensor}_{kind}" for sensor in self.sensors for kind in ("level", *trends, "drift"))]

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
        values[:, 0] = machines.elapsed if self.latest_start is None else machines.times
        for place, running in enumerate(_running_features(readings[machines.sorted], machines, self.half_lives)):
            values[machines.sorted, 1 + place :: len(self.half_lives) + 1] = running
        return pd.DataFrame(values, frame.index, self.names, copy=False)


def _running_features(readings: np.ndarray, machines: Machines, half_lives: Sequence[float]) -> list[np.ndarray]:
    """The level, the trends and the drift. A missing reading leaves them as they were."""
    by_machine = pd.DataFrame(readings, copy=False).groupby(machines.numbers[machines.sorted], sort=False)
    means = [by_machine.ewm(halflife=half_life).mean().to_numpy() for half_life in half_lives]
    trends = [quick - slow for quick, slow in itertools.pairwise(means)]
    return [means[0], *trends, means[0] - by_machine.expanding().mean().to_numpy()]

"""The classic functions' boxes and minima, and their twins with the minimum elsewhere."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastswarm.kernels.classic import classic_values
from fastswarm.search.optimiser import Objective

_NOISY = 7
_SCHWEFEL = 8
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class _Facts(NamedTuple):
    low: float
    high: float
    place: float | tuple[float, ...]  # of the minimum; one number for a function of any size
    minimum: float = 0.0  # Schwefel's is for each coordinate


_FACTS = {
    1: _Facts(-100, 100, 0),
    2: _Facts(-10, 10, 0),
    3: _Facts(-100, 100, 0),
    4: _Facts(-100, 100, 0),
    5: _Facts(-30, 30, 1),
    6: _Facts(-100, 100, -0.5),
    7: _Facts(-1.28, 1.28, 0),
    8: _Facts(-500, 500, 420.968746, -418.9828872724338),
    9: _Facts(-5.12, 5.12, 0),
    10: _Facts(-32, 32, 0),
    11: _Facts(-600, 600, 0),
    12: _Facts(-50, 50, -1),
    13: _Facts(-50, 50, 1),
    14: _Facts(-65.536, 65.536, (-31.97833, -31.97833), 0.998003837794450),
    15: _Facts(-5, 5, (0.192833, 0.190836, 0.123117, 0.135766), 3.07485987805606e-4),
    16: _Facts(-5, 5, (0.089842, -0.712656), -1.031628453489878),
    17: _Facts(-5, 5, (np.pi, 2.275), 0.397887357729738),
    18: _Facts(-2, 2, (0, -1), 3),
    19: _Facts(0, 1, (0.114614, 0.555649, 0.852547), -3.862782147820756),
    20: _Facts(0, 1, (0.201708, 0.146781, 0.476745, 0.275342, 0.311652, 0.657275), -3.321995171584242),
    21: _Facts(0, 10, (4.000037, 4.000133, 4.000037, 4.000133), -10.15319967905823),
    22: _Facts(0, 10, (4.000573, 4.000689, 3.999490, 3.999606), -10.40294056681866),
    23: _Facts(0, 10, (4.000747, 4.000593, 3.999663, 3.999510), -10.53640981669205),
}
NUMBERS = tuple(_FACTS)


@dataclass(frozen=True)
class ClassicFunction:
    number: int
    wanted_dimensions: int
    is_shifted: bool = False

    @property
    def name(self) -> str:
        return f"shifted F{self.number}" if self.is_shifted else f"F{self.number}"

    @property
    def identity(self) -> tuple[Any, ...]:
        return self.name, self.dimensions

    @property
    def dimensions(self) -> int:
        place = _FACTS[self.number].place
        return len(place) if isinstance(place, tuple) else self.wanted_dimensions

    @property
    def box(self) -> tuple[float, float]:
        return _FACTS[self.number][:2]

    @property
    def minimum(self) -> float:
        return _FACTS[self.number].minimum * (self.dimensions if self.number == _SCHWEFEL else 1)

    @property
    def is_centred(self) -> bool:
        """Whether its minimum lies at the origin, or next to it."""
        return bool(np.abs(self.place).max() <= 0.04 * self.box[1])

    @property
    def place(self) -> np.ndarray:
        """Of its minimum. A shifted one is in the middle 80% of the box, and differs in each coordinate."""
        if not self.is_shifted:
            return np.full(self.dimensions, _FACTS[self.number].place, float)
        low, high = self.box
        shares = (np.arange(self.dimensions) + self.number) * _GOLDEN_RATIO % 1
        return low + (high - low) * (0.1 + 0.8 * shares)

    def objective(self, rng: np.random.Generator) -> Objective:
        number = self.number
        low, high = self.box
        shift = self.place - _FACTS[number].place if self.is_shifted else None

        def values_at(points: np.ndarray) -> np.ndarray:
            if shift is not None:
                points = points - shift
                if number == _SCHWEFEL:  # it falls further outside its box, so it wraps round
                    points = low + (points - low) % (high - low)
            values = np.empty(len(points))
            classic_values(number, points, values)
            return values + rng.random(len(points)) if number == _NOISY else values

        return values_at

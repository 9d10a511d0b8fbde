"""What can be added to any optimiser: other starting points, their opposites, and a perturbation."""

from collections.abc import Callable

import numpy as np

from fastswarm.kernels.chaos import chaotic_sequence
from fastswarm.search.optimiser import Optimiser
from fastswarm.settings.methods import CHAOTIC_MAPS

_LEVY_INDEX = 1.5
_LEVY_DEVIATION = 0.6966  # Mantegna's, for that index
_STEP_SCALE = 0.5  # of the distance between two individuals
_RANDOM_STEPS: dict[str, Callable[[np.random.Generator, tuple[int, ...]], np.ndarray]] = {
    "gaussian": lambda rng, shape: rng.standard_normal(shape),
    "cauchy": lambda rng, shape: rng.standard_cauchy(shape),
    "levy": lambda rng, shape: rng.normal(0, _LEVY_DEVIATION, shape) / abs(rng.normal(size=shape)) ** (1 / _LEVY_INDEX),
}


class Chaos:
    """An endless chaotic sequence in (0, 1)."""

    def __init__(self, rng: np.random.Generator, noise: float, name: str = "tent") -> None:
        self._rng = rng
        self._noise = noise
        self._code = CHAOTIC_MAPS.index(name)
        self._z = rng.random()

    def take(self, count: int, dimensions: int) -> np.ndarray:
        values = self._rng.random(count * dimensions)
        self._z = chaotic_sequence(self._z, self._noise, self._code, values)
        return values.reshape(count, dimensions)


def starting_points(optimiser: Optimiser, init: str, chaos: Chaos) -> np.ndarray:
    count = optimiser.size
    dimensions = len(optimiser.low)
    if init == "uniform":
        unit = optimiser.rng.random((count, dimensions))
    elif init == "sobol":
        from scipy.stats import qmc  # noqa: PLC0415 (slow to import)

        unit = qmc.Sobol(dimensions, seed=optimiser.rng).random_base2((count - 1).bit_length())[:count]
    else:
        unit = chaos.take(count, dimensions)
    return optimiser.low + unit * optimiser.span


def oppose(optimiser: Optimiser) -> None:
    """Keep the better half of the points and their mirror images in the box."""
    opposites = optimiser.low + optimiser.high - optimiser.positions
    fitness = np.concatenate([optimiser.fitness, optimiser.evaluate(opposites)])
    kept = np.sort(fitness.argsort(kind="stable")[: optimiser.size])
    optimiser.positions = np.vstack([optimiser.positions, opposites])[kept]
    optimiser.fitness = fitness[kept]


def perturb(optimiser: Optimiser, kind: bool | str, chaos: Chaos) -> None:
    """Some individuals try a step away from the best: a chaotic one if `kind` is True."""
    settings = optimiser.settings
    rng = optimiser.rng
    who = rng.permutation(optimiser.size)[: optimiser.share_of(settings.perturbation_share)]
    if isinstance(kind, str):  # its size follows the swarm's spread, and so does not depend on where the origin is
        first, second = optimiser.positions[rng.integers(optimiser.size, size=(2, len(who)))]
        steps = _STEP_SCALE * _RANDOM_STEPS[kind](rng, first.shape) * (first - second)
    else:
        reach = optimiser.between(*settings.perturbation_amplitude) * optimiser.span
        steps = (chaos.take(len(who), len(reach)) - 0.5) * reach
    optimiser.try_moves(optimiser.best + steps, who)

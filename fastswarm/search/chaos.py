"""Starting populations and the chaotic perturbation."""

import numpy as np

from fastswarm.kernels.swarm import chaotic_sequence
from fastswarm.search.optimiser import Optimiser


class Chaos:
    """An endless Tent or logistic sequence in (0, 1)."""

    def __init__(self, rng: np.random.Generator, noise: float, tent: bool = True) -> None:
        self._rng = rng
        self._noise = noise
        self._tent = tent
        self._z = rng.random()

    def take(self, count: int, dimensions: int) -> np.ndarray:
        values = self._rng.random(count * dimensions)
        self._z = chaotic_sequence(self._z, self._noise, self._tent, values)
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


def perturb(optimiser: Optimiser, chaos: Chaos) -> None:
    """Some individuals try best + A (z - 0.5) (upper - lower)."""
    settings = optimiser.settings
    who = optimiser.rng.permutation(optimiser.size)[: optimiser.share_of(settings.perturbation_share)]
    reach = optimiser.between(*settings.perturbation_amplitude) * optimiser.span
    optimiser.try_moves(optimiser.best + (chaos.take(len(who), len(reach)) - 0.5) * reach, who)

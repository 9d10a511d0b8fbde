"""Each update rule against its published equation, with the random draws injected."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from fastswarm.kernels import swarm
from fastswarm.kernels.chaos import chaotic_sequence
from fastswarm.search.improvements import Chaos, perturb
from fastswarm.search.methods import optimiser_named
from fastswarm.settings.methods import OPTIMISER_NAMES
from fastswarm.settings.swarm import SwarmSettings

BIRDS = np.array([[1.0, -2.0], [0.5, 0.5], [-1.0, 3.0], [2.0, 2.0], [4.0, -1.0], [0.0, 1.0]])


def test_every_declared_optimiser_exists():
    assert len(set(map(optimiser_named, OPTIMISER_NAMES))) == len(OPTIMISER_NAMES)


@pytest.mark.parametrize(("code", "expected"), [(0, [0.61, 0.78, 0.43]), (1, [0.85, 0.51, 0.9896])])
def test_the_noise_is_inside_the_chaotic_recurrence(code, expected):
    draws = np.array([0.6, 0.5, 0.4])
    assert chaotic_sequence(0.3, 0.1, code, draws) == pytest.approx(expected[-1])
    assert_allclose(draws, expected)


def test_a_tent_population_fills_the_range_evenly(rng):
    values = Chaos(rng, 1e-4).take(30, 141)
    assert 0 < values.min() < values.max() < 1
    assert_allclose(np.histogram(values, 5, (0, 1))[0] / values.size, 0.2, atol=0.04)


def test_particles(rng):
    x, v, personal = rng.random((3, 40, 3))
    r = rng.random((2, 40, 3), np.float32)
    best, limit = rng.random(3), np.array([0.2, 0.5, 9])
    speed = np.clip(0.7 * v + 1.5 * r[0] * (personal - x) + 2 * r[1] * (best - x), -limit, limit)
    free = x + speed
    inside = (free >= 0) & (free <= 1)
    swarm.move_particles(x, v, personal, best, r, (0.7, 1.5, 2.0), np.array([np.zeros(3), np.ones(3), limit]))
    assert_allclose([x, v], [np.clip(free, 0, 1), speed * inside], atol=1e-6)
    assert 0 < inside.mean() < 1


def test_producers_shrink_when_safe_and_jump_when_alarmed():
    out, who, a, q = np.empty((2, 2)), np.array([3, 0]), np.array([0.5, 0.25]), np.array([0.3, -1.0])
    swarm.move_producers(BIRDS, who, True, a, q, 10, out)
    assert_allclose(out, [BIRDS[3] * np.exp(-1 / 5), BIRDS[0] * np.exp(-2 / 2.5)])
    swarm.move_producers(BIRDS, who, False, a, q, 10, out)
    assert_allclose(out, [[2.3, 2.3], [0, -3]])


def test_scroungers_follow_or_fly_off_by_rank():
    out, producer, worst, q = np.empty((4, 2)), np.array([1.0, 1.0]), np.array([4.0, -1.0]), np.array([9, 2, -1, 0.5])
    swarm.move_scroungers(BIRDS, np.array([0, 2, 3, 4]), producer, worst, np.array([[0.9, 0.1]]), q, out)
    assert_allclose(out[0], producer + (0 - 3) / 2)  # rank 3 of 6
    assert_allclose(out[1:], q[1:, None] * np.exp((worst - BIRDS[2:5]) / np.array([[16], [25], [36]])))


def test_scouts():
    out, fitness, b = np.empty((2, 2)), np.array([3.0, 1, 4, 5, 9, 2]), np.array([[2.0, -1.0], [7.0, 7.0]])
    swarm.move_scouts(BIRDS, fitness, np.array([0, 1]), b, 0.4, out)
    assert_allclose(out, [[0.5 + 2 * 0.5, 0.5 - 2.5], [0.5 + 0.4 * 3.5 / -8, 0.5 + 0.4 * 1.5 / -8]])


class SameDraws:
    """A generator whose every uniform number is `u`, normal one `g` and integer `k`, so their order cannot matter."""

    def __init__(self, u, g=0.0, k=0):
        self.u, self.g, self.k = u, g, k

    def random(self, size=()):
        return np.full(size, self.u)

    def standard_normal(self, size):
        return np.full(size, self.g)

    def integers(self, high, size):
        return np.full(size, self.k)


@pytest.fixture
def started(rng):
    """An optimiser in generation 3 of 9, the batches that it evaluates next, and its positions and fitness."""

    def start(name, population=10, draws=None, **settings):
        batches = []

        def objective(points):
            batches.append(points.copy())
            return ((points - 1) ** 2).sum(axis=1)

        chosen = SwarmSettings(population=population, generations=9, **settings)
        optimiser = optimiser_named(name)(objective, np.full(3, -50.0), np.full(3, 50.0), chosen, draws or rng)
        optimiser.move_to(rng.uniform(-3, 3, (population, 3)))
        optimiser.start()
        optimiser.progress = 0.25
        batches.clear()
        return optimiser, batches, optimiser.positions.copy(), optimiser.fitness.copy()

    return start


def test_sparrows_move_by_role_and_keep_only_improvements(started):
    optimiser, batches, _, before = started("ssa", 30)
    optimiser.step()
    assert list(map(len, batches)) == [6, 24, 3]
    assert (optimiser.fitness <= before).all()
    producer = batches[0][((batches[0] - 1) ** 2).sum(axis=1).argmin()]
    assert_allclose(np.ptp(batches[1][:9] - producer, axis=1), 0, atol=1e-12)  # one number added to every coordinate


def test_the_perturbation_reaches_as_far_as_its_amplitude(started, rng):
    optimiser, batches, *_ = started("ssa", 300)
    best = optimiser.best
    perturb(optimiser, True, Chaos(rng, 1e-4))
    assert len(batches[0]) == 60
    assert np.abs(batches[0] - best).max() == pytest.approx(0.2375 * 100 / 2, 0.05)


@pytest.mark.parametrize("u", [0.1, 0.8])
def test_grey_wolves(started, u):
    optimiser, batches, x, _ = started("gwo", 8, SameDraws(u))
    optimiser.fitness[:] = 5, 7, 9, 3, 3, 6, 6, 8  # the first alpha and beta are dropped, and ties elect nobody
    optimiser.step()
    a = 2 - 2 * 2 / 9
    assert_allclose(batches[0], np.mean([p - (2 * a * u - a) * abs(2 * u * p - x) for p in x[[3, 5, 7]]], axis=0))


@pytest.mark.parametrize(("u", "move"), [(0.05, "search"), (0.3, "encircle"), (0.6, "spiral"), (0.97, "spiral")])
def test_whales(started, u, move):
    optimiser, batches, x, fitness = started("woa", 10, SameDraws(u))
    optimiser.step()
    a, lowest, best = 2 - 2 * 2 / 9, -1 - 2 / 9, x[fitness.argmin()].copy()
    A, C, turn = 2 * a * u - a, 2 * u, (lowest - 1) * u + 1
    for whale in x:  # in place, so that later whales follow the first to where it has gone
        if move == "spiral":
            whale[:] = abs(best - whale) * np.exp(turn) * np.cos(2 * np.pi * turn) + best
        else:
            prey = x[0] if move == "search" else best
            whale[:] = prey - A * abs(C * prey - whale)
    assert_allclose(batches[0], x)


def test_a_searching_whale_follows_another_in_each_coordinate(started, rng):
    draws = SameDraws(0.05)
    draws.random = lambda shape: rng.random(shape) if shape == (200, 3) else np.full(shape, 0.05)
    optimiser, batches, x, _ = started("woa", 200, draws)
    optimiser.step()
    options = x + 0.9 * (2 - 2 * 2 / 9) * abs(0.1 * x - x[0])
    followed, _ = np.nonzero(np.isclose(options, batches[0][0], rtol=1e-12))
    assert len(set(followed)) == 3


def test_differential_evolution_mixes_three_other_individuals(started):
    optimiser, batches, x, _ = started("de", 5, crossover_rate=1.0, differential_weight=0.7)
    optimiser.step()
    mutants = x[:, None, None] + 0.7 * (x[None, :, None] - x[None, None, :])
    for i, trial in enumerate(batches[0]):
        (partners,) = np.argwhere(np.isclose(mutants, trial).all(axis=-1))
        assert len({i, *partners}) == 4


def test_differential_evolution_always_changes_one_coordinate(started):
    optimiser, batches, x, _ = started("de", crossover_rate=0.0)
    optimiser.step()
    assert ((batches[0] != x).sum(axis=1) == 1).all()


@pytest.mark.parametrize("u", [0.2, 0.6, 0.95])
def test_genetic_algorithm(started, rng, u):
    draws = SameDraws(u)
    draws.integers = rng.integers
    optimiser, batches, x, fitness = started("ga", 300, draws, mutations=2)
    optimiser.step()
    mixed = x[:, None] + (u < 0.9) * (2 * u - 0.5) * (x - x[:, None])  # [mother][father]
    children = mixed + (u < 2 / 3) * ((-50 if u < 0.5 else 50) - mixed) * (1 - u**0.75**5)
    mothers = [np.argwhere(np.isclose(children, child, rtol=1e-12).all(axis=-1))[0, 0] for child in batches[0]]
    assert fitness.argsort().argsort()[mothers].mean() == pytest.approx(100, abs=15)  # the better of two
    assert optimiser.fitness.min() <= fitness.min()


@pytest.mark.parametrize(("u", "degrees"), [(0.3, 30), (0.95, 30), (0.95, 90)])
def test_dung_beetles(started, u, degrees):
    optimiser, batches, x, fitness = started("dbo", 30, SameDraws(u, g=-0.7, k=degrees - 1))
    optimiser.previous = previous = x[:6] + 1
    optimiser.latest[20], optimiser.latest_fitness[20] = (local := np.array([-2.0, 1, 3])), -1
    optimiser.latest[21], optimiser.latest_fitness[21] = (worst := np.array([9.0, 9, -9])), 999
    optimiser.step()
    rolled = x[:6] + 0.1 * previous + 0.3 * abs(x[:6] - worst)
    assert_allclose(batches[0], rolled if u < 0.9 else x[:6] + (degrees == 30) / 3**0.5)

    R, best = 1 - 3 / 9, x[fitness.argmin()]
    low, high = local * (1 - R), local * (1 + R)
    laid = local + u * (x[6:12] - low) + u * (x[6:12] - high)
    assert_allclose(batches[1][:6, 1:], np.clip(laid, low, high)[:, 1:])
    assert_allclose(batches[1][:6, 0], high[0])  # where X* is negative, the limits are crossed
    small = x[12:19]
    assert_allclose(batches[1][6:13], small - 0.7 * (small - best * (1 - R)) + u * (small - best * (1 + R)))
    assert_allclose(batches[1][13:], best + 0.5 * -0.7 * (abs(x[19:] - local) + abs(x[19:] - best)))
    assert_allclose(optimiser.previous, x[:6])
    assert (optimiser.fitness <= fitness).all()

"""Each update rule against its published equation, with the random draws injected or replayed."""

import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose

from fastswarm.kernels import swarm
from fastswarm.search.chaos import Chaos, perturb
from fastswarm.search.methods import OPTIMISERS
from fastswarm.settings.swarm import OPTIMISER_NAMES, SwarmSettings

BIRDS = np.array([[1.0, -2.0], [0.5, 0.5], [-1.0, 3.0], [2.0, 2.0], [4.0, -1.0], [0.0, 1.0]])


def test_every_declared_optimiser_exists():
    assert set(OPTIMISERS) == set(OPTIMISER_NAMES)


@pytest.mark.parametrize(("tent", "expected"), [(True, [0.61, 0.78, 0.43]), (False, [0.85, 0.51, 0.9896])])
def test_the_noise_is_inside_the_chaotic_recurrence(tent, expected):
    draws = np.array([0.6, 0.5, 0.4])
    assert swarm.chaotic_sequence(0.3, 0.1, tent, draws) == pytest.approx(expected[-1])
    assert_allclose(draws, expected)


def test_a_tent_population_fills_the_range_evenly(rng):
    values = Chaos(rng, 1e-4).take(30, 141)
    assert 0 < values.min() < values.max() < 1
    assert_allclose(np.histogram(values, 5, (0, 1))[0] / values.size, 0.2, atol=0.04)


def test_particles(rng):
    x, v, personal, r1, r2 = rng.random((5, 4, 3))
    best, limit = rng.random(3), np.array([0.2, 0.5, 9])
    speed = np.clip(0.7 * v + 1.5 * r1 * (personal - x) + 2 * r2 * (best - x), -limit, limit)
    expected = x + speed
    swarm.move_particles(x, v, personal, best, np.array([r1, r2]), (0.7, 1.5, 2.0), limit)
    assert_allclose([x, v], [expected, speed])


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


@pytest.fixture
def started(rng):
    """An optimiser a quarter through its run, the batches that it evaluates next, and a copy of its generator."""

    def start(name, population=10, **settings):
        batches = []

        def objective(points):
            batches.append(points.copy())
            return ((points - 1) ** 2).sum(axis=1)

        chosen = SwarmSettings(population=population, **settings)
        optimiser = OPTIMISERS[name](objective, np.full(3, -50.0), np.full(3, 50.0), chosen, rng)
        optimiser.move_to(rng.uniform(-3, 3, (population, 3)))
        optimiser.start()
        optimiser.progress = 0.25
        batches.clear()
        return optimiser, batches, copy.deepcopy(rng), optimiser.positions.copy(), optimiser.fitness.copy()

    return start


def test_sparrows_move_by_role_and_keep_only_improvements(started):
    optimiser, batches, _, _, before = started("ssa", 30)
    optimiser.step()
    assert list(map(len, batches)) == [6, 24, 3]
    assert (optimiser.fitness <= before).all()
    producer = batches[0][((batches[0] - 1) ** 2).sum(axis=1).argmin()]
    assert_allclose(np.ptp(batches[1][:9] - producer, axis=1), 0, atol=1e-12)  # one number added to every coordinate


def test_the_perturbation_reaches_as_far_as_its_amplitude(started, rng):
    optimiser, batches, *_ = started("ssa", 300)
    best = optimiser.best
    perturb(optimiser, Chaos(rng, 1e-4))
    assert len(batches[0]) == 60
    assert np.abs(batches[0] - best).max() == pytest.approx(0.2375 * 100 / 2, 0.05)


def test_grey_wolves(started):
    optimiser, batches, draws, x, fitness = started("gwo")
    optimiser.step()
    r1, r2 = draws.random((2, 3, 10, 3))
    pulls = [p - (2 * 1.5 * r1[k] - 1.5) * abs(2 * r2[k] * p - x) for k, p in enumerate(x[fitness.argsort()[:3]])]
    assert_allclose(batches[0], sum(pulls) / 3)


def test_whales(started):
    optimiser, batches, draws, x, fitness = started("woa", 40)
    optimiser.step()
    (r1, r2, p, turn), others, best = draws.random((4, 40)), draws.integers(40, size=40), x[fitness.argmin()]
    for i, moved in enumerate(batches[0]):
        A, C, spin = 2 * 1.5 * r1[i] - 1.5, 2 * r2[i], 2 * turn[i] - 1
        prey = best if abs(A) < 1 else x[others[i]]
        spiral = abs(best - x[i]) * np.exp(spin) * np.cos(2 * np.pi * spin) + best
        assert_allclose(moved, prey - A * abs(C * prey - x[i]) if p[i] < 0.5 else spiral)


def test_differential_evolution_mixes_three_other_individuals(started):
    optimiser, batches, _, x, _ = started("de", 5, crossover_rate=1.0, differential_weight=0.7)
    optimiser.step()
    mutants = x[:, None, None] + 0.7 * (x[None, :, None] - x[None, None, :])
    for i, trial in enumerate(batches[0]):
        (partners,) = np.argwhere(np.isclose(mutants, trial).all(axis=-1))
        assert len({i, *partners}) == 4


def test_differential_evolution_always_changes_one_coordinate(started):
    optimiser, batches, _, x, _ = started("de", crossover_rate=0.0)
    optimiser.step()
    assert ((batches[0] != x).sum(axis=1) == 1).all()


def test_genetic_algorithm(started):
    optimiser, batches, draws, x, fitness = started("ga")
    optimiser.step()
    first, second = draws.integers(10, size=(2, 2, 10))
    crosses, (blend, mutates, side, r) = draws.random(10), draws.random((4, 10, 3))
    for i, child in enumerate(batches[0]):
        mother, father = (x[min(first[k, i], second[k, i], key=fitness.__getitem__)] for k in (0, 1))
        mixed = mother + (2 * blend[i] - 0.5) * (father - mother) if crosses[i] < 0.9 else mother
        jump = (np.where(side[i] < 0.5, -50, 50) - mixed) * (1 - r[i] ** 0.75**5)
        assert_allclose(child, mixed + (mutates[i] < 1 / 3) * jump)
    assert optimiser.fitness.min() <= fitness.min()


def test_dung_beetles(started):
    optimiser, batches, draws, x, fitness = started("dbo", 30)
    optimiser.previous = previous = x[:6] + 1
    optimiser.step()
    (path, deviation, angle), worst = draws.random((3, 6, 1)), x[fitness.argmax()]
    rolled = x[:6] + np.sign(0.9 - deviation) * 0.1 * previous + 0.3 * abs(x[:6] - worst)
    assert_allclose(batches[0], np.clip(np.where(path < 0.9, rolled, x[:6] + np.tan(np.pi * angle)), -50, 50))

    local, best = (min(points, key=lambda p: ((p - 1) ** 2).sum()) for points in (batches[0], [*x, *batches[0]]))
    (low, high), (b1, b2) = np.sort([0.25 * local, 1.75 * local], axis=0), draws.random((2, 6, 3))
    assert_allclose(batches[1][:6], np.clip(local + b1 * (x[6:12] - low) + b2 * (x[6:12] - high), low, high))
    (low, high), small = np.sort([0.25 * best, 1.75 * best], axis=0), x[12:19]
    c1, c2 = draws.standard_normal((7, 1)), draws.random((7, 3))
    assert_allclose(batches[1][6:13], small + c1 * (small - low) + c2 * (small - high))
    g = draws.standard_normal((11, 3))
    assert_allclose(batches[1][13:], best + 0.5 * g * (abs(x[19:] - local) + abs(x[19:] - best)))

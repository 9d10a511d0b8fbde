"""Chaotic maps, opposite starts, random perturbations, and L-SHADE's rules."""

import numpy as np
import pytest
from numpy import arccos, cos, pi, sin
from numpy.testing import assert_allclose
from scipy import stats

from fastswarm import SwarmRegressor, minimize
from fastswarm.kernels.chaos import chaotic_sequence
from fastswarm.kernels.evolution import learn_rates, shade_trials
from fastswarm.search import improvements
from fastswarm.search.improvements import Chaos
from fastswarm.settings.methods import CHAOTIC_MAPS, RANDOM_STEPS

MAPS = {
    "tent": lambda z: 2 * z if z < 0.5 else 2 - 2 * z,
    "logistic": lambda z: 4 * z * (1 - z),
    "circle": lambda z: (z + 0.2 - sin(2 * pi * z) / (4 * pi)) % 1,
    "sine": lambda z: sin(pi * z),
    "singer": lambda z: 1.07 * (7.86 * z - 23.31 * z**2 + 28.75 * z**3 - 13.302875 * z**4),
    "sinusoidal": lambda z: 2.3 * z**2 * sin(pi * z),
    "chebyshev": lambda z: (cos(4 * arccos(2 * z - 1)) + 1) / 2,
    "iterative": lambda z: (sin(0.7 * pi / (2 * z - 1)) + 1) / 2,
    "piecewise": lambda z: np.interp(z, [0.5, 0.6 - 1e-12, 0.6, 1], [1, 0, 1, 0]) if z > 0.5 else (z - 0.4) / 0.1,
    "bernoulli": lambda z: z / 0.6 if z < 0.6 else (z - 0.6) / 0.4,
    "cubic": lambda z: 2.595 * z * (1 - z**2),
    "gauss-map": lambda z: 1 / z % 1,
}
BOX = [(-2, 6)] * 4


def batches_of(method, **settings):
    batches = []
    result = minimize(lambda x: batches.append(x) or (x**2).sum(axis=1), BOX, method, vectorized=True, **settings)
    return batches, result


@pytest.mark.parametrize("name", CHAOTIC_MAPS)
def test_each_map_follows_its_formula_and_never_settles(name):
    for z in 0.46, 0.57, 0.83:
        assert chaotic_sequence(z, 0.0, CHAOTIC_MAPS.index(name), np.zeros(1)) == pytest.approx(MAPS[name](z))
    for seed in range(30):
        values = Chaos(np.random.default_rng(seed), 1e-4, name).take(10, 300)
        assert 0 < values.min() < values.max() < 1
        assert values[-1].std() > 0.1


def test_a_tent_sequence_is_rounded_as_plain_python_rounds_it(rng):
    """Chaos turns any other rounding into another run for a recorded seed."""
    draws = rng.random(5000)
    z = 0.3
    for draw in draws.tolist():
        z = min(max(MAPS["tent"](z) + 1e-4 * (draw - 0.5), 1e-12), 1 - 1e-12)
    assert chaotic_sequence(0.3, 1e-4, CHAOTIC_MAPS.index("tent"), draws) == z


def test_opposition_keeps_the_better_half_of_the_points_and_their_mirror_images():
    (points, opposites), result = batches_of("opposition-pso", generations=0)
    assert_allclose(points + opposites, 4)
    both = np.sort((np.vstack([points, opposites]) ** 2).sum(axis=1))
    assert result.history["mean_fitness"][0] == pytest.approx(both[:30].mean())


@pytest.mark.parametrize(
    ("kind", "law"), [("gaussian", stats.norm), ("cauchy", stats.cauchy), ("levy", stats.levy_stable(1.5, 0))]
)
def test_random_steps_have_their_laws_tails(kind, law, rng):
    steps = improvements._RANDOM_STEPS[kind](rng, (400_000,))
    assert np.quantile(abs(steps), 0.99) == pytest.approx(law.ppf(0.995), 0.06)


@pytest.mark.parametrize("prefix", ["opposition", *RANDOM_STEPS])
def test_an_improvement_does_not_depend_on_where_the_origin_is(prefix):
    first, second = (
        minimize(
            lambda x, shift=shift: ((x - shift) ** 2).sum(), np.add(BOX, shift), f"{prefix}-de", generations=10
        ).fun
        for shift in (0, 64)
    )
    assert first == pytest.approx(second, 1e-6)
    assert first != minimize(lambda x: x @ x, BOX, "de", generations=10).fun


@pytest.mark.parametrize("base", ["gwo", "ssa", "lshade"])
def test_prefixes_are_the_settings_and_keep_the_budget(base):
    _, named = batches_of(f"Circle-init-opposition-levy-{base}", max_evaluations=777)
    batches, set_ = batches_of(base, init="circle", opposition=True, perturbation="levy", max_evaluations=777)
    assert named.fun == set_.fun
    assert sum(map(len, batches)) == named.nfev == 777


def test_two_perturbations_are_refused():
    with pytest.raises(ValueError, match="tent-init-"):
        batches_of("tent-levy-ssa")


def test_lshades_population_shrinks_with_the_evaluations():
    batches, _ = batches_of("lshade", max_evaluations=20_000)
    sizes = np.array(list(map(len, batches)))
    assert sizes[0] == 18 * 4
    assert_allclose(sizes[2:-1], (72 - 68 * sizes.cumsum() / 20_000)[1:-2], atol=0.5)
    assert batches_of("lshade", population=10, generations=9)[1].nfev == 100
    assert len(batches_of("lshade", starting_population=50)[0][0]) == 50


def test_lshades_trials(rng):
    x = np.array([[1.0, 9], [2, 8], [4, 3], [8, 5]])
    archive = np.array([[7.0, 0]])
    rates = np.empty((4, 2))
    trials = np.zeros((4, 2))
    draws = np.tile([0, 0.5, 0, 0, 0.99, 0], (4, 1))  # the first of the elite, the next individual, and the archive
    limits = np.zeros(2), np.full(2, 10.0)
    shade_trials(x, archive, np.array([3, 2]), np.array([[0.5, 0.4]]), *limits, draws, np.ones(4), rates, trials)
    law = stats.cauchy(0.5, 0.1)
    f = law.isf(law.sf(0) / 2)
    assert_allclose(rates, [[f, 0.5]] * 4)
    assert_allclose(trials[0], [1 + f * (8 - 1 + 2 - 7), (9 + 10) / 2])  # halfway to the bound that it crossed


def test_lshade_learns_lehmer_means_of_what_succeeded():
    rates = np.array([[0.2, 0.5], [0.8, 0.0], [0.9, 0.9], [0.1, 0.1]])
    means = np.zeros(2)
    assert learn_rates(rates, np.array([2, 4, 1, np.inf]), np.ones(4), means)
    assert_allclose(means, [(0.04 + 3 * 0.64) / (0.2 + 3 * 0.8), 0.5])
    assert not learn_rates(rates, np.ones(4), np.ones(4), means)


@pytest.mark.parametrize("search", ["lshade", "opposition-cauchy-pso"])
@pytest.mark.parametrize("recipe", ["default", "tent-ssa-bp"])
def test_they_search_networks_too(curve, search, recipe):
    model = SwarmRegressor.from_recipe(recipe, search=search, population=8, generations=3, random_state=0)
    assert model.fit(*curve).score(*curve) > 0.9

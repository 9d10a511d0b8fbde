"""`minimize` on a cheap 30-dimensional objective, per evaluation."""

import numba
import pytest

from benchmarks.functions import with_mealpy
from fastswarm import minimize

BOUNDS, GENERATIONS = [(-100, 100)] * 30, 300


def sphere(x):
    return ((x - 30) ** 2).sum(axis=-1)


@numba.njit
def compiled(x):
    return ((x - 30) ** 2).sum()


@numba.njit
def compiled_batch(points):
    return ((points - 30) ** 2).sum(axis=1)


@pytest.mark.parametrize("contender", ["fastswarm", "mealpy"])
@pytest.mark.parametrize("form", ["batched", "plain"])
@pytest.mark.parametrize("method", ["pso", "ssa"])
def test_against_mealpy(race, method, form, contender):
    def run():
        if contender == "mealpy":
            return with_mealpy(sphere, BOUNDS, method, 0, generations=GENERATIONS)[1]
        return minimize(sphere, BOUNDS, method, 30, GENERATIONS, 0, vectorized=form == "batched").nfev

    assert race(f"minimize {method}, {form}", contender, run, run(), rounds=3) > 9000


@pytest.mark.parametrize("contender", ["fastswarm", "pyswarms"])
def test_against_pyswarms(race, contender, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # pyswarms writes a log on import

    def run():
        if contender == "fastswarm":
            return minimize(compiled, BOUNDS, "pso", 30, GENERATIONS - 1, 0).fun
        limits = [-100] * 30, [100] * 30
        swarm = pytest.importorskip("pyswarms").single.GlobalBestPSO(30, 30, {"c1": 1.5, "c2": 1.5, "w": 0.7}, limits)
        return swarm.optimize(compiled_batch, GENERATIONS, verbose=False)[0]

    assert race("minimize pso, @njit", contender, run, 30 * GENERATIONS) < 1e5

"""`fastswarm.minimize`: the optimisers on any objective."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import joblib
import numpy as np
import pandas as pd
from scipy.optimize import Bounds, OptimizeResult

from fastswarm.search.loop import Search
from fastswarm.settings.seeds import resolve_seed
from fastswarm.settings.swarm import SwarmSettings


def minimize(
    f: Callable[[np.ndarray], Any],
    bounds: Sequence[tuple[float, float]] | Bounds,
    method: str | type = "tent-ssa",
    population: int = 30,
    generations: int = 50,
    seed: int | None = 0,
    *,
    vectorized: bool = False,
    n_jobs: int | None = None,
    callback: Callable[[OptimizeResult], Any] | None = None,
    **settings: Any,
) -> OptimizeResult:
    """Minimise `f` within `bounds`, a list of (low, high).

    `f` takes one point, or with `vectorized=True` a batch with one point per row. NaN counts as worst.
    With `seed=None` a seed is drawn, and recorded in the result.
    `n_jobs` spreads each batch over joblib workers. `callback` gets the result so far after each
    generation, and stops the search by returning True or raising StopIteration. Other keywords are
    swarm settings such as `max_evaluations`, `init` or `inertia`.

    The result has `x`, `fun`, `nfev`, `nit`, `success`, `message`, `seed` and `history`.
    """
    low, high = _read_bounds(bounds)
    chosen = SwarmSettings(search=method, population=population, generations=generations, **settings).checked()
    seed = resolve_seed(seed)
    with ExitStack() as stack:
        objective: Any = partial(_score, f, vectorized)
        if (workers := joblib.effective_n_jobs(n_jobs or 1)) > 1:
            releases_gil = getattr(f, "targetoptions", {}).get("nogil")
            pool = stack.enter_context(joblib.Parallel(workers, prefer="threads" if releases_gil else None))
            objective = partial(_score_shared, objective, pool, workers)
        search = Search(objective, low, high, chosen, np.random.default_rng(seed))
        message = "The search ran to its end."
        for _ in search:
            if callback and _wants_to_stop(callback, _result(search)):
                message = "The callback stopped the search."
                break
    found = search.optimiser.best_fitness < np.inf
    message = message if found else "The objective was never finite."
    return _result(search, success=found, message=message, seed=seed, history=pd.DataFrame(search.history))


def _read_bounds(bounds: Any) -> tuple[np.ndarray, np.ndarray]:
    pairs = np.array(np.c_[bounds.lb, bounds.ub] if isinstance(bounds, Bounds) else bounds, dtype=float)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs):
        raise ValueError("bounds must be a list of (low, high) pairs, one for each coordinate")
    low, high = pairs.T.copy()
    if not (np.isfinite(pairs).all() and (low <= high).all()):
        raise ValueError("bounds must be finite, with low <= high")
    return low, high


def _score(f: Callable[[np.ndarray], Any], vectorized: bool, points: np.ndarray) -> np.ndarray:
    points = points.copy()  # `f` may keep or change what it is given
    returned = f(points) if vectorized else [f(point) for point in points]
    scores = np.asarray(returned)
    if scores.size != len(points) or scores.dtype.kind not in "fiub":
        raise ValueError(f"f must give one number per point; for {len(points)} points it gave {returned!r:.80}")
    return scores.ravel()


def _score_shared(score: Callable[..., np.ndarray], pool: Any, workers: int, points: np.ndarray) -> np.ndarray:
    shares = np.array_split(points, min(workers, len(points)))
    return np.concatenate(pool(joblib.delayed(score)(share) for share in shares))


def _wants_to_stop(callback: Callable[[OptimizeResult], Any], result: OptimizeResult) -> bool:
    try:
        return bool(callback(result))
    except StopIteration:
        return True


def _result(search: Search, **more: Any) -> OptimizeResult:
    optimiser = search.optimiser
    return OptimizeResult(
        x=optimiser.best.copy(),
        fun=optimiser.best_fitness,
        nfev=optimiser.evaluations,
        nit=len(search.history) - 1,
        **more,
    )

"""Where a fit's time goes, and a projection to more cores.

On one thread, every kernel call is timed. The projection keeps the busiest thread's share of it, adds the costs of
waking threads and of their meeting within a step, and leaves the time outside kernels as it is.
"""

import math
import time
from collections import defaultdict
from unittest import mock

import numpy as np
import pandas as pd

from benchmarks.tables import show, synthetic
from fastswarm import SwarmRegressor
from fastswarm.kernels.machine import parallel
from fastswarm.training import descent

WAKE_SECONDS = 10e-6
# Measured between two cores: what a shared step costs for each thread, and for each weight that has to travel.
THREAD_SECONDS, WEIGHT_SECONDS = 0.6e-6, 5e-9
# For each weight: SOAP's update, which one thread does, and that thread's adding of one part's gradient.
RULE_SECONDS, PART_SECONDS = 2e-9, 0.2e-9
CASES = {
    "tent-ssa-bp, 1,200 rows": (1200, "tent-ssa-bp", {}),
    "tent-ssa-bp, 30,000 rows": (30_000, "tent-ssa-bp", {"generations": 10}),
    "default, 1,200 rows": (1200, "default", {}),
    "default, 100,000 rows": (100_000, "default", {}),
}


class Profile:
    """One fit on this thread, planned for `cores`."""

    def __init__(self, rows, recipe, settings, cores):
        self.cores, self.calls, self.share, self.meeting = cores, [], None, 0
        model, data = SwarmRegressor.from_recipe(recipe, random_state=0, **settings), synthetic(rows, 12)
        self._alone, self._together = parallel._alone, descent._advance_together
        with (
            mock.patch.object(parallel.Team, "size", cores),
            mock.patch.multiple(parallel, _try_together=lambda *_: False, _alone=self.call),
            mock.patch.multiple(descent, _advance_together=self.together),
        ):
            began = time.perf_counter()
            model.fit(*data)
            self.total = time.perf_counter() - began
        self.began, self.phases = began, model.model_.record.facts.seconds
        self.starts, self.seconds, self.shares = np.array(self.calls).T
        self.outside = self.total - self.seconds.sum()

    def call(self, job, start, *rest):
        """Each task is timed alone, so that the busiest thread's share is measured."""
        began, seconds = time.perf_counter(), []
        for index in range(start, job[-1]):
            before = time.perf_counter()
            self._alone((*job[:-1], index + 1), index, *rest)
            seconds.append(time.perf_counter() - before)
        share = self.share or descent.busiest(seconds, self.cores) / sum(seconds)
        self.calls.append((began, time.perf_counter() - began, share))

    def together(self, jobs, learners, steps, parts, step_flops, team):
        own_steps = jobs["stop"] - jobs["step"]
        loads = own_steps * learners.costs
        self.share = max(1 / self.cores, loads.max() / (parts * max(1, loads.sum())))
        threads = min(parts, math.ceil(self.cores / len(learners)))
        per_weight = WEIGHT_SECONDS + (RULE_SECONDS + PART_SECONDS * parts if jobs["rule"].any() else 0)
        weights = np.array([architecture.n_weights for architecture in learners.architectures])
        self.meeting += (own_steps * (THREAD_SECONDS * threads + per_weight * weights)).max()
        self._together(jobs, learners, steps, parts, step_flops, team)
        self.share = None

    def projected_seconds(self):
        waiting = WAKE_SECONDS * np.count_nonzero(self.shares < 1) + self.meeting
        return self.seconds @ self.shares + waiting + self.outside

    def busy_threads(self):
        """For each phase, how many threads its kernels keep busy on average. The preparation counts as search."""
        ends = self.began + self.total - np.cumsum([0, *reversed(self.phases.values())])[-2::-1]
        sums = defaultdict(lambda: np.zeros(2))
        for phase, seconds, share in zip(np.searchsorted(ends, self.starts), self.seconds, self.shares, strict=True):
            sums[list(self.phases)[phase]] += seconds, seconds * share
        return {f"threads busy: {name}": serial / shared for name, (serial, shared) in sums.items()}


def row(rows, recipe, settings):
    model = SwarmRegressor.from_recipe(recipe, random_state=0, **settings)
    X, y = synthetic(rows, 12)
    model.fit(X, y)  # kernels compile when first needed, and which are needed depends on the table
    began = time.perf_counter()
    model.fit(X, y)
    here = time.perf_counter() - began
    one = Profile(rows, recipe, settings, 1)
    result = {
        "seconds on 1 core": one.total,
        "outside kernels, here": one.outside / here,
        "speed-up here": one.total / here,
    }
    for cores in parallel.threads_for(-1), 16, 64:
        profile = Profile(rows, recipe, settings, cores)
        result[f"projected, {cores} cores"] = one.total / profile.projected_seconds()
    return result | profile.busy_threads()


if __name__ == "__main__":
    show("Scaling", pd.DataFrame({name: row(*case) for name, case in CASES.items()}).T)

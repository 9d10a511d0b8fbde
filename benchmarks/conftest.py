"""Time each feature beside its peers, and end with the ratios."""

from collections import defaultdict

import pytest

from benchmarks.peak import fma_peak
from benchmarks.tables import geometric_mean
from fastswarm.cores import usable_cores
from fastswarm.kernels.machine import host

_TIMES = defaultdict(dict)  # group: contender: seconds per unit of work
_FLOPS = {}


@pytest.fixture
def race(benchmark):
    """Time `run` as one contender of a group. The contender named "fastswarm" is set against the others."""

    def enter(group, contender, run, units=1, rounds=5, iterations=1, flops=None, warm=True):
        benchmark.group = group
        benchmark.extra_info |= {"contender": contender, "units": units}
        result = benchmark.pedantic(run, rounds=rounds, iterations=iterations, warmup_rounds=int(warm))
        _TIMES[group][contender] = benchmark.stats.stats.min / units
        if flops:
            _FLOPS[group] = flops
        return result

    return enter


def pytest_terminal_summary(terminalreporter):
    write, peak = terminalreporter.write_line, fma_peak()
    terminalreporter.section("each peer's time / fastswarm's time")
    write(f"{host.CPU_NAME}, {host.LANES} lanes, {usable_cores()} cores; FMA peak {peak / 1e9:.0f} GFLOP/s")
    families = defaultdict(list)
    for group, times in _TIMES.items():
        if ours := times.get("fastswarm"):
            ratios = {name: seconds / ours for name, seconds in times.items() if name != "fastswarm"}
            speed = (
                f"; {_FLOPS[group] / ours / 1e9:.0f} GFLOP/s, {_FLOPS[group] / ours / peak:.0%}"
                if group in _FLOPS
                else ""
            )
            write(f"{group}: {ours * 1e3:.4g} ms{speed}; " + ", ".join(f"{name} {r:.2f}" for name, r in ratios.items()))
            if group in _FLOPS and ratios:
                plain = [ratio for name, ratio in ratios.items() if "threads" not in name]
                families[f"{group.split()[0]}, against the fastest single call"].append(min(plain))
                families[f"{group.split()[0]}, against the fastest of all"].append(min(ratios.values()))
    for family, ratios in families.items():
        write(f"{family}: geometric mean {geometric_mean(ratios):.2f}, least {min(ratios):.2f}")

"""The CPU's FMA peak at the kernels' vector width, on all usable cores."""

import time

from numba import njit, prange

from fastswarm.cores import usable_cores
from fastswarm.kernels.machine.host import TILE
from fastswarm.kernels.machine.pointers import address, aligned_zeros, floats
from fastswarm.kernels.machine.vector import load, store

_CHAINS, _STEPS = 6, 3_000_000


@njit(parallel=True)
def _spin(memory, cores):
    for core in prange(cores):
        own = floats(memory) + 1024 * int(core)
        a, b, c = load(own, 0), load(own, TILE), load(own, 2 * TILE)
        d, e, f, s = load(own, 3 * TILE), load(own, 4 * TILE), load(own, 5 * TILE), load(own, 6 * TILE)
        for _ in range(_STEPS):
            a, b, c, d, e, f = a * s + s, b * s + s, c * s + s, d * s + s, e * s + s, f * s + s
        store(own, 0, a + b + c + d + e + f)


def fma_peak():
    cores, times = usable_cores(), []
    memory = aligned_zeros(1024 * cores)
    for _ in range(12):
        began = time.perf_counter()
        _spin(address(memory), cores)
        times.append(time.perf_counter() - began)
    return 2 * _CHAINS * TILE * _STEPS * cores / min(times)

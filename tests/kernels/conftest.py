import numpy as np
import pytest

from fastswarm.kernels.machine import parallel
from fastswarm.model import architecture
from fastswarm.training import descent, learners, rows
from fastswarm.training.trainers import lbfgs, soap

GUARD = 4096


@pytest.fixture(autouse=True)
def guarded_buffers(monkeypatch):
    """Put NaN on both sides of every kernel buffer: a stray read poisons the result, and a stray write shows."""
    buffers = []

    def guarded(*shape):
        raw = np.full(int(np.prod(shape)) + 2 * GUARD, np.nan, np.float32)
        raw[GUARD:-GUARD] = 0
        buffers.append(raw)
        return raw[GUARD:-GUARD].reshape(shape)

    def reserve_exactly(team, floats):
        """Fresh scratch for each call, with no slack and full of NaN, so that stale contents cannot help."""
        memory = guarded(32 + team.size * floats)
        memory[:] = np.nan
        team._floats, team._counter = floats, memory.ctypes.data

    def run(team, task, records, parts=1, scratch=0, flops=0, real=parallel.Team.run):
        reserve_exactly(team, scratch)
        real(team, task, records, parts, scratch, flops)

    for module in architecture, learners, rows, descent, lbfgs, soap:
        monkeypatch.setattr(module, "aligned_zeros", guarded)
    monkeypatch.setattr(parallel.Team, "run", run)
    yield
    untouched = np.full(GUARD, np.nan, np.float32).tobytes()
    assert all(raw[:GUARD].tobytes() == untouched == raw[-GUARD:].tobytes() for raw in buffers)

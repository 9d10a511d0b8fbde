import numpy as np
import pandas as pd
import pytest

from fastswarm.tables import demo


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def signals():
    """A second of each of three states, at 12 kHz."""
    states = "healthy", "inner_race", "outer_race"
    return {state: demo.bearing(state, 1780, 1.0, seed).round(4) for seed, state in enumerate(states)}


@pytest.fixture
def fleet():
    """Make logs of machines that wear at their own pace from their own start, until they fail."""

    def make(machines=24, seed=0):
        rng = np.random.default_rng(seed)
        logs = []
        for unit in range(1, machines + 1):
            cycles = np.arange(1, rng.integers(60, 120))
            wear = (cycles / cycles[-1]) ** 3
            sensors = {
                name: base + rng.normal(0, 0.4) + gain * wear + rng.normal(0, 0.15, len(cycles))
                for name, base, gain in (("heat", 60, 1), ("压力", 5, -1), ("hum", 2, 0.7))
            }
            logs.append(pd.DataFrame({"unit": unit, "cycle": cycles, **sensors}).round(3))
        return pd.concat(logs, ignore_index=True)

    return make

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

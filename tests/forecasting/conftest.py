import numpy as np
import pandas as pd
import pytest

from fastswarm import SwarmForecaster


@pytest.fixture
def quick():
    return lambda **settings: SwarmForecaster(effort="fast", random_state=0, **settings)


@pytest.fixture
def hourly(rng):
    steps = np.arange(1200)
    values = 10 + 3 * np.sin(2 * np.pi * steps / 24) + 0.1 * rng.standard_normal(1200)
    return pd.Series(values, pd.date_range("2024-01-01", periods=1200, freq="h"), name="load")


@pytest.fixture
def chaotic():
    values = [0.3]
    for _ in range(1500):
        values.append(3.9 * values[-1] * (1 - values[-1]))
    return np.array(values)


@pytest.fixture
def shop(rng):
    """Daily sales that follow a price, the weather, the weekday and the visits of two days before."""
    days = pd.date_range("2021-01-01", periods=500)
    frame = pd.DataFrame({"day": days, "price": rng.normal(size=500), "visits": rng.normal(size=500)})
    frame["天气"] = rng.choice(["晴", "阴", "雨"], 500)
    frame["sales"] = 50 + 3 * frame["price"] ** 2 - 9 * (frame["天气"] == "雨") + 4 * (days.day_of_week == 5)
    frame["sales"] += 2 * frame["visits"].shift(2, fill_value=0) + 0.1 * rng.normal(size=500)
    return frame


@pytest.fixture
def meters(rng):
    """Twelve hourly series that end together, of lengths from 100 to 430 and scales from 0.001 to 10^8."""
    parts = []
    for number in range(12):
        times = pd.date_range(end="2024-03-01", periods=100 + 30 * number, freq="h")
        wave = 1 + 0.3 * np.sin(2 * np.pi * (times.hour + number) / 24) + 0.01 * rng.normal(size=len(times))
        parts.append(pd.DataFrame({"meter": f"{number:03}", "time": times, "y": 10.0 ** (number - 3) * wave}))
    return pd.concat(parts, ignore_index=True)

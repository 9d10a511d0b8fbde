import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastswarm
from fastswarm import SwarmForecaster
from fastswarm.forecasting.lags import split_origins
from fastswarm.forecasting.seasons import find_season
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.windows import Windows, WindowShape
from fastswarm.notes import AveragedTimes, MissingSteps, SortedByTime
from fastswarm.settings.variants import ForecastSettings
from fastswarm.tables.timeline import make_timeline
from tests.reference import network as twin

STRATEGIES = ["direct", "recursive"]


def quick(**settings):
    return SwarmForecaster(effort="fast", random_state=0, **settings)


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


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_dated_forecasts_with_intervals_survive_saving(hourly, strategy, tmp_path):
    model = quick(horizon=24, strategy=strategy).fit(hourly[:-24])
    forecast = model.predict(hourly[:-24])
    assert list(forecast.index) == list(hourly.index[-24:])
    assert_allclose(forecast, hourly[-24:], atol=0.4)
    lower, upper = model.predict_interval(hourly[:-24]).T
    assert np.mean((lower < hourly[-24:]) & (hourly[-24:] < upper)) > 0.7
    model.save(tmp_path / "model.npz")
    assert_array_equal(fastswarm.load(tmp_path / "model.npz").predict(hourly[:-24]), forecast)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_networks_learn_what_a_linear_model_cannot(chaotic, strategy):
    model = quick(horizon=2, lags=2, strategy=strategy).fit(chaotic[:1200])
    errors = [model.predict(chaotic[:end]) - chaotic[end : end + 2] for end in range(1200, 1400)]
    assert np.std(errors) < 0.25 * chaotic.std()


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_trend_does_not_flatten(strategy, rng):
    series = 0.5 * np.arange(1200) + 5 * np.sin(np.arange(1200) / 3) + rng.standard_normal(1200)
    model = quick(horizon=24, strategy=strategy).fit(series[:600])
    assert_allclose(model.predict(series[:-24]), series[-24:], atol=5)


def test_the_rollout_kernel_matches_feeding_back_by_hand(chaotic):
    model = quick(horizon=5, lags=(1, 3), strategy="recursive").fit(chaotic).model_
    committee, backbone = model.committee, np.ravel(model.backbone)
    networks = [member.network for member in committee.members]
    target_scale = model.correction_weight * committee.target_scale[:, 0]
    origins = np.arange(300)
    paths = model.paths(
        Windows(model.timeline(pd.DataFrame({"y": chaotic}), None), model.stepping.shape), origins, Team()
    )
    history, specs = np.lib.stride_tricks.sliding_window_view(chaotic, 3)[origins], committee.all_inputs
    for _ in range(5):
        lags = history[:, [-1, -3]]
        inputs = np.clip((lags - specs["centre"]) * specs["scale"], 0, 1) * specs["gain"] + specs["shift"]
        mean = np.mean([twin.outputs(m.architecture, m.weights, inputs)[:, 0] for m in networks], axis=0)
        history = np.c_[history, lags @ backbone[:-1] + backbone[-1] + target_scale @ [np.ones(300), mean]]
    assert_allclose(paths, history[:, 3:], atol=1e-3)


def test_training_and_validation_share_no_target(hourly):
    settings = ForecastSettings(horizon=24)
    windows = Windows(make_timeline(hourly, settings), WindowShape((1, 2, 30), 24, False, 0, 0, ()))
    train, valid = split_origins(windows, settings.validation_fraction)
    assert not set(windows.targets(train, 24).ravel()) & set(windows.targets(valid, 24).ravel())
    assert train.max() + 24 == valid.min()


@pytest.mark.parametrize(
    ("role", "strategy"), [("known_inputs", "direct"), ("known_inputs", "recursive"), ("past_inputs", "direct")]
)
def test_other_columns_as_inputs(role, strategy, rng):
    driver = rng.standard_normal(600)
    frame = pd.DataFrame({"driver": driver, "y": 2 * (driver if role == "known_inputs" else np.roll(driver, 3))})
    model = quick(horizon=3, lags=4, strategy=strategy, **{role: "driver"}).fit(frame[:-3])
    assert_allclose(model.predict(frame[:-3], future=frame[-3:]), frame["y"][-3:], atol=0.1)
    if role == "known_inputs":
        with pytest.raises(ValueError, match="give the next 3 values of driver"):
            model.predict(frame[:-3])


def test_unsorted_repeated_and_missing_timestamps(hourly):
    messy = pd.concat([hourly.drop(hourly.index[[50, 51]]), hourly[[hourly.index[7]]] + 1]).sample(
        frac=1, random_state=0
    )
    timeline = make_timeline(messy.rename_axis("when").reset_index(), ForecastSettings())
    expected = hourly.to_numpy().copy()
    expected[7], expected[50:52] = expected[7] + 0.5, np.nan
    assert_allclose(timeline.target, expected)
    assert timeline.notes == [SortedByTime(), AveragedTimes(1, "2024-01-01 07:00:00"), MissingSteps(2)]
    with pytest.raises(ValueError, match="several series"):
        quick().fit(pd.concat([hourly, hourly + 1]))


@pytest.mark.parametrize("step", ["15min", "D", "B", "W-SUN", "MS", "ME", "QS", "YS"])
@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
def test_the_future_continues_the_calendar(step, zone, rng):
    index = pd.date_range("1980-01-01", periods=123, freq=step, tz=zone)
    series = pd.Series(rng.random(120), index[:120])
    assert list(quick(horizon=3).fit(series).predict(series).index) == list(index[120:])


def test_a_column_of_years_puts_the_rows_in_order():
    frame = pd.DataFrame({"Year": np.arange(2020, 1950, -1), "y": np.arange(70.0, 0, -1)})
    forecast = quick().fit(frame.sort_values("Year")).predict(frame.iloc[:40].sort_values("y"))
    assert forecast.to_dict() == {pd.Timestamp("2021"): pytest.approx(71, abs=0.1)}
    assert make_timeline(frame, ForecastSettings()).target.tolist() == list(range(1, 71))


def test_the_season_is_found_without_dates(hourly):
    assert find_season(make_timeline(hourly.to_numpy() + np.arange(1200) / 50, ForecastSettings())) == 24


def test_lag_windows_do_not_multiply_memory(rng):
    timeline, peaks = make_timeline(rng.random(200_000), ForecastSettings()), []
    for lags in 2, 200:
        tracemalloc.start()
        Windows(timeline, WindowShape(tuple(range(1, lags + 1)), 24, False, 0, 0, ()))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]


def test_too_little_data_is_named(hourly):
    with pytest.raises(ValueError, match="too few unbroken steps"):
        quick(horizon=24).fit(hourly[:40])
    with pytest.raises(ValueError, match="need 30 steps of history"):
        quick(lags=30).fit(hourly).predict(hourly[:10])

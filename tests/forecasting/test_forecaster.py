"""One series: accuracy, inputs, gaps and intervals."""

import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastswarm
from fastswarm.forecasting.folds import FOLDS, Origins
from fastswarm.forecasting.smoothing import fit_smoothers
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.series.history import read_history
from fastswarm.model.series.shape import Clock, WindowShape
from fastswarm.model.series.windows import Windows
from fastswarm.settings.variants import ForecastSettings
from fastswarm.tables.series.log import as_frame
from fastswarm.tables.spelling import Spelling

STRATEGIES = ["direct", "recursive"]


def windows_of(series, shape):
    return Windows(read_history(as_frame(series), ForecastSettings(), Spelling()).timeline, shape)


def backtest(model, series, first):
    """Forecasts, true values and bounds, each [origin][step], from every origin after the `first` steps."""
    windows = windows_of(series, model.model_.shape)
    origins = np.arange(first, windows.ends[0] - model.horizon + 1)
    predicted = model.model_.forecasts(windows, origins, Team(), 0.9)
    true = windows.truth(0, origins)
    return predicted.outputs.reshape(true.shape), true, predicted.bounds.reshape(*true.shape, 2)


def rmse(errors):
    return np.sqrt(np.nanmean(np.square(errors)))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_dated_forecasts_with_intervals_survive_saving(quick, hourly, strategy, tmp_path):
    model = quick(horizon=24, strategy=strategy).fit(hourly[:-24])
    forecast = model.predict(hourly[:-24])
    pd.testing.assert_series_equal(forecast, hourly[-24:], atol=0.4, rtol=0)
    lower, upper = model.predict_interval(hourly[:-24]).T
    assert np.mean((lower < hourly[-24:]) & (hourly[-24:] < upper)) > 0.7
    assert (model.targets_, model.step_, model.season_) == (("load",), "1 h", 24)
    model.save(tmp_path / "model.npz")
    assert_array_equal(fastswarm.load(tmp_path / "model.npz").predict(hourly[:-24]), forecast)


@pytest.mark.parametrize(("lags", "strategy"), [(2, "direct"), (2, "recursive"), ("auto", "direct")])
def test_the_networks_learn_what_a_linear_model_cannot(quick, chaotic, lags, strategy):
    forecasts, true, _ = backtest(quick(horizon=2, lags=lags, strategy=strategy).fit(chaotic[:1200]), chaotic, 1200)
    assert rmse(forecasts - true) < 0.25 * chaotic.std()


def test_a_recursive_forecast_feeds_its_own_values_back(quick, chaotic):
    model = quick(horizon=5, lags=(1, 3), strategy="recursive", target_range=None).fit(chaotic)
    history = chaotic[:50]
    for _ in range(5):
        history = np.append(history, model.predict(history)[0])
    assert_allclose(model.predict(chaotic[:50]), history[50:], atol=1e-6)


def test_named_lags_are_all_that_a_forecast_depends_on(quick, chaotic):
    model = quick(horizon=2, lags=(1, 3)).fit(chaotic)
    assert_allclose(model.predict([chaotic[-3], 0.5, chaotic[-1]]), model.predict(chaotic), atol=1e-6)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_trend_does_not_flatten(quick, strategy, rng):
    series = 0.5 * np.arange(1200) + 5 * np.sin(np.arange(1200) / 3) + rng.standard_normal(1200)
    model = quick(horizon=24, strategy=strategy).fit(series[:600])
    assert_allclose(model.predict(series[:-24]), series[-24:], atol=5)


def test_smoothers_continue_a_clean_season_on_a_trend():
    values = 0.5 * np.arange(80) + np.tile([3.0, -1, 0, -2], 20)
    cuts = np.lib.stride_tricks.sliding_window_view(values, 30)
    cuts = cuts - cuts[:, 23:24]
    assert_allclose(cuts[:, :24] @ fit_smoothers(cuts[:, :24], cuts[:, 24:], 4, len(cuts)), cuts[:, 24:], atol=1e-9)


@pytest.mark.parametrize("is_dated", [True, False])
def test_random_walks_are_forecast_like_naive(quick, is_dated):
    for seed in range(6):
        values = 100 * (seed % 2) + np.random.default_rng(seed).normal(size=1500).cumsum()
        series = pd.Series(values, pd.bdate_range("2018", periods=1500)) if is_dated else values
        forecasts, true, _ = backtest(quick(horizon=20).fit(series[:1200]), series, 1200)
        assert rmse(forecasts - true) < 1.03 * rmse(values[1199:-20, None] - true)


@pytest.mark.parametrize("is_dated", [True, False])
def test_three_years_of_months_suffice_for_one_more(quick, is_dated, rng):
    months = np.arange(48)
    values = 100 + months + 20 * np.sin(2 * np.pi * months / 12) + rng.normal(size=48)
    series = pd.Series(values, pd.date_range("2020", periods=48, freq="MS")) if is_dated else values
    assert rmse(quick(horizon=12).fit(series[:36]).predict(series[:36]) - values[36:]) < 4


def test_growth_by_shares_is_learned_in_logarithms(quick, rng):
    months = np.arange(132)
    values = np.exp(0.02 * months + 0.3 * np.sin(2 * np.pi * months / 12) + 0.01 * rng.normal(size=132))
    model = quick(horizon=12).fit(values[:120])
    assert model.log_target_.tolist() == [True]
    assert_allclose(model.predict(values[:120]), values[120:], rtol=0.05)


def test_a_yearly_cycle_in_daily_values_is_used(quick, rng):
    days = pd.date_range("2015", periods=2000)
    wave = 15 + 10 * np.sin(2 * np.pi * days.day_of_year.to_numpy() / 365.25)
    series = pd.Series(wave + 2 * rng.normal(size=2000), days)
    assert rmse(quick(horizon=120).fit(series[:-120]).predict(series[:-120]) - wave[-120:]) < 0.8


def test_a_ridge_s_folds_share_no_target(hourly):
    origins = Origins(windows_of(hourly, WindowShape(30, (1,), 24)), 0.15)
    every = origins.of(0)
    for fold in range(FOLDS):
        train, held_out = every[origins.are_clear_of(every, fold)], every[origins.folds(every) == fold]
        assert np.abs(train[:, None] - held_out).min() == 24


@pytest.mark.parametrize(
    ("role", "strategy"), [("known_inputs", "direct"), ("known_inputs", "recursive"), ("past_inputs", "direct")]
)
@pytest.mark.parametrize("lags", [4, "auto"])
def test_other_columns_as_inputs(quick, role, strategy, lags, rng):
    driver = rng.standard_normal(600)
    frame = pd.DataFrame({"driver": driver, "y": 2 * (driver if role == "known_inputs" else np.roll(driver, 3))})
    model = quick(horizon=3, lags=lags, strategy=strategy, **{role: "driver"}).fit(frame[:-3])
    assert_allclose(model.predict(frame[:-3], future=frame[-3:]), frame["y"][-3:], atol=0.15)
    if role == "known_inputs":
        with pytest.raises(ValueError, match="give the next 3 values of driver"):
            model.predict(frame[:-3])


@pytest.mark.parametrize("known", ["price,天气", ["price", "天气"], "2,4"])
def test_every_named_input_is_known_and_may_be_a_category(quick, shop, known):
    model = quick(horizon=2, known_inputs=known, past_inputs="visits").fit(shop[:450])
    errors = [
        model.predict(shop[:end], shop[end : end + 2]) - shop["sales"][end : end + 2].array for end in range(450, 490)
    ]
    assert np.median(np.abs(errors)) < 0.6
    with pytest.warns(UserWarning, match="雪"):
        model.predict(shop[:450], shop[450:452].assign(天气="雪"))
    with pytest.raises(ValueError, match="give the next 2 values of price, 天气"):
        model.predict(shop[:450], shop[450:452].assign(天气=None))


def test_many_known_inputs_at_a_long_horizon_take_little_memory(quick, rng):
    frame = pd.DataFrame(rng.normal(size=(3000, 20))).add_prefix("c")
    frame["y"] = 3 * frame["c0"] + frame["c1"]
    tracemalloc.start()
    model = quick(horizon=720, known_inputs="1-20").fit(frame[:-720])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 400e6
    assert_allclose(model.predict(frame[:-720], frame[-720:]), frame["y"][-720:], atol=0.01)


@pytest.mark.filterwarnings("ignore:no value")
def test_scattered_gaps_mask_single_targets(quick, hourly, rng):
    gapped = hourly.mask(rng.random(len(hourly)) < 0.1)
    forecasts, true, bounds = backtest(quick(horizon=48).fit(gapped[:900]), gapped, 900)
    assert rmse(forecasts - true) < 0.125
    assert 0.84 < np.mean(((bounds[..., 0] < true) & (true < bounds[..., 1]))[~np.isnan(true)]) < 0.96


def test_a_shop_that_closes_on_sundays(quick, rng):
    days = pd.date_range("2020-01-01", periods=900)
    sales = pd.Series(100 + np.array([0, 10, 20, 30, 40, 80, np.nan])[days.day_of_week] + rng.normal(size=900), days)
    for series in sales, sales.dropna():
        model = quick(horizon=7).fit(series[:"2022-05-31"])
        expected = sales["2022-06-01":].dropna()[:7]
        pd.testing.assert_series_equal(model.predict(series[:"2022-05-31"]), expected, atol=4, check_names=False)


def test_solar_power_rests_on_its_floor(quick, rng):
    times = pd.date_range("2022-03-01", periods=720, freq="h")
    sun = np.sin(np.pi * (times.hour.to_numpy() - 6) / 12).round(9).clip(0)
    power = pd.Series(100 * sun * rng.uniform(0.3, 1, 30).repeat(24), times)
    model = quick(horizon=24).fit(power)
    lower, upper = model.predict_interval(power).T
    assert_array_equal(model.predict(power)[sun[:24] == 0], 0)
    assert lower.min() == 0
    assert upper[2] < 0.2 * (upper - lower)[12]


def test_a_given_range_binds_and_a_found_one_yields_to_the_history(quick, hourly):
    assert quick(horizon=24, target_range=(9, 11)).fit(hourly).predict(hourly).agg(["min", "max"]).tolist() == [9, 11]
    clipped = (hourly - 9).clip(lower=0)
    assert quick(horizon=24).fit(clipped).predict(clipped - 5).min() == pytest.approx(-5, abs=0.3)


@pytest.mark.parametrize(("follows", "clock"), [("Europe/Berlin", Clock.LOCAL), ("UTC", Clock.STEADY)])
def test_a_day_s_pattern_survives_a_clock_change(quick, follows, clock, rng):
    times = pd.date_range("2023-02-01", "2023-11-02", freq="h", tz="Europe/Berlin")
    load = pd.Series(
        100.0 + 50 * times.tz_convert(follows).hour.isin(range(8, 18)) + rng.normal(size=len(times)), times
    )
    model = quick(horizon=24).fit(load[:-24])
    assert model.model_.shape.clock is clock
    pd.testing.assert_series_equal(model.predict(load[:-24]), load[-24:], atol=6, check_names=False)


def test_the_season_is_found_without_dates(quick, hourly):
    assert quick().fit(hourly.to_numpy() + np.arange(1200) / 50).season_ == 24


def test_threads_and_units_do_not_change_a_forecast(quick, hourly):
    one, two = (quick(horizon=6, n_jobs=jobs).fit(hourly).predict(hourly) for jobs in (1, 2))
    assert_array_equal(one, two)
    for unit in 1e-12, 1e100:
        assert_allclose(quick(horizon=6).fit(unit * hourly).predict(unit * hourly), unit * one, rtol=1e-3)


@pytest.mark.parametrize("values", [np.full(60, 7.0), np.zeros(60), np.arange(60.0), np.tile([0.0, 0, 5], 20)])
def test_series_without_noise(quick, values):
    assert_allclose(quick(horizon=3).fit(values[:-3]).predict(values[:-3]), values[-3:], atol=0.05)


def test_windows_do_not_multiply_memory(rng):
    peaks = []
    for depth in 2, 200:
        tracemalloc.start()
        windows_of(rng.random(200_000), WindowShape(depth, tuple(range(1, depth + 1)), 24))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]


def test_too_little_data_is_named(quick, hourly):
    with pytest.raises(ValueError, match="8,760 steps in a season is past the limit"):
        quick(season=8760).fit(hourly)
    with pytest.raises(ValueError, match="a horizon of 24 needs 28 values of 'load' for training, and there are 20"):
        quick(horizon=24).fit(hourly[:20])
    with pytest.raises(ValueError, match="the lags need 30 steps of history, but there are only 10"):
        quick(lags=30).fit(hourly).predict(hourly[:10])


def test_on_a_long_series_only_networks_with_a_share_get_a_final_training(monkeypatch, rng):
    def fit(series, **settings):
        return fastswarm.SwarmForecaster(horizon=1, effort="fast", random_state=0, **settings).fit(series)

    walk = rng.normal(size=1500).cumsum()
    chaos = np.fromiter(itertools.accumulate(range(1500), lambda x, _: 3.9 * x * (1 - x), initial=0.3), float)
    trained = fit(walk)
    monkeypatch.setattr("fastswarm.forecasting.correction._COSTLY_TABLE_ROWS", 1000)
    spared = fit(walk)
    assert (len(trained.loss_curve_) > 0, len(spared.loss_curve_)) == (True, 0)
    assert_array_equal(spared.predict(walk), trained.predict(walk))
    assert len(fit(walk, epochs=3).loss_curve_) == 3
    assert len(fit(chaos).loss_curve_) > 0

"""`fastswarm forecast`: what it says, refuses and publishes."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

QUICK = "--effort fast --seed 0 --figures none"

pytestmark = pytest.mark.usefixtures("workdir")


def test_it_says_what_it_read(shop, command):
    shop.assign(rated=5, row=range(1, 501)).to_csv("s.csv", index=False)
    result = command(f"forecast s.csv --known-inputs price,天气 --past visits {QUICK}")
    read = "500 steps; target sales; dates from day; step 1 d; season 7; past inputs visits; known inputs price, 天气"
    assert read in result.err
    assert "not taken as the target: 'row' is a row counter; 'rated' is constant" in result.err
    assert "coverage of 90% intervals" in result.out


@pytest.mark.parametrize(("column", "reason"), [(5, "constant"), (range(1, 501), "a row counter")])
def test_a_counter_or_a_constant_is_never_the_target(column, reason, shop, command):
    shop[["day"]].assign(x=column).to_csv("s.csv", index=False)
    for options in "", "--target x":
        assert f"the target 'x' is {reason}" in command(f"forecast s.csv {options}", status=1).err


@pytest.mark.parametrize("strategy", ["direct", "recursive"])
def test_later_values_change_no_earlier_forecast_of_the_backtest(command, hourly, strategy):
    frame = hourly[:600].rename_axis("when").reset_index()
    frame.to_csv("a.csv", index=False)
    frame.loc[540:, "load"] += 9
    frame.to_csv("b.csv", index=False)
    for name in "ab":
        command(f"forecast {name}.csv --target LOAD --horizon 6 --strategy {strategy} {QUICK} --out {name}")
    a, b = (pd.read_csv(f"{name}/predictions.csv").iloc[:, 3:].to_numpy().reshape(-1, 6, 6) for name in "ab")
    assert_array_equal(a[:61], b[:61])
    assert (a[61, :, 0] != b[61, :, 0]).all()
    assert pd.read_csv("a/forecast.csv")["when"][0] == "2024-01-26 00:00:00"


def test_the_published_forecast_has_seen_the_latest_steps_and_allows_for_the_backtest(command, rng):
    steps = np.arange(2412)
    wave = 50 + np.where(steps < 2000, 5 * np.sin(2 * np.pi * steps / 24), 8 * np.sin(2 * np.pi * steps / 10))
    times = pd.date_range("2025", periods=2400, freq="h")
    pd.DataFrame({"date": times, "y": wave[:2400] + rng.normal(0, 0.5, 2400)}).to_csv("s.csv", index=False)
    result = command(f"forecast s.csv --horizon 12 {QUICK} --out r --json").json
    forecast, tested = pd.read_csv("r/forecast.csv"), pd.read_csv("r/predictions.csv")
    assert_allclose(forecast["prediction"], wave[2400:], atol=2)
    assert result["test"]["coverage"] < 0.6
    reach = (forecast["upper"] - forecast["lower"]).mean() / 2
    assert np.mean((tested["true"] - tested["prediction"]).abs() < reach) > 0.85


def test_after_ctrl_c_in_the_refit_the_backtested_model_is_kept(command, hourly, monkeypatch):
    from fastswarm.forecasting import fit

    def only_the_first(history, *arguments, whole=fit.fit_series):
        if history.timeline.lengths[0] == len(hourly):
            raise KeyboardInterrupt
        return whole(history, *arguments)

    monkeypatch.setattr(fit, "fit_series", only_the_first)
    hourly.to_csv("s.csv")
    result = command(f"forecast s.csv {QUICK} --out r", status=130)
    assert "was interrupted" in result.out
    assert "has seen all the steps" not in result.out
    assert pd.read_csv("r/forecast.csv")["prediction"][0] == pytest.approx(10, abs=0.3)


def test_rows_of_days_for_several_meters_are_forecast_again_by_predict(command, rng):
    wave = 5 + np.sin(2 * np.pi * np.arange(48) / 48)
    names = [f"{step // 2}:{step % 2 * 30:02}" for step in range(48)]
    frame = pd.DataFrame(np.outer([1, 10] * 20, wave) + 0.01 * rng.normal(size=(40, 48)), columns=names)
    frame.insert(0, "日期", pd.date_range("2024-05-01", periods=20).repeat(2))
    frame.insert(0, "户号", ["01", "02"] * 20)
    frame.to_excel("s.xlsx", index=False)
    command(f"forecast s.xlsx --group 户号 --horizon 48 {QUICK} --out r")
    command("predict r/model.npz s.xlsx --out next.csv")
    forecast = pd.read_csv("next.csv", dtype={"户号": str})
    assert forecast.iloc[-1, :2].tolist() == ["02", "2024-05-21 23:30:00"]
    assert_allclose(forecast["prediction"], np.outer([1, 10], wave).ravel(), atol=0.1)


def test_three_years_of_months_are_backtested_on_what_there_is(command, rng):
    months = pd.date_range("2020", periods=36, freq="MS")
    values = 100 + np.arange(36) + 20 * np.sin(2 * np.pi * months.month / 12) + rng.normal(size=36)
    pd.DataFrame({"month": months.strftime("%Y%m"), "y": values})[::-1].to_csv("s.csv", index=False)
    result = command("forecast s.csv --horizon 12 --effort fast --seed 0 --out r --json").json
    assert result["test"]["rmse"] < 0.5 * result["baselines"]["seasonal naive"]["rmse"]
    assert pd.read_csv("r/forecast.csv")["month"].tolist() == [f"2023-{month:02}-01" for month in range(1, 13)]


def test_a_short_file_and_one_with_a_clock_change_give_the_same_forecast(command, rng):
    times = pd.date_range("2023-09-01", "2023-12-20", freq="h", tz="America/Los_Angeles")
    frame = pd.DataFrame(
        {"time": times, "load": 100 + 50 * times.hour.isin(range(8, 18)) + rng.normal(size=len(times))}
    )
    frame.to_csv("all.csv", index=False)
    frame[-700:].to_csv("recent.csv", index=False)
    command(f"forecast all.csv --horizon 24 {QUICK} --out r")
    command("predict r/model.npz recent.csv --out next.csv")
    command("predict r/model.npz recent.csv --out next.xlsx")
    forecast = pd.read_csv("next.csv")
    pd.testing.assert_frame_equal(forecast, pd.read_csv("r/forecast.csv"))
    assert forecast["time"][7] == "2023-12-20 08:00:00-08:00"
    assert forecast["prediction"][6:8].tolist() == pytest.approx([100, 150], abs=2)


def test_a_date_format_and_a_step_are_remembered(command, rng):
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.sort(rng.integers(0, 20 * 1440, 4000)), "min")
    frame = pd.DataFrame({"when": times.strftime("%dd%mm%yy_%Hh%M"), "x": np.sin(2 * np.pi * times.hour / 24)})
    frame.to_csv("s.csv", index=False)
    refusal = command("forecast s.csv", status=1).err
    assert "column 'when' looks like time" in refusal
    assert "--date-format" in refusal
    assert "no dates" in command(f"forecast s.csv --drop when {QUICK} --out rows").err
    assert "pass --step" in command("forecast s.csv --date-format %dd%mm%yy_%Hh%M", status=1).err
    command(f"forecast s.csv --date-format %dd%mm%yy_%Hh%M --step 1H --horizon 7 {QUICK} --out r")
    command("predict r/model.npz s.csv --out next.csv")
    forecast = pd.read_csv("next.csv")
    assert forecast["when"][6] == "2024-01-21 06:00:00"
    assert_allclose(forecast["prediction"], np.sin(2 * np.pi * np.arange(7) / 24), atol=0.01)

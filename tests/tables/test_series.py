"""Dates as people log them, and the steps that they make."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastswarm
from fastswarm.experiments.series import load_series
from fastswarm.model.series.history import read_history
from fastswarm.notes import AveragedTimes, ClosedTimes, MissingSteps, NoYear, SortedByTime, StrayStamps
from fastswarm.settings.reading import DataSettings
from fastswarm.settings.variants import ForecastSettings
from fastswarm.tables.frames import Provenance
from fastswarm.tables.series.log import as_frame

HOURS = pd.date_range("2022-12-25 01:00", "2023-01-15", freq="h").delete(range(100, 130))
EARLIER = HOURS - pd.Timedelta(hours=1)
MONTHS = pd.date_range("1995-01-01", periods=90, freq="MS")
SPELLED_HOURS = {
    **{
        form: {"t": HOURS.strftime(form)}
        for form in (
            "%Y:%m:%d %H:%M:%S.000|%Y-%m-%d-%H-%M-%S.000|%Y-%m-%d_%H-%M|%Y%m%d %H:%M|%Y%m%dT%H%M%S|%Y-%m-%d %H|"
            "%Y%m%d%H|%Y%m%d%H%M|%Y%m%d%H%M%S|%Y年%m月%d日 %H时|%Y年%m月%d日%H时%M分|%d.%m.%Y %H:%M|%m/%d/%y %I:%M %p"
        ).split("|")
    },
    "24:00": {"t": EARLIER.strftime("%Y-%m-%d ") + (EARLIER.hour + 1).astype(str) + ":00"},
    "24 in digits": {"t": EARLIER.strftime("%Y%m%d").astype(int) * 100 + EARLIER.hour + 1},
    "24:00 apart": {"d": EARLIER.strftime("%Y/%m/%d"), "t": (EARLIER.hour + 1).astype(str) + ":00"},
    "closing midnight": {"t": EARLIER.strftime("%Y-%m-%d") + HOURS.strftime(" %H:%M")},
    "parts": {"Year": HOURS.year, "MONTH": HOURS.month, "day": HOURS.day, "hour": HOURS.hour},
    "parts in Chinese": {"年": EARLIER.year, "月": EARLIER.month, "日": EARLIER.day, "时": EARLIER.hour + 1},
    "day of year": {"YEAR": HOURS.year, "DOY": HOURS.day_of_year, "HR": HOURS.hour},
    "date and hour": {"date": HOURS.strftime("%Y%m%d"), "hour": HOURS.hour},
    "date and digits": {"date": HOURS.strftime("%Y-%m-%d"), "time": 100 * HOURS.hour},
    "serial": {"time": ((HOURS - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)).to_numpy().round(5)},
    "unnamed serial": {"a": ((HOURS - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)).to_numpy().round(6)},
    "digits beside parts": {"year": HOURS.year, "month": HOURS.month, "t": HOURS.strftime("%Y%m%d%H")},
    "unix": {"timestamp": (HOURS - pd.Timestamp(0)) // pd.Timedelta(seconds=1)},
}
SPELLED_MONTHS = {
    **{
        form: {"month": MONTHS.strftime(form)}
        for form in ("%Y%m", "%b-%y", "%Y年%m月", "%B %Y", "%Y.%m", "%m/%Y", "%YM%m")
    },
    "unnamed": {"a": MONTHS.strftime("%Y%m")},
    "parts": {"year": MONTHS.year, "month": MONTHS.month_name()},
}


def read(series, **settings):
    return read_history(
        as_frame(series), ForecastSettings(**settings).checked(), Provenance.of(series).spelling
    ).timeline


def times_of(timeline, ahead=0):
    ages = np.arange(timeline.lengths[0] + ahead)
    return timeline.times(0 * ages, ages)


def observed(timeline):
    return pd.Series(timeline.targets[: timeline.lengths[0], 0], times_of(timeline)).dropna()


def wavy(count):
    return np.sin(np.arange(count)).round(3)


@pytest.fixture(params=["file", "newest first", "DataFrame", "read_table"])
def logged(request, tmp_path):
    """Read these columns and then `wavy` values, in one of the ways that users do."""

    def through(columns):
        frame = pd.DataFrame(columns)
        frame["x"] = wavy(len(frame))
        frame[:: -1 if request.param == "newest first" else 1].to_csv(tmp_path / "s.csv", index=False)
        if request.param in {"file", "newest first"}:
            return load_series(tmp_path / "s.csv", DataSettings(), {}).timeline
        return read((pd.read_csv if request.param == "DataFrame" else fastswarm.read_table)(tmp_path / "s.csv"))

    return through


@pytest.mark.parametrize("spelling", SPELLED_HOURS)
def test_hours_however_they_are_written(spelling, logged):
    values = observed(logged(SPELLED_HOURS[spelling]))
    assert list(values.index) == list(HOURS)
    assert_array_equal(values, wavy(len(HOURS)))


@pytest.mark.parametrize("spelling", SPELLED_MONTHS)
def test_months_however_they_are_written(spelling, logged):
    assert observed(logged(SPELLED_MONTHS[spelling])).to_dict() == dict(zip(MONTHS, wavy(90), strict=True))


@pytest.mark.filterwarnings("ignore:.*stays text")
@pytest.mark.parametrize("form", ["%b %d, %I:%M %p", "%d %b %H:%M", "%m-%d %H:%M", "%d.%m. %H:%M", "%m月%d日 %H:%M"])
@pytest.mark.parametrize("start", ["2022-12-20", "2023-02-20", "2024-02-20"])
def test_dates_without_a_year(form, start, logged):
    times = pd.date_range(start, periods=400, freq="h")
    timeline = logged({"t": times.strftime(form)})
    assert list(times_of(timeline).strftime("%m-%d %H")) == list(times.strftime("%m-%d %H"))
    assert any(isinstance(note, NoYear) for note in timeline.notes)


def test_times_of_day_alone_and_counted_months():
    times = pd.date_range("2001-01-01 20:00", periods=100, freq="h")
    assert list(times_of(read(pd.DataFrame({"t": times.strftime("%H:%M"), "x": wavy(100)})))) == list(times)
    months = [f"{year}-{month:02}" for year in (1, 2, 3) for month in range(1, 13)]
    assert times_of(read(pd.DataFrame({"Month": months, "x": wavy(36)})), 1)[-1] == pd.Timestamp("2004-01-01")


@pytest.mark.parametrize(
    ("names", "first"),
    [
        ([f"T{hour:02}{minute:02}" for hour in range(24) for minute in (0, 15, 30, 45)], "00:00"),
        ([f"{step // 2}:{step % 2 * 30:02}" for step in range(1, 49)], "00:30"),
        ([f"p{number}" for number in range(1, 97)], "00:00"),
        ([f"H{number}" for number in range(1, 25)], "01:00"),
    ],
)
def test_a_row_for_each_day(names, first, tmp_path):
    frame = pd.DataFrame(wavy(20 * len(names)).reshape(20, -1), columns=names)
    frame.insert(0, "YMD", range(20220301, 20220321))
    frame.assign(weather="sun").to_csv(tmp_path / "s.csv", index=False)
    values = observed(load_series(tmp_path / "s.csv", DataSettings(), {}).timeline)
    assert_array_equal(values, wavy(len(values)))
    assert list(values.index) == list(
        pd.date_range(f"2022-03-01 {first}", periods=len(values), freq=pd.Timedelta(days=1) / len(names))
    )


@pytest.mark.parametrize("step", "15min 59min 6h D B W-SUN 28D MS ME BME BMS QS QE BQE YS YE bh".split())
@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
def test_the_future_continues_the_calendar(step, zone):
    index = pd.date_range("1980-01-01", periods=150, freq=step, tz=zone)
    assert list(times_of(read(pd.Series(wavy(120), index[:120])), 30)) == list(index)


def test_monthly_dates_off_their_anchor():
    middles = pd.date_range("2020", periods=30, freq="MS") + pd.Timedelta(days=14)
    assert list(times_of(read(pd.Series(wavy(24), middles[:24])), 6)) == list(middles)
    ends = pd.date_range("2020", periods=30, freq="BME")
    with_holidays = ends[:24].where(ends[:24].month != 12, ends[:24] - pd.offsets.BDay())
    assert list(times_of(read(pd.Series(wavy(24), with_holidays)), 6)) == list(ends)


def test_offsets_in_text_keep_every_hour_of_a_clock_change(logged):
    times = pd.date_range("2023-10-20", "2023-11-05", freq="h", tz="Europe/Berlin")
    values = observed(logged({"t": times.astype(str)}))
    assert list(values.index) == list(times)
    assert str(values.index[-1]) == "2023-11-05 00:00:00+01:00"


def test_regular_gaps_are_part_of_the_calendar_and_a_rare_row_in_one_is_named():
    times = pd.date_range("2022-01-03", periods=24 * 400, freq="h")
    is_open = times.hour.isin(range(7, 18)) & (times.day_of_week < 6)
    timeline = read(pd.Series(wavy(len(times)), times)[is_open | (times == "2022-01-09 03:00")][:-20])
    assert list(times_of(timeline, 20)) == list(times[is_open])
    assert timeline.notes == (ClosedTimes(1, "2022-01-09 03:00:00"),)
    assert timeline.dating.calendar.text() == "1 h, 11 a day, no Sunday"


def test_scattered_gaps_are_no_calendar(rng):
    for days in 3, 5, 10:
        for _ in range(20):
            times = pd.date_range("2022", periods=24 * days, freq="h")
            calendar = read(pd.Series(wavy(len(times)), times)[rng.random(len(times)) > 0.3]).dating.calendar
            assert calendar.text() == "1 h"


def test_jitter_and_late_stamps(rng):
    times = pd.date_range("2022", periods=600, freq="5min")
    late = rng.integers(-20, 20, 600) + 200 * np.isin(np.arange(600), [5, 300])
    timeline = read(pd.Series(wavy(600), times + pd.to_timedelta(late, "s")))
    assert observed(timeline).to_dict() == dict(zip(times, wavy(600), strict=True))
    assert timeline.notes[0].moved == 2
    extra = pd.Series([9.0], [pd.Timestamp("2022-01-01 00:12")])
    timeline = read(pd.concat([pd.Series(wavy(600), times), extra]).sort_index())
    assert timeline.notes == (StrayStamps(0, 1, "2022-01-01 00:12:00"),)


@pytest.mark.parametrize(("step", "rule"), [("2 hours", "2h"), ("D", "D"), ("month", "MS"), ("week", "W-MON")])
def test_a_step_averages_an_irregular_log(step, rule, rng):
    series = pd.Series(wavy(5000), pd.Timestamp("2022") + pd.to_timedelta(np.sort(rng.uniform(0, 300, 5000)), "D"))
    expected = series.resample(rule, closed="left", label="left").mean().dropna()
    assert observed(read(series, step=step)).to_dict() == pytest.approx(expected.to_dict())


def test_unsorted_repeated_and_missing_timestamps():
    series = pd.Series(wavy(200), pd.date_range("2024", periods=200, freq="h"))
    messy = pd.concat([series.drop(series.index[[50, 51]]), series[[series.index[7]]] + 1])
    timeline = read(messy.sample(frac=1, random_state=0).rename_axis("when").reset_index())
    expected = wavy(200)
    expected[7], expected[50:52] = expected[7] + 0.5, np.nan
    assert_allclose(timeline.targets[:, 0], expected)
    assert timeline.notes == (SortedByTime(), AveragedTimes(1, "2024-01-01 07:00:00"), MissingSteps(2))


@pytest.mark.parametrize("name", ["Year", "t", "index", "序号"])
def test_a_falling_count_puts_the_rows_in_order(name):
    assert_array_equal(read(pd.DataFrame({name: range(2020, 1950, -1), "y": wavy(70)})).targets[::-1, 0], wavy(70))


def test_rows_before_the_first_value_still_count():
    frame = pd.read_csv(io.StringIO("n,x\n1,NA\n2,NA\n3,5\n4,7\n5,6\n"))
    assert times_of(read(frame), 1).tolist() == [3, 4, 5, 6]


@pytest.mark.parametrize(
    "column",
    [
        {"stamp": HOURS.strftime("%d|%m|%y %Hh")},
        {"date": [f"week {number}" for number in range(60)]},
        {"date": pd.date_range("2022", periods=90).strftime("%d%m%y").astype(int)},
        {"day": ["2022-02-30", *pd.date_range("2022-03", periods=90).astype(str)]},
    ],
)
def test_time_that_is_not_understood_is_refused(column):
    frame = pd.DataFrame(column)
    with pytest.raises(ValueError, match="--date-format"):
        read(frame.assign(x=wavy(len(frame))))


def test_a_date_format_reads_digits_with_leading_zeros(tmp_path):
    days = pd.date_range("2022", periods=90)
    pd.DataFrame({"d": days.strftime("%d%m%y"), "x": wavy(90)}).to_csv(tmp_path / "s.csv", index=False)
    assert list(fastswarm.read_table(tmp_path / "s.csv", date_format="%d%m%y")["d"]) == list(days)


def test_numbered_weeks_begin_on_monday():
    mondays = pd.date_range("2019-06-03", periods=200, freq="7D")
    frame = mondays.isocalendar()[["year", "week"]].astype(int).reset_index(drop=True)
    assert list(times_of(read(frame.assign(x=wavy(200))))) == list(mondays)


def test_a_history_and_its_future_may_be_read_with_other_offsets(tmp_path):
    times = pd.date_range("2023-10-20", "2023-11-05", freq="h", tz="Europe/Berlin")
    frame = pd.DataFrame({"t": times, "price": wavy(len(times)), "x": 1 + wavy(len(times))})
    for name, part in ("past", frame[:-50]), ("future", frame[-50:]):
        part.to_csv(tmp_path / f"{name}.csv", index=False)
    past, future = (fastswarm.read_table(tmp_path / f"{name}.csv") for name in ("past", "future"))
    forecast = fastswarm.SwarmForecaster(horizon=3, known_inputs="price", effort="fast").fit(past).predict(past, future)
    assert forecast.to_dict() == pytest.approx(frame.set_index("t")["x"][-50:-47].to_dict(), abs=1e-3)


@pytest.mark.parametrize("form", ["202401{:02}-001", "202401{:02}_01", "2024-01-{:02}-07"])
def test_numbers_of_lots_are_not_taken_for_dates(form, tmp_path):
    lots = [form.format(day) for day in range(1, 9)]
    pd.DataFrame({"lot": lots, "x": wavy(8)}).to_csv(tmp_path / "s.csv", index=False)
    assert fastswarm.read_table(tmp_path / "s.csv")["lot"].tolist() == lots


def test_a_mistyped_target_is_not_replaced_by_the_only_column():
    with pytest.raises(ValueError, match="there is no column 'laod'"):
        read(pd.DataFrame({"t": HOURS, "load": wavy(len(HOURS))}), target="laod")


def test_measurements_are_not_taken_for_dates(rng):
    frame = pd.DataFrame(
        {"price": rng.integers(201001, 201013, 50), "day": rng.choice(["Mon", "Tue"], 50), "y": wavy(50)}
    )
    assert read(frame.assign(meter=40_000 + rng.uniform(0, 9, 50).cumsum()), target="y").dating is None

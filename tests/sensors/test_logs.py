"""Logs of machines: their history, and their remaining life."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import fastswarm
from fastswarm import HistoryFeatures

ROLES = {"group": "unit", "order": "cycle"}
LIFE = "--group unit --order cycle --remaining-life 50 --effort fast --seed 0"
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def lives(log):
    return (log.groupby("unit")["cycle"].transform("max") - log["cycle"]).clip(upper=50)


def test_features_agree_with_a_plain_loop(fleet):
    log = fleet(3)
    log.loc[[0, 30, 31], "heat"] = np.nan
    found = HistoryFeatures(**ROLES, half_lives=(2, 8)).fit_transform(log.sample(frac=1, random_state=0))
    for row in 1, 31, 32, len(log) - 1:
        past = log[: row + 1].query(f"unit == {log['unit'][row]}").dropna()
        quick, slow = (np.average(past["heat"], weights=2 ** (past["cycle"] / half_life)) for half_life in (2, 8))
        wanted = log["cycle"][row], quick, quick - slow, quick - past["heat"].mean()
        assert_allclose(found.loc[row, ["age", "heat_level", "heat_trend", "heat_drift"]], wanted, atol=1e-9)


def test_the_share_of_life_before_a_log_began_is_a_feature(fleet):
    transformer = HistoryFeatures(**ROLES).fit(fleet(3))
    assert not transformer.transform(fleet(3))["age_unlogged"].any()
    assert_allclose(transformer.transform(fleet(1)[20:40])["age_unlogged"], 20 / np.arange(21, 41))


@pytest.mark.parametrize("settings", [{"history": True}, {"remaining_life": 50}])
def test_later_rows_and_other_machines_change_nothing_earlier(fleet, rng, settings):
    log = fleet(6)
    is_early = (log["cycle"] <= 25) & (log["unit"] <= 3)
    changed = log.copy()
    changed.loc[~is_early, "heat"] = rng.normal(500, 100, (~is_early).sum())
    whole, cut, other = (
        fastswarm.features(own, **ROLES, **settings).drop(columns="remaining_life", errors="ignore")
        for own in (log, log[is_early], changed)
    )
    assert_frame_equal(whole[is_early], other[is_early], check_exact=True)
    assert_frame_equal(whole[is_early].reset_index(drop=True), cut, check_exact=True)


def test_from_logs_to_each_machines_latest_life(command, fleet):
    fleet().to_csv("train.csv", index=False)
    result = command(f"fit train.csv {LIFE} --out run --json").json
    fleet().assign(life=lives).to_csv("rows.csv", index=False)
    by_row = command("fit rows.csv --group unit --effort fast --seed 0 --figures none --json").json
    assert result["test"]["rmse"] < 0.8 * by_row["test"]["rmse"]
    assert pd.read_csv("run/predictions.csv").groupby("unit")["split"].nunique().max() == 1
    assert Path("run/figures/life_4.png").exists()
    command("report run --figures none")

    new = fleet(30, seed=1)
    new = new.assign(true=lives(new)).query("cycle < 58").sample(frac=1, random_state=0)
    new.to_csv("new.csv", index=False)
    verdicts = pd.DataFrame(command("predict run/model.npz new.csv --out lives.csv --json").json["verdicts"])
    written = pd.read_csv("lives.csv")
    assert_frame_equal(written[new.columns], new.reset_index(drop=True))
    assert written["true"].between(written["lower"], written["upper"]).mean() > 0.8
    assert written["prediction"].between(0, 50).all()
    latest = written.query("cycle == 57").set_index("unit").loc[verdicts["unit"]]
    assert_allclose(verdicts[["prediction", "lower", "upper"]], latest[["prediction", "lower", "upper"]])
    assert_allclose(fastswarm.load("run/model.npz").predict(new), written["prediction"])

    one = new.query("unit == 5").drop(columns="unit")
    one.to_csv("one.csv", index=False)
    assert "each file is taken as one machine" in command("predict run/model.npz one.csv --out one_life.csv").err
    assert_allclose(pd.read_csv("one_life.csv")["prediction"], written.query("unit == 5")["prediction"])
    one.query("cycle > 40").to_csv("late.csv", index=False)
    assert "began later in life" in command("predict run/model.npz late.csv").err
    command("features new.csv --model run/model.npz")
    assert_allclose(fastswarm.load("run/model.npz").predict(pd.read_csv("features.csv")), written["prediction"], 1e-5)
    assert "a machine's log" in command("export run/model.npz --to c").out


@pytest.mark.parametrize("order", ["--order cycle", "--drop cycle"])
def test_a_log_that_begins_late_does_not_look_like_a_new_machines(command, fleet, order):
    fleet(40).to_csv("train.csv", index=False)
    command(f"fit train.csv --group unit {order} --remaining-life 50 --effort fast --seed 0 --figures none --out run")
    new = fleet(60, seed=1)
    true = lives(new)
    pieces = new.assign(unit=1000 * new["unit"] + new["cycle"] // 10)  # each a log of ten rows
    model = fastswarm.load("run/model.npz")
    lower, upper = model.predict_interval(pieces).T
    assert np.median(model.predict(pieces)[true < 10]) < 25
    assert true.between(lower, upper).mean() > 0.75


def test_logs_in_any_layout_give_the_same_features(fleet):
    log = fleet(4)
    wanted = fastswarm.features(log, **ROLES, remaining_life=50).loc[:, "heat_level":]
    assert wanted["remaining_life"].tolist() == lives(log).tolist()
    for folder in "machines", "periods", "fleets":
        Path(folder).mkdir()
    for unit, own in log.groupby("unit"):
        own.drop(columns=["unit", "cycle"]).to_csv(f"machines/{unit}.csv", index=False)
    for number, own in enumerate([log[:100], log[100:]]):
        own.to_csv(f"periods/{number}.csv", index=False)
    for number, own in log.groupby(log["unit"] > 2):
        own.assign(unit=own["unit"] % 2).to_csv(f"fleets/{number}.csv", index=False)
    for folder, roles in ("machines", {}), ("periods", ROLES), ("fleets", ROLES):
        assert_allclose(fastswarm.features(folder, **roles, remaining_life=50)[wanted.columns], wanted)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(log["cycle"] + 9 * log["unit"], "D")
    log.assign(cycle=days.dt.strftime("%d/%m/%Y")).to_csv("dated.csv", index=False)
    dated = fastswarm.features("dated.csv", **ROLES, remaining_life=50)
    assert_allclose(dated[wanted.columns], wanted)
    assert_allclose(dated["age"], log["cycle"] - 1)


def test_a_column_that_holds_the_life_is_no_feature(command, fleet):
    log = fleet()
    log.assign(rul=lives(log), row_id=range(len(log))).to_csv("log.csv", index=False)
    roles = {
        own["name"]: own["role"]
        for own in command("inspect log.csv --group unit --order cycle --remaining-life 40 --json").json["columns"]
    }
    assert roles["rul"] == "not used: the remaining life again"
    assert not {"rul_level", "row_id_level"} & roles.keys()


@pytest.mark.parametrize("modes", [[0.0, 35.0, 42.0], ["idle", "climb", "cruise"]])
def test_operating_conditions_do_not_hide_the_wear(command, fleet, rng, modes):
    log = fleet()
    log.to_csv("steady.csv", index=False)
    mode = rng.integers(3, size=len(log))
    log[["heat", "压力", "hum"]] += np.array([[0, 0, 0], [40, -3, 9], [15, 20, 5]])[mode]
    log.assign(mode=np.array(modes)[mode]).to_csv("switching.csv", index=False)
    steady = command(f"fit steady.csv {LIFE} --figures none --json")
    switching = command(f"fit switching.csv {LIFE} --figures none --out run --json")
    assert "operating conditions" not in steady.err
    assert "'mode' shows 3 operating conditions" in switching.err
    assert switching.json["test"]["rmse"] < 1.3 * steady.json["test"]["rmse"]
    command("predict run/model.npz switching.csv")
    assert_allclose(pd.read_csv("predictions.csv")["prediction"], pd.read_csv("run/predictions.csv")["prediction"])


def test_one_machines_history_explains_a_lagging_target_and_its_end_is_tested(command, rng):
    load = pd.Series(rng.uniform(0, 1, 1500) + np.sin(np.arange(1500) / 40) / 3)
    pd.DataFrame({"load": load, "heat": load.ewm(halflife=8).mean()}).to_csv("log.csv", index=False)
    result = command("fit log.csv --history --effort fast --seed 0 --figures none --out run --json").json
    assert result["test"]["r2"] > 0.9
    assert pd.read_csv("run/predictions.csv")["split"].tolist() == ["train"] * 1200 + ["test"] * 300
    assert not any(name.startswith("heat") for name in fastswarm.load("run/model.npz").feature_names_in_)
    higher = pd.Series(rng.uniform(0.2, 1.2, 150))  # a new log, whose own mean is another
    predicted = fastswarm.load("run/model.npz").predict(pd.DataFrame({"load": higher}))
    assert np.abs(predicted - higher.ewm(halflife=8).mean())[20:].mean() < 0.02


def test_own_test_logs_get_their_own_history(command, fleet):
    fleet().to_csv("train.csv", index=False)
    fleet(5, seed=1).to_csv("test.csv", index=False, header=False)
    command(f"fit train.csv {LIFE} --test test.csv --figures none --out run")
    command("predict run/model.npz test.csv")
    tested = pd.read_csv("run/predictions.csv").query("split == 'test'")
    assert_allclose(tested["prediction"], pd.read_csv("predictions.csv")["prediction"])
    assert tested["remaining_life"].tolist() == lives(fleet(5, seed=1)).tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--remaining-life 50", "at least 3 machines"),
        ("--remaining-life 50 --order cycle", "tells the machines apart with --group"),
        ("--remaining-life 50 --group unit --target heat", "leave out --target"),
        ("--remaining-life 0", "above 0"),
        ("--order cycle", "need --history"),
        ("--history --group unit --order site", "neither numbers nor readable dates"),
        ("--history --group gappy", "row 4 has no 'gappy'"),
    ],
)
def test_bad_input_is_named(command, fleet, options, message):
    log = fleet(4)
    log.assign(site="north", gappy=log["unit"].mask(log.index == 2)).to_csv("log.csv", index=False)
    assert message in command(f"fit log.csv {options}", status=1).err

import json
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastswarm

pytestmark = pytest.mark.usefixtures("workdir")
QUICK = "--effort fast --figures none"


def record(folder):
    return json.loads(Path(folder, "run.json").read_text("utf-8"))


def weights(folder):
    return np.concatenate([member.weights for member in fastswarm.load(f"{folder}/model.npz").members_])


def test_fit_writes_a_run_whose_metrics_match_its_predictions(command):
    done = command("fit wear.csv --recipe tent-ssa-bp --seed 0 --out r --figures none")
    assert "task: regression (inferred" in done.err
    assert all(name in done.out for name in ("MAE", "MSE", "RMSE", "R²", "MAPE", "MBE", "RPD"))
    test = pd.read_csv("r/predictions.csv").query("split == 'test'")
    metrics = json.loads(Path("r/metrics.json").read_text("utf-8"))
    assert len(test) == 40
    assert metrics["test"]["mae"] == pytest.approx((test["prediction"] - test["wear"]).abs().mean())
    assert test["wear"].tolist() == pd.read_csv("wear.csv")["wear"][test["line"] - 2].tolist()
    assert len(pd.read_csv("r/history.csv")) == 51
    assert {"seed", "resolved_settings", "data_sha256", "versions", "cpu", "seconds"} <= record("r").keys()


def test_fit_on_classes(command):
    result = command(
        "fit state.csv --recipe pso-bp --weight-bounds 1 --class-weight balanced --seed 0 --figures none --json"
    ).json
    assert result["task"] == "classification"
    assert np.trace(result["test"]["confusion_matrix"]) / 40 == result["test"]["accuracy"] > 0.7
    assert set(result["test"]["per_class"]) == {"正常", "worn", "failed"}


def test_a_config_repeats_a_run_that_had_no_seed(command, monkeypatch):
    command(f"fit wear.csv {QUICK} --hidden 8,4 --drop machine --out a")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    command("fit --config ../a/run.json --figures none --out b")
    assert_array_equal(weights("b"), weights("../a"))
    Path("../wear.csv").write_text(Path("../wear.csv").read_text("utf-8") + "1,1,mill,1\n", "utf-8")
    assert "has changed since that run" in command("fit --config ../a/run.json", status=1).err


def test_a_config_in_format_version_1_runs(command):
    fixture = Path(__file__).parents[1] / "fixtures/v1_run.json"
    assert command("fit wear.csv --figures none --json --config", fixture).json["seed"] == 7


def test_test_rows_influence_nothing(command, plant):
    command(f"fit wear.csv {QUICK} --seed 3 --out a")
    rows = pd.read_csv("a/predictions.csv").query("split == 'test'")["line"] - 2
    plant.loc[rows, ["温度", "machine", "wear"]] = [1e6, "drill", -99.5]
    plant.to_csv("spoiled.csv", index=False)
    assert "training range may sway the metrics: 40," in command(f"fit spoiled.csv {QUICK} --seed 3 --out b").out
    assert_array_equal(weights("b"), weights("a"))


def test_ordered_grouped_and_own_test_rows(command, plant):
    command(f"fit wear.csv {QUICK} --split ordered --out a")
    assert pd.read_csv("a/predictions.csv")["split"].tolist() == ["train"] * 160 + ["test"] * 40
    command(f"fit wear.csv {QUICK} --group machine --out b")
    assert pd.read_csv("b/predictions.csv").groupby(plant["machine"])["split"].nunique().max() == 1
    for name in "wear", "state":
        pd.read_csv(f"{name}.csv").head(30).iloc[:, ::-1].to_csv("mine.csv", index=False, sep=";")
        result = command(f"fit {name}.csv {QUICK} --test mine.csv --seed 0 --json").json
        assert result["rows"] == {"train": 200, "test": 30}
        assert result["test"].get("r2", result["test"].get("accuracy")) > 0.8


def test_several_targets_and_elm(command):
    result = command(
        "fit wear.csv --target wear --target 1 --model elm --generations 2 --out r --figures svg --json"
    ).json
    assert list(result["test"]["per_target"]) == ["wear", "温度"]
    assert type(fastswarm.load("r/model.npz")).__name__ == "SwarmELMRegressor"


def test_an_earlier_run_is_never_replaced_unasked(command):
    command("fit wear.csv --effort fast --figures svg --seed 1 --out r")
    Path("r/figures/mine.txt").write_text("keep")
    assert "--overwrite" in command(f"fit wear.csv {QUICK} --out r", status=1).err
    assert record("r")["seed"] == 1
    command(f"fit wear.csv {QUICK} --seed 2 --out r --overwrite")
    assert record("r")["seed"] == 2
    assert [path.name for path in Path("r/figures").iterdir()] == ["mine.txt"]
    assert "this run's input" in command("fit r/predictions.csv --out r --overwrite", status=1).err
    assert [command(f"fit wear.csv {QUICK} --json").json["out"] for _ in range(2)] == [
        "fastswarm-run",
        "fastswarm-run-2",
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit absent.csv", "does not exist"),
        ("fit", "give a DATA file"),
        ("fit wear.csv --epochs many", "epochs must be"),
        ("fit wear.csv --recipe best", "recipe must be"),
        ("fit wear.csv --target nothing", "no column 'nothing'"),
        ("fit wear.csv --class-weight balanced", "not a setting of a regression model"),
        ("fit state.csv --class-weight typo=3", "names 'typo'"),
        ("fit state.csv --trainer lm", "squared-error"),
        ("fit wear.csv --out wear.csv", "is a file"),
        ("fit --config wear.csv", "not written by a fastswarm run"),
        ("predict wear.csv wear.csv", "not a fastswarm model"),
        ("report .", "no report.json"),
        ("forecast wear.csv --target machine", "not numeric"),
        ("sweep wear.csv --setting alpha", "give the values"),
    ],
)
def test_mistakes_give_one_line(command, line, message):
    done = command(line, status=2 if line in {"fit", "fit absent.csv"} else 1)
    assert message in done.err.splitlines()[-1]
    assert done.err.splitlines()[-1].startswith("error: ")
    assert sorted(path.name for path in Path().iterdir()) == ["state.csv", "wear.csv"]


def test_predict_matches_columns_by_name_or_position(command, plant):
    command(f"fit wear.csv {QUICK} --out r")
    expected, rows = fastswarm.load("r/model.npz").predict(plant), plant.drop(columns="wear")
    rows.iloc[:, ::-1].rename(columns=str.upper).assign(tag="007", prediction="x").to_csv("named.csv", index=False)
    rows.to_excel("bare.xlsx", header=False, index=False)
    plant.to_csv("whole.csv", header=False, index=False)
    rows.to_parquet("rows.parquet")
    for name in "named.csv", "bare.xlsx", "whole.csv", "rows.parquet":
        for out, read in ("p.csv", pd.read_csv), ("p.xlsx", pd.read_excel):
            command(f"predict r/model.npz {name} --out {out} --overwrite")
            table = read(out, dtype={"tag": str})
            assert_allclose(table["prediction_new" if name == "named.csv" else "prediction"], expected)
            assert (table["lower"] < table["upper"]).all()
            assert name != "named.csv" or set(table["tag"]) == {"007"}


def test_predict_says_what_is_odd_and_loses_nothing(command):
    command(f"fit state.csv {QUICK} --out r")
    Path("new.csv").write_text("温度,load,machine\n50,1,mill\n5000,1,mill\n50,,drill\n", "utf-8")
    err = command("predict r/model.npz new.csv --out p.csv").err
    assert "1 row lies far outside the training range, where predictions are guesses: line 3" in err
    assert "1 row has a category that the model has not seen" in err
    assert_allclose(pd.read_csv("p.csv").filter(like="probability_").sum(axis=1), 1, 1e-6)
    before = Path("p.csv").read_bytes()
    assert "--overwrite" in command("predict r/model.npz new.csv --out p.csv", status=1).err
    assert "is an input" in command("predict r/model.npz new.csv --out new.csv --overwrite", status=1).err
    for content, message in (
        ("温度,machine\n50,mill\n", "columns: load"),
        ("温度,load,machine\n5,1,a\nx,1,a\n5,1,a\n", "line 3"),
    ):
        Path("new.csv").write_text(content, "utf-8")
        assert message in command("predict r/model.npz new.csv --out p.csv --overwrite", status=1).err
    assert Path("p.csv").read_bytes() == before


def test_a_run_s_folder_stands_for_its_model(command, plant):
    command(f"fit wear.csv {QUICK} --out r")
    command("predict r wear.csv --out p.csv")
    assert_allclose(pd.read_csv("p.csv")["prediction"], fastswarm.load("r/model.npz").predict(plant), 1e-6)
    Path("empty").mkdir()
    assert "model.npz' does not exist" in command("predict empty wear.csv", status=2).err


def test_predict_streams_a_file_of_many_blocks(command, plant):
    command("fit wear.csv --recipe bp --figures none --out r")
    pd.concat([plant] * 1200).to_csv("long.csv", index=False)
    assert command("predict r/model.npz long.csv --json").json["rows"] == 240_000
    assert_allclose(pd.read_csv("predictions.csv")["prediction"][-200:], fastswarm.load("r/model.npz").predict(plant))


def test_inspect_shows_problems_that_only_stop_a_fit_if_the_column_is_used(command):
    lines = Path("state.csv").read_text("utf-8").splitlines()
    Path("gbk.csv").write_bytes("\n".join([*lines, "5O,1,mill,worn"]).encode("gbk"))
    account = command("inspect gbk.csv --json").json
    assert (account["read"]["encoding"], account["read"]["header lines"]) == ("gb18030", [1])
    assert [(column["type"], column["missing"]) for column in account["columns"][1:3]] == [("number", 8), ("text", 0)]
    assert sum(account["class_counts"].values()) == 201
    assert "line 202 has '5O'" in command("inspect gbk.csv").out
    command(f"fit gbk.csv {QUICK}", status=1)
    command(f"fit gbk.csv {QUICK} --drop 温度")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems only have Unicode file names")
def test_a_file_name_in_another_encoding(command):
    path = Path("wear.csv").rename(os.fsdecode("数据.csv".encode("gbk")))
    command(f"fit {QUICK} --out a", path)
    command("fit --config a/run.json --figures none --out b")
    command("compare --methods bp --seeds 1 --figures none", path)
    assert_array_equal(weights("a"), weights("b"))


def test_export(command):
    command(f"fit wear.csv {QUICK} --out r")
    command("export r/model.npz --to c")
    assert "fastswarm_predict" in Path("r/model.c").read_text("utf-8")
    assert "exists" in command("export r/model.npz --to c", status=1).err


def test_demo(command):
    assert "synthetic" in command("demo").out
    assert json.loads(Path("fastswarm-demo/tent-ssa-bp/metrics.json").read_text("utf-8"))["test"]["r2"] > 0.9
    assert json.loads(Path("fastswarm-demo/pso-bp/metrics.json").read_text("utf-8"))["test"]["accuracy"] > 0.8
    assert json.loads(Path("fastswarm-demo/bearings/metrics.json").read_text("utf-8"))["test"]["accuracy"] > 0.9

"""Ready tables in several files or sheets."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fastswarm.settings.reading import DataSettings
from fastswarm.tables.loading import load_dataset

QUICK = "--effort fast --seed 0 --figures none"


@pytest.fixture
def classes(rng):
    return {
        name: pd.DataFrame(rng.normal(3 * number, 1, (30, 3)).round(3), columns=["rms", "peak", "峭度"])
        for number, name in enumerate(["正常", "007", "7"])
    }


@pytest.mark.parametrize("layout", ["file", "folder", "sheet", "headerless"])
def test_each_file_folder_or_sheet_is_a_class(command, classes, layout):
    Path("data").mkdir()
    if layout == "sheet":
        with pd.ExcelWriter("data/book.xlsx") as book:
            pd.DataFrame([["About this workbook"]]).to_excel(book, sheet_name="cover", header=False, index=False)
            for name, table in classes.items():
                table.to_excel(book, sheet_name=name, index=False)
    for name, table in classes.items():
        if layout == "folder":
            Path("data", name).mkdir()
            table.to_csv(f"data/{name}/rows.csv", index=False)
        elif layout != "sheet":
            table.to_csv(f"data/{name}.csv", index=False, header=layout == "file")
    option = f"--label-from {layout.replace('headerless', 'file')}"
    assert command(f"inspect data {option} --json").json["class_counts"] == dict.fromkeys(classes, 30)
    assert command(f"fit data {option} {QUICK} --out run --json").json["test"]["accuracy"] > 0.9
    classes["007"].to_csv("new.csv", index=False, header=False)
    command("predict run/model.npz new.csv")
    assert pd.read_csv("predictions.csv", dtype=str)["prediction"].mode()[0] == "007"


def test_files_with_their_own_target_give_what_one_file_gives(command, plant):
    plant.loc[150, "wear"] = np.nan
    plant.to_csv("whole.csv", index=False)
    plant[:120].to_csv("a.csv", index=False)
    later = plant[120:].iloc[:, ::-1].rename(columns=str.upper)
    later.assign(MACHINE=later["MACHINE"].str.title()).to_csv("b.csv", index=False, sep=";", decimal=",")
    assert (
        load_dataset(["a.csv", "b.csv"], DataSettings()).fingerprint
        == load_dataset("whole.csv", DataSettings()).fingerprint
    )
    assert "b.csv: left out 1 row with no target: line 32" in command(f"fit a.csv b.csv {QUICK} --out run").err
    assert pd.read_csv("run/predictions.csv").loc[120, ["file", "line"]].tolist() == ["b.csv", 2]
    for option, tables in ("", 2), ("--label-from column", 1):
        runs = command(f"compare a.csv b.csv {option} --methods linear --seeds 2 --figures none --json").json
        assert len({run["table"] for run in runs}) == tables


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop(columns="load"), "b.csv lacks 1 of a.csv's columns: load"),
        (lambda table: table.assign(speed=1), "b.csv has columns that a.csv lacks: speed"),
        (lambda table: table.assign(load="high"), "b.csv: column 'load' holds numbers, but line 2 has 'high'"),
    ],
)
def test_columns_that_disagree_are_named(command, plant, change, message):
    plant.to_csv("a.csv", index=False)
    change(plant).to_csv("b.csv", index=False)
    assert message in command("fit a.csv b.csv", status=1).err


def test_a_column_that_only_one_file_has_can_be_dropped(plant):
    plant[:100].to_csv("a.csv", index=False)
    plant[100:].assign(speed=1).to_csv("b.csv", index=False)
    assert load_dataset(["a.csv", "b.csv"], DataSettings(drop=("speed",))).features.shape == (200, 3)


def test_a_column_that_repeats_the_class_is_no_feature(classes):
    for number, (name, table) in enumerate(classes.items()):
        table.assign(code=number).to_csv(f"{name}.csv", index=False)
    assert "code" not in load_dataset(".", DataSettings(label_from="file")).features


def test_a_class_with_several_files_has_whole_ones_held_out(classes):
    for name, table in classes.items():
        Path(name).mkdir()
        for first in range(0, 30, 6):
            table[first : first + 6].to_csv(f"{name}/{first}.csv", index=False)
    dataset = load_dataset(".", DataSettings(label_from="folder"))
    train, test = (set(dataset.keys["file"].iloc[rows]) for rows in dataset.split(0))
    assert len(test) == 3
    assert not train & test

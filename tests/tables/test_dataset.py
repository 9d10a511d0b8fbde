import numpy as np
import pandas as pd
import pytest

from fastswarm.settings.reading import DataSettings
from fastswarm.tables.loading import load_dataset
from fastswarm.tables.splits import Splitter, oversampled
from fastswarm.tables.writing import write_table
from fastswarm.wording import worded


def load(frame, **settings):
    return load_dataset(frame, DataSettings(**settings).checked())


def test_counters_identifiers_and_dates_are_not_features(plant, rng):
    days = pd.date_range("2024-01-01", periods=200)
    extras = {
        "n": np.arange(200) + 5,
        "shuffled": rng.permutation(200),
        "样本编号": rng.integers(10**6, size=200),
        "machine_id": rng.integers(5, size=200),
        "tag": [f"A{n}" for n in range(200)],
        "day": days,
        "stamp": days.strftime("%Y%m%d").astype(int),
        "date": np.arange(200) * 2 + 45_000,
    }
    kept = {
        "humid": rng.integers(100, size=200),
        "NO": rng.integers(100, size=200),
        "time": rng.integers(900, size=200),
    }
    frame = pd.DataFrame(extras | kept).join(plant)
    dataset = load(frame)
    assert list(dataset.unused) == list(extras)
    assert list(load(frame, features=["N", "10-11"]).features) == ["n", "NO", "time"]


@pytest.mark.parametrize(
    ("values", "task"),
    [
        (np.arange(200) % 4, "classification"),
        (np.arange(200) % 4 * 1.0, "classification"),
        (np.arange(200) % 4 / 2, "regression"),
        (np.arange(200) ** 2 % 97, "regression"),
        (np.array(["a", "b"] * 100), "classification"),
    ],
)
def test_the_task_is_inferred(plant, values, task):
    assert load(plant.assign(wear=values)).task == task


def test_one_hot_targets_are_one_label(plant):
    hot = pd.get_dummies(plant["machine"], dtype=int)
    assert load(plant.drop(columns="machine").join(hot), target="4-6").y.tolist() == plant["machine"].tolist()


def test_rows_without_a_target_are_counted(plant):
    plant.loc[[3, 9], "wear"] = np.nan
    assert worded(load(plant).notes) == ["left out 2 rows with no target: lines 4, 10"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "waer"}, "no column 'waer'.*try wear"),
        ({"target": "wear", "drop": "wear"}, "is the target"),
        ({"target": "machine", "task": "regression"}, "holds text"),
        ({"task": "classification"}, "nearly every row has its own value"),
        ({"drop": "1-3"}, "no feature column"),
    ],
)
def test_impossible_roles(plant, settings, message):
    with pytest.raises(ValueError, match=message):
        load(plant, **settings)


def test_look_alike_labels_leaks_and_sentinels_are_pointed_out(plant):
    labels = np.repeat(["高温过热", "低温过热", "髙温过热", "type 1", "type 2"], [120, 20, 2, 48, 10])
    (warning,) = worded(load(plant.assign(wear=labels)).suspicions)
    assert warning.endswith("classes: '髙温过热' (2) and '高温过热' (120)")
    plant.loc[:5, "温度"] = -999
    leak, sentinel = worded(load(plant.assign(copy=2 * plant["wear"] + 1), target="wear").suspicions)
    assert "'copy' all but equals the target" in leak
    assert "--na-values=-999" in sentinel


def test_splits_are_stratified_and_keep_every_class_in_training(rng):
    labels = np.repeat([0, 1, 2, 3], [800, 197, 2, 1])
    splitter = Splitter(1000, rng, labels)
    train, test = splitter.holdout(0.2)
    assert sorted([*train, *test]) == list(range(1000))
    assert np.bincount(labels[test]) == pytest.approx([160, 40], abs=1)
    assert np.bincount(labels[train[:100]])[:2] == pytest.approx([78, 20], abs=2)
    assert all(len(set(labels[train])) == 4 for train, _ in splitter.folds(5))
    assert sorted(np.concatenate([held for _, held in splitter.folds(5, every_row=True)])) == list(range(1000))
    assert np.bincount(labels[oversampled(train, labels, rng)]).tolist() == [np.sum(labels[train] == 0)] * 4


def test_groups_stay_whole_and_ordered_splits_hold_out_the_end(rng):
    groups = rng.integers(12, size=300)
    splitter = Splitter(300, rng, groups=groups)
    for train, held in splitter.holdout(0.2), *splitter.folds(4):
        assert len(held) > 30
        assert not set(groups[train]) & set(groups[held])
    assert sorted(Splitter(100, rng, np.arange(100) % 2, ordered=True).holdout(0.2)[1]) == list(range(80, 100))


def test_formulas_stay_text_in_written_tables(tmp_path):
    import openpyxl

    frame = pd.DataFrame({"=A1": ["=1+1", "-5", "@x", "-", 'a,"b"', "{=1}"], "x": [-1.5, np.nan, 0, 1, 2, 3]})
    write_table(tmp_path / "t.csv", [frame[:2], frame[2:]])
    assert pd.read_csv(tmp_path / "t.csv")["'=A1"].tolist() == ["'=1+1", "-5", "'@x", "-", 'a,"b"', "{=1}"]
    write_table(tmp_path / "t.xlsx", [frame[:2], frame[2:]])
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in ["=A1", *frame["=A1"]]]


def test_chinese_in_a_later_part_still_gets_excel_its_byte_order_mark(tmp_path):
    frame = pd.DataFrame({"state": ["ok", "ok", "内圈", "外圈"]})
    write_table(tmp_path / "t.csv", [frame[:2], frame[2:3], frame[3:]])
    assert (tmp_path / "t.csv").read_bytes() == "state\nok\nok\n内圈\n外圈\n".encode("utf-8-sig")

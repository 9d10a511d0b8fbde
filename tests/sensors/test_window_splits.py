"""No two windows that overlap or touch fall on different sides of any split."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fastswarm.settings.reading import DataSettings
from fastswarm.tables.loading import load_dataset


def touch(keys, some, others):
    pairs = keys.iloc[some].merge(keys.iloc[others], on="recording")
    return (
        (pairs["first_sample_x"] <= pairs["last_sample_y"] + 1)
        & (pairs["first_sample_y"] <= pairs["last_sample_x"] + 1)
    ).any()


def save(rng, counts):
    for label, count in zip("abc", counts, strict=True):
        Path(label).mkdir()
        for number in range(count):
            np.save(f"{label}/{number}.npy", rng.standard_normal(rng.integers(1500, 3000)))


@pytest.mark.parametrize("overlap", [0, 0.5, 0.9])
@pytest.mark.parametrize("counts", [(1, 1, 1), (2, 2, 2), (1, 2, 6), "one log"])
def test_the_test_the_folds_and_a_fits_own_validation_are_all_clear(rng, overlap, counts):
    if counts == "one log":
        data = pd.DataFrame({"x": rng.standard_normal(9600), "state": np.tile(np.repeat(list("abc"), 640), 5)})
        dataset = load_dataset(data, DataSettings(window=64, overlap=overlap, target=("state",)))
    else:
        save(rng, counts)
        dataset = load_dataset(".", DataSettings(window=64, overlap=overlap, label_from="folder"))
    folds = dataset.folds(0, 2)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(dataset.y)))
    for train, test in [*map(dataset.split, range(3)), *folds]:
        assert not touch(dataset.keys, train, test)
        assert set(dataset.y.iloc[train]) == set(dataset.y.iloc[test]) == set("abc")
        rows, groups = dataset.for_a_fit(train)
        assert len(rows) > 0.5 * len(train)
        assert pd.Series(groups).groupby(dataset.y.iloc[rows].to_numpy()).nunique().min() > 1
        for group in np.unique(groups):
            assert not touch(dataset.keys, rows[groups == group], rows[groups != group])


def test_whole_recordings_are_held_out_where_a_class_has_several_and_else_the_end(command, rng):
    save(rng, (1, 2, 5))
    command("fit a b c --label-from folder --window 64 --effort fast --figures none --out run")
    rows = pd.read_csv("run/predictions.csv")
    sides = rows.groupby("recording")["split"].agg(lambda own: " ".join(own.unique()))
    assert sides["a/0.npy"] == "train gap test"
    assert sorted(sides.iloc[1:]) == ["test"] * 2 + ["train"] * 5


def test_a_table_of_features_is_split_as_its_recordings_are(command, rng):
    save(rng, (1, 1, 3))
    command("features a b c --label-from folder --window 64 --out features.csv")
    pd.read_csv("features.csv").sample(frac=1, random_state=0).to_csv("shuffled.csv", index=False)
    dataset = load_dataset("shuffled.csv", DataSettings())
    assert not {"recording", "first_sample", "last_sample"} & set(dataset.features)
    assert not touch(dataset.keys, *dataset.split(0))


def test_a_copied_recording_stays_with_its_original(rng):
    save(rng, (2, 2, 2))
    Path("a/copy.npy").write_bytes(Path("a/0.npy").read_bytes())
    dataset = load_dataset(".", DataSettings(window=64, label_from="folder"))
    for seed in range(8):
        tested = set(dataset.keys["recording"].iloc[dataset.split(seed)[1]])
        assert ("a/copy.npy" in tested) == ("a/0.npy" in tested)


def test_groups_are_held_out_whole(rng):
    log = pd.DataFrame({"subject": np.arange(6000) // 1200, "x": rng.standard_normal(6000)})
    log["activity"] = np.tile(np.repeat(["walk", "run"], 600), 5)
    dataset = load_dataset(log, DataSettings(window=64, target=("activity",), group="subject"))
    train, test = (set(log["subject"].iloc[dataset.keys["first_sample"].iloc[rows] - 1]) for rows in dataset.split(0))
    assert len(test) == 1
    assert not train & test


def test_own_test_recordings_and_comparisons(command, signals):
    for folder, part in ("train", slice(8000)), ("later", slice(8000, None)):
        Path(folder).mkdir()
        for state, x in signals.items():
            np.save(f"{folder}/{state}.npy", x[part])
    result = command("fit train --test later/*.npy --window 1024 --refit --effort fast --figures none --json").json
    assert result["rows"] == {"train": 42, "test": 18}
    assert result["test"]["accuracy"] > 0.9
    files = " ".join(map(str, Path("train").iterdir()))
    runs = command(f"compare {files} --window 512 --methods bp,linear --seeds 2 --figures none --json").json
    assert [run["table"] for run in runs] == ["train"] * 4

"""From files or a DataFrame, and perhaps files of test rows, to a dataset."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fastswarm.notes import LeftOut, NotData, Note, OfFile, OfTestFile
from fastswarm.settings.reading import DataSettings
from fastswarm.tables.auto_split import with_auto_split
from fastswarm.tables.cells import label_text
from fastswarm.tables.dataset import Dataset
from fastswarm.tables.gathered import FILE, LINE, Gathered
from fastswarm.tables.gathering import gather, gather_test
from fastswarm.tables.labels import UNSEEN, Categories
from fastswarm.tables.names import match_name
from fastswarm.tables.parts import Given
from fastswarm.tables.roles import assign_roles
from fastswarm.tables.sensors.windowing import RECORDING
from fastswarm.tables.targets import as_answers, with_targets


def load_dataset(data: Given, settings: DataSettings) -> Dataset:
    gathered = gather(data, settings)
    dataset = with_roles(gathered, settings)
    used = [name for name in gathered.reading.frame.columns if name not in dataset.unused]
    gathered.reading.require_sound(used)
    dataset = with_auto_split(dataset, gathered.reading)
    if not (settings.test or settings.test_part):
        return dataset
    used = [name for name in used if name not in dataset.unused]
    test = gather_test(data, settings, gathered, used)
    test.reading.require_sound(used)
    return _with_test_rows(dataset, test, [name for name in used if name not in dataset.features])


def with_roles(gathered: Gathered, settings: DataSettings) -> Dataset:
    if settings.window:  # these have chosen the channels
        settings = replace(settings, features=(), drop=(), target=(), group=None)
    if settings.task == "auto":
        settings = replace(settings, task=gathered.task)
    dataset = assign_roles(gathered.reading, settings, gathered.unused)
    rows = dataset.targets.index
    dataset = replace(dataset, derivation=gathered.derivation, signals=gathered.signals)
    if gathered.keys is not None or gathered.naming:
        dataset = replace(dataset, keys=gathered.shown_keys.loc[rows])
    if gathered.late_starts is not None:
        late = gathered.late_starts.set_axis(rows.get_indexer(gathered.late_starts.index))
        dataset = replace(dataset, late_starts=late[late.index >= 0])
    if gathered.files is not None:
        dataset = replace(dataset, notes=_by_file(dataset.notes, gathered.keys))
    return _with_related_rows(dataset, gathered, settings)


def _with_related_rows(dataset: Dataset, gathered: Gathered, settings: DataSettings) -> Dataset:
    """So that a split keeps them on one side."""
    rows = dataset.targets.index
    if gathered.units is not None:
        dataset = replace(dataset, groups=pd.factorize(gathered.units.loc[rows], use_na_sentinel=False)[0])
    elif settings.tracks_history:  # too few machines to hold one out
        dataset = replace(dataset, groups=None)
    if gathered.times is not None:
        ordered = replace(settings, split="ordered")
        dataset = replace(dataset, settings=ordered, times=gathered.times.loc[rows].to_numpy())
    if dataset.has_windows and settings.split == "random":
        raise ValueError("shuffled windows would share samples with the test rows; leave out --split random")
    return dataset


def _by_file(notes: list[Note], keys: pd.DataFrame) -> list[Note]:
    """Joined rows are numbered through, but a user knows them by their file and line."""
    result: list[Note] = []
    for note in notes:
        if isinstance(note, LeftOut) and note.reason is NotData.NO_TARGET:
            by_file = keys.loc[note.lines].groupby(FILE, observed=True)[LINE]
            result += [OfFile(name, replace(note, lines=lines.tolist())) for name, lines in by_file]
        else:
            result.append(note)
    return result


def _with_test_rows(dataset: Dataset, gathered: Gathered, targets: list[str]) -> Dataset:
    test = gathered.reading
    frame, notes = with_targets(test.frame, targets)
    if frame.empty:
        raise ValueError(f"{test.label} has no row with a target")
    if len(targets) > 1:
        answers = as_answers(frame[targets], dataset.task)
    else:
        answers = _spelled_like(frame[targets[0]], dataset.targets.iloc[:, 0]).to_frame()
    features = pd.concat([dataset.features, frame[dataset.features.columns]])
    categories = dataset.features.select_dtypes("category").columns
    return replace(
        dataset,
        features=features.astype(dict.fromkeys(categories, "category")),
        targets=pd.concat([dataset.targets, answers]),
        groups=None if dataset.groups is None else _with_test_groups(dataset.groups, gathered, frame.index),
        times=None if dataset.times is None else np.pad(dataset.times, (0, len(frame)), "maximum"),
        keys=None if dataset.keys is None else pd.concat([dataset.keys, _test_keys(gathered).loc[frame.index]]),
        own_test_rows=len(frame),
        notes=dataset.notes + [OfTestFile(note) for note in test.notes + notes],
    )


def _with_test_groups(groups: np.ndarray, test: Gathered, rows: pd.Index) -> np.ndarray:
    if test.units is None:
        return np.pad(groups, (0, len(rows)))
    return np.concatenate([groups, groups.max() + 1 + pd.factorize(test.units.loc[rows], use_na_sentinel=False)[0]])


def _test_keys(test: Gathered) -> pd.DataFrame:
    """A test recording may have a training one's name, in another folder."""
    keys = test.shown_keys
    return keys.assign(**{RECORDING: "test: " + keys[RECORDING].astype(str)}) if test.has_windows else keys


def _spelled_like(test: pd.Series, train: pd.Series) -> pd.Series:
    """Test labels as the training file spells them."""
    if train.dtype.kind in "fiu":
        return test if (test % 1).any() else test.astype(train.dtype)
    classes = list(train.unique())
    categories = Categories(classes)

    def respelled(text: str) -> str:
        code = categories.code(text)
        return match_name(text, classes) or text if code == UNSEEN else classes[code]

    return test.astype(object).map({value: respelled(label_text(value)) for value in test.unique()})

"""Read a command's DATA as one table: one file, several joined, recordings' windows, or logs with their history."""

import os
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from fastswarm.notes import Unused
from fastswarm.settings.reading import FEATURE_SETS, DataSettings
from fastswarm.tables.expectation import Expectation
from fastswarm.tables.gathered import Gathered
from fastswarm.tables.joining import join_tables
from fastswarm.tables.parts import Given, Part, list_files, list_parts
from fastswarm.tables.reading.mat_parser import one_mat_parser
from fastswarm.tables.sensors.derivation import Derivation
from fastswarm.tables.sensors.history import History
from fastswarm.tables.sensors.logs import machines_of, with_features, with_history
from fastswarm.tables.sensors.window_table import window_table
from fastswarm.tables.sensors.windowing import PLACE_COLUMNS, Windowing


def gather(data: Given, settings: DataSettings, has_target: bool = True) -> Gathered:
    """Without `has_target`, there is one only if the settings name it."""
    _require_consistent(settings)
    is_unlabelled = isinstance(data, pd.DataFrame) and not (has_target or settings.label_from)
    parts = list_parts(data, None if is_unlabelled else settings.classes_from)
    if has_target and settings.task != "regression":
        _require_classes(parts, settings)
    with one_mat_parser():
        gathered = window_table(parts, settings) if settings.window else join_tables(parts, settings)
    return with_history(gathered, settings, has_target) if settings.tracks_history else _with_places(gathered)


def gather_test(data: Given, settings: DataSettings, training: Gathered, used: Sequence[str]) -> Gathered:
    """The user's own test rows, with the `used` columns of the training rows."""
    if settings.test and not settings.test_part and not isinstance(data, pd.DataFrame):
        _require_other_files(data, settings.test)
    parts = list_parts(settings.test or data, settings.classes_from)
    settings = _test_settings(settings)
    derivation = training.derivation
    reading = training.reading
    with one_mat_parser():
        if isinstance(derivation, Windowing):
            return _with_places(window_table(parts, settings, derivation))
        raw = [name for name in used if name not in reading.added]
        if isinstance(derivation, History):
            raw = list(dict.fromkeys(raw + derivation.columns))
        elif training.has_windows:
            raw += PLACE_COLUMNS
        test = join_tables(parts, settings, reading.expectation(raw))
    if derivation is None:
        return _with_places(test)
    machines = machines_of(test, derivation)
    return replace(
        with_features(test, derivation, machines), units=pd.Series(machines.numbers, test.reading.frame.index)
    )


def gather_new(data: Given, settings: DataSettings, derivation: Derivation, expected: Expectation) -> Gathered:
    """Raw data without a target, with a model's features. A log is read as `expected`."""
    parts = list_parts(data, None)
    with one_mat_parser():
        if isinstance(derivation, Windowing):
            return _with_places(window_table(parts, settings, derivation))
        gathered = join_tables(parts, settings, expected)
    gathered.reading.require_sound(expected.kinds)
    return with_features(gathered, derivation, machines_of(gathered, derivation), has_life=False)


def _with_places(gathered: Gathered) -> Gathered:
    """A table that `fastswarm features` wrote is split as its recordings would be."""
    if not gathered.has_windows:
        return gathered
    keys = gathered.reading.frame[PLACE_COLUMNS]
    if keys.isna().any(axis=None) or any(kind.kind not in "fiu" for kind in keys.dtypes.iloc[1:]):
        raise ValueError(f"{', '.join(PLACE_COLUMNS)} say where each window lies, so they must be filled in")
    return replace(gathered, keys=keys, unused=gathered.unused | dict.fromkeys(PLACE_COLUMNS, Unused.PLACE))


def _require_consistent(settings: DataSettings) -> None:
    clashes = {
        "--window cuts recordings, and --history follows logs; pass one of them": (
            settings.window and settings.tracks_history
        ),
        "--rate, --overlap and --feature-sets need --window": not settings.window
        and (settings.rate or (settings.overlap, settings.feature_sets) != (DataSettings.overlap, FEATURE_SETS)),
        "--order and --half-lives need --history or --remaining-life": (
            (settings.order or settings.half_lives != "auto") and not settings.tracks_history
        ),
        f"--label-from {settings.label_from} gives the target; leave out --target": (
            settings.classes_from and settings.target
        ),
        "--remaining-life makes the target; leave out --target, --label-from and --task": (
            settings.remaining_life and (settings.target or settings.classes_from or settings.task == "classification")
        ),
        "--label-from sheet reads every sheet; leave out --sheet": settings.label_from == "sheet" and settings.sheet,
    }
    for message, applies in clashes.items():
        if applies:
            raise ValueError(message)


def _require_classes(parts: Sequence[Part], settings: DataSettings) -> None:
    labels = {part.label for part in parts}
    if len(labels) == 1 and None not in labels:
        raise ValueError(
            f"each {settings.classes_from} is a class, but there is only {labels.pop()!r}; give the other classes' "
            "files too, or choose another --label-from, or name a column with --target"
        )


def _require_other_files(data: Given, test: str) -> None:
    training = {os.path.realpath(file) for file in list_files(data)}
    if len(training) > 1 and (both := [file for file in list_files(test) if os.path.realpath(file) in training]):
        raise ValueError(f"{both[0]} is among both the training and the test files")


def _test_settings(settings: DataSettings) -> DataSettings:
    """The test rows have a layout of their own, and the training rows' spelling unless they show another."""
    settings = replace(settings, skip_lines=(), header_row="auto", categorical=(), decimal=None)
    if settings.test:
        settings = replace(settings, sheet=None, variable=None, encoding=None, delimiter=None)
    if settings.test_part:
        settings = replace(settings, sheet=settings.test_part, variable=settings.test_part)
    return settings

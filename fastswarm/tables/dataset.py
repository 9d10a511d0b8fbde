"""Give a table's columns their roles: features, targets and groups."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.files import StrPath
from fastswarm.limits import MAX_CLASSES, require_at_most
from fastswarm.settings.reading import DataSettings
from fastswarm.tables.cells import is_identifier, label_text
from fastswarm.tables.dates import numbers_as_dates
from fastswarm.tables.names import find_columns, match_name
from fastswarm.tables.reading.blocks import list_lines
from fastswarm.tables.reading.table import Reading, Source
from fastswarm.tables.splits import Split, Splitter
from fastswarm.tables.suspects import leaks, look_alikes, sentinels

_ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|uid|udi|idx|index)|#|no\.|s/?n|row|serial|(sample|row|serial|test|case)[ _]?(no\.?|number|#)"
    r"|unnamed: \d+|.*(序号|编号|序列号))|.*[a-z](Id|ID)|No"
)
_MOST_NUMBERED_CLASSES = 20
_FEWEST_ROWS = 5


@dataclass
class Dataset:
    """Rows are indexed by their line in the file. Rows of a user's own test file come last."""

    features: pd.DataFrame
    targets: pd.DataFrame
    task: str
    settings: DataSettings
    groups: np.ndarray | None = None
    named: bool = True
    own_test_rows: int = 0
    unused: dict[str, str] = field(default_factory=dict)  # column: why
    notes: list[str] = field(default_factory=list)
    positions: list[str] = field(default_factory=list)  # all the file's columns, in order
    facts: dict[str, Any] = field(default_factory=dict)  # how the file was read

    @property
    def y(self) -> pd.Series | pd.DataFrame:
        return self.targets.iloc[:, 0] if self.targets.shape[1] == 1 else self.targets

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.features, self.targets, pd.DataFrame(self.groups), pd.DataFrame([self.own_test_rows]))

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What a user should know before trusting a model of it, as plain data."""
        features = self.features
        targets = self.targets
        classifies = self.task == "classification"
        counts = self.y.value_counts().sort_index() if classifies else pd.Series(dtype=int)
        class_counts = {label_text(label): int(count) for label, count in counts.items()}
        unused = [f"{name!r} is {why}" for name, why in self.unused.items() if why.startswith(("a ", "an ", "empty"))]
        return {
            "task": self.task,
            "targets": list(targets.columns),
            "usable_rows": len(targets),
            "features": features.shape[1],
            "missing_cells": int(features.size - features.count().sum()),
            "class_counts": class_counts,
            "notes": self.notes
            + [f"not used as features: {'; '.join(unused)} (--features overrides this)"] * bool(unused),
            "warnings": [
                *look_alikes(class_counts),
                *leaks(features, targets, classifies),
                *sentinels(features, targets),
            ],
        }

    def splitter(self, seed: int, rows: np.ndarray | None = None) -> Splitter:
        rows = np.arange(len(self.targets)) if rows is None else rows
        labels = pd.factorize(self.y.iloc[rows], sort=True)[0] if self.task == "classification" else None
        groups = None if self.groups is None else self.groups[rows]
        # Its own stream, so that the split and the search do not share random numbers.
        return Splitter(len(rows), np.random.default_rng([seed, 1]), labels, groups, self.settings.split == "ordered")

    def split(self, seed: int) -> Split:
        """Training and test rows, each in file order."""
        if self.own_test_rows:
            train, test = np.split(np.arange(len(self.targets)), [-self.own_test_rows])
        else:
            train, test = self.splitter(seed).holdout(self.settings.test_fraction)
        return np.sort(train), np.sort(test)


def fingerprint(*frames: pd.DataFrame) -> str:
    """A hash of names and values that ignores how the file spelled them."""
    digest = hashlib.sha256()
    for name, column in (item for frame in frames for item in frame.items()):
        numeric = column.dtype.kind in "fiub"
        values = column.to_numpy(float) if numeric else pd.util.hash_array(column.astype(str).to_numpy(object))
        digest.update(f"{name!r} {len(values)}".encode())
        digest.update(np.ascontiguousarray(values).data)
    return digest.hexdigest()


def load_dataset(data: StrPath | pd.DataFrame, settings: DataSettings) -> Dataset:
    reading = Source(data, settings).read()
    dataset = assign_roles(reading, settings)
    reading.require_sound([*dataset.features.columns, *dataset.targets.columns])
    if settings.test or settings.test_part:
        dataset = _with_test_rows(dataset, settings.test or data)
    return dataset


def assign_roles(reading: Reading, settings: DataSettings) -> Dataset:
    frame = reading.frame
    names = list(reading.frame.columns)
    notes = list(reading.notes)
    unused = dict.fromkeys(find_columns(settings.drop, names), "dropped")
    group = find_columns([settings.group] if settings.group else [], names)
    unused |= dict.fromkeys(group, "groups the rows")
    wanted = find_columns([*settings.target, *settings.features], names)
    unnamed = [name for name in names if reading.named and re.fullmatch(r"column\d+", name) and name not in wanted]
    unused |= {name: "a side note" for name in unnamed if frame[name].count() < len(frame) / 10}
    targets = find_columns(settings.target, names) or reading.targets or [n for n in names if n not in unused][-1:]
    chosen = find_columns(settings.features, names)
    if clash := set(targets) & {*unused, *chosen}:
        raise ValueError(f"column {min(clash)!r} is the target, so it cannot also be dropped, a feature or the group")
    for name in targets:
        if reading.kinds[name] not in {"number", "text"}:
            raise ValueError(f"the target {name!r} is {_KIND_REASONS[reading.kinds[name]]}; name another with --target")
    for name in names:
        if name in targets or name in unused:
            continue
        if name in chosen and reading.kinds[name] in _KIND_REASONS:
            raise ValueError(f"column {name!r} is {_KIND_REASONS[reading.kinds[name]]}, so it cannot be a feature")
        if name not in chosen and (
            why := "not among --features" if chosen else _why_not(frame[name], reading.kinds[name])
        ):
            unused[name] = why
    features = [name for name in names if name not in targets and name not in unused]
    if not features:
        reasons = "; ".join(f"{name!r} is {why}" for name, why in list(unused.items())[:5])
        advice = f"{reasons}; name features with --features" if unused else "for one series use `fastswarm forecast`"
        raise ValueError(f"{reading.facts['file']} has no feature column: {advice}")

    frame = _with_targets(frame, targets, notes, "")
    if len(frame) < _FEWEST_ROWS:
        raise ValueError(f"{reading.facts['file']} has {len(frame)} usable rows; at least {_FEWEST_ROWS} are needed")
    task = _infer_task(frame[targets]) if settings.task == "auto" else settings.task
    groups = frame.groupby(group, dropna=False, observed=True).ngroup().to_numpy() if group else None
    answers = _answers(frame[targets], task)
    return Dataset(
        frame[features], answers, task, settings, groups, reading.named, 0, unused, notes, names, reading.facts
    )


_KIND_REASONS = {"date": "a date", "time": "a time of day", "empty": "empty"}


def _why_not(column: pd.Series, kind: str) -> str | None:
    if kind in _KIND_REASONS:
        return _KIND_REASONS[kind]
    if isinstance(column.dtype, pd.CategoricalDtype):
        return None
    if kind == "text":
        return "an identifier" if is_identifier(column.nunique(), column.count()) else None
    name = str(column.name)
    values = column.to_numpy()
    if numbers_as_dates(name, column) is not None:
        return "a date"
    if (values[:1000] % 1 > 0).any() or (values % 1 > 0).any():
        return None
    # A counter rises by one, apart from where rows were deleted or the count restarts.
    rises = len(values) >= 8 and np.mean(np.diff(values) == 1) > 0.95 and column.nunique() > len(values) / 2
    shuffled = len(values) >= 30 and np.ptp(values) == len(values) - 1 and column.is_unique
    return "a row counter" if rises or shuffled else "an identifier" if _ID_NAME.fullmatch(name) else None


def _with_targets(frame: pd.DataFrame, targets: list[str], notes: list[str], which: str) -> pd.DataFrame:
    if not (missing := frame[targets].isna().any(axis=1)).any():
        return frame
    notes.append(f"left out {missing.sum():,} {which}rows with no target: {list_lines(frame.index[missing])}")
    return frame[~missing]


def _is_one_hot(targets: pd.DataFrame) -> bool:
    return targets.shape[1] > 1 and bool(targets.isin([0, 1]).all(axis=None) and (targets.sum(axis=1) == 1).all())


def _infer_task(targets: pd.DataFrame) -> str:
    first = targets.iloc[:, 0]
    if targets.shape[1] > 1:
        return "classification" if _is_one_hot(targets) else "regression"
    if first.dtype.kind not in "fiu":
        return "classification"
    if (first % 1).any():
        return "regression"
    counts = first.value_counts()
    few = len(counts) <= min(_MOST_NUMBERED_CLASSES, max(2, len(first) / 4))
    # Many classes can be told from a count only when they are numbered in turn and evenly filled.
    numbered = (
        len(counts) <= 100 and np.ptp(counts.index) == len(counts) - 1 and counts.min() >= max(10, counts.max() / 1.5)
    )
    return "classification" if few or numbered else "regression"


def _answers(targets: pd.DataFrame, task: str) -> pd.DataFrame:
    name = targets.columns[0]
    first = targets.iloc[:, 0]
    if task == "regression":
        if text := [name for name, column in targets.items() if column.dtype.kind not in "fiu"]:
            raise ValueError(f"the target {text[0]!r} holds text, so the task cannot be regression")
        return targets.astype(float)
    if targets.shape[1] > 1:
        if not _is_one_hot(targets):
            raise ValueError("classification takes one target column, or several one-hot columns")
        return targets.idxmax(axis=1).to_frame("class")
    classes = first.nunique()
    require_at_most(classes, MAX_CLASSES, f"classes in {name!r}", "is it the right target, and the right task?")
    if is_identifier(classes, len(first)):
        raise ValueError(f"nearly every row has its own value of {name!r}; name another target or task")
    if first.dtype.kind in "fiu" and not (first % 1).any():
        return targets.astype("int64")
    return first.astype(object).map(label_text).to_frame()


def columns_for(wanted: list[str], positions: list[str], named: bool, source: Source) -> list[str]:
    """The columns of `source` that stand for `wanted`: by name, or by position if either file has no header.

    `positions` lists all the training file's columns.
    """
    if named and source.named:
        found = [match_name(name, source.names) for name in wanted]
        if missing := [name for name, match in zip(wanted, found, strict=True) if match is None]:
            raise ValueError(f"{source.label} lacks {len(missing)} of the model's columns: {', '.join(missing[:20])}")
        return [name for name in found if name]
    if len(source.names) == len(wanted):
        return [source.names[sorted(wanted, key=positions.index).index(name)] for name in wanted]
    if len(source.names) == len(positions):
        return [source.names[positions.index(name)] for name in wanted]
    counts = " or ".join(map(str, sorted({len(wanted), len(positions)})))
    raise ValueError(f"columns go by position without a header: {source.label} has {len(source.names)}, not {counts}")


def _with_test_rows(dataset: Dataset, test: Any) -> Dataset:
    settings = dataset.settings
    own_file: dict[str, Any] = dict.fromkeys(("sheet", "variable", "encoding", "delimiter") if settings.test else ())
    part: dict[str, Any] = {"sheet": settings.test_part, "variable": settings.test_part} if settings.test_part else {}
    source = Source(test, replace(settings, skip_lines=(), header_row="auto", **own_file | part))
    features = list(dataset.features.columns)
    targets = [name for name in dataset.positions if name not in features and name not in dataset.unused]
    targets = list(dataset.targets.columns) if set(targets) == set(dataset.targets.columns) else targets
    columns = columns_for(features + targets, dataset.positions, dataset.named, source)
    known = pd.concat([dataset.features.head(0), dataset.targets.head(0)], axis=1).dtypes
    kinds = ["text" if name in known and known[name].kind not in "fiu" else "number" for name in features + targets]
    reading = source.read(dict(zip(columns, kinds, strict=True)))
    reading.require_sound(columns)
    notes = dataset.notes + [f"test file: {note}" for note in reading.notes]
    frame = _with_targets(reading.frame[columns].set_axis(features + targets, axis=1), targets, notes, "test ")
    if frame.empty:
        raise ValueError(f"{source.label} has no row with a target")
    answers = _answers(frame[targets], dataset.task) if len(targets) > 1 else _like(frame[targets], dataset.targets)
    joined = pd.concat([dataset.features, frame[features]])
    return replace(
        dataset,
        features=joined.astype({name: "category" for name in features if known[name] == "category"}),
        targets=pd.concat([dataset.targets, answers]),
        groups=None if dataset.groups is None else np.pad(dataset.groups, (0, len(frame))),
        own_test_rows=len(frame),
        notes=notes,
    )


def _like(test: pd.DataFrame, train: pd.DataFrame) -> pd.DataFrame:
    """Test labels spelled as the training file spells them."""
    column = test.iloc[:, 0]
    known = train.iloc[:, 0]
    if known.dtype.kind in "fiu":
        return test if (column % 1).any() else test.astype(known.dtype)
    labels = list(known.unique())
    return column.astype(object).map({text: match_name(text, labels) or text for text in column.unique()}).to_frame()

"""MATLAB .mat files: which of their variables make the table, and which way its samples run."""

from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.notes import Note, SkippedVariables
from fastswarm.settings.reading import ReadSettings
from fastswarm.tables.reading.mat_parser import load_variables
from fastswarm.tables.reading.matrices import matrix_frame

_PAIRS = (
    "p,t x,y x,t input,output inputs,outputs inputs,targets p_train,t_train x_train,y_train input_train,output_train"
)
_WAY_OUT = "in MATLAB, write a table with writetable, or join the rest into one matrix with cell2mat or reshape"


@dataclass(frozen=True, eq=False)
class MatTable:
    frame: pd.DataFrame
    facts: dict[str, str]
    named: bool = False
    targets: list[str] = field(default_factory=list)  # if the file says which they are
    notes: list[Note] = field(default_factory=list)


def read_mat(path: Path, settings: ReadSettings) -> MatTable:
    variables = load_variables(path)
    usable, unreadable = _sorted(variables)
    if settings.variable:
        names = find_variables(settings.variable, variables)
    else:
        names = _known_pair(usable) or ([] if unreadable else _only_choice(usable))
    if not 0 < len(names) <= 2:
        raise ValueError(_choices(usable, unreadable))
    table = _table(names, usable, settings.transpose)
    skipped = [name for name in variables if name not in names]
    return replace(table, notes=[SkippedVariables(names, skipped)]) if skipped and not settings.variable else table


def find_variables(wanted: str, variables: dict[str, Any]) -> list[str]:
    """Each entry of the comma list is a name, a struct's field, or either with * for any text."""
    usable, unreadable = _sorted(variables)
    found = []
    for entry in map(str.strip, wanted.split(",")):
        pattern = entry.lower()
        matches = [name for name in usable if any(fnmatchcase(name.lower(), own) for own in (pattern, f"*.{pattern}"))]
        if not matches:
            raise ValueError(f"no variable matches {entry!r}; {_choices(usable, unreadable)}")
        found += [entry] if entry in usable else matches
    return found


def _sorted(variables: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """The matrices and tables; and what may hold data, but cannot be read."""
    usable = {name: value for name, value in variables.items() if isinstance(value, np.ndarray | pd.DataFrame)}
    return usable, {name: value for name, value in variables.items() if isinstance(value, str)}


def _choices(usable: dict[str, Any], unreadable: dict[str, str]) -> str:
    sentences = []
    if usable or not unreadable:
        shapes = ", ".join(f"{name} ({'x'.join(map(str, value.shape))})" for name, value in usable.items())
        sentences.append(f"pass --variable NAME, or --variable INPUTS,TARGETS; its matrices are: {shapes or 'none'}")
    if unreadable:
        listed = ", ".join(f"{name} ({what})" for name, what in unreadable.items())
        sentences.append(f"cannot read {listed}; {_WAY_OUT}")
    return "; ".join(sentences)


def _known_pair(usable: dict[str, Any]) -> list[str]:
    """Scripts keep scaled copies under the same names in another case, as p_train beside P_train."""

    def spellings(wanted: str) -> list[str]:
        return [name for name in usable if name.rpartition(".")[2].lower() == wanted]

    for pair in _PAIRS.split():
        inputs, targets = map(spellings, pair.split(","))
        if not (inputs and targets):
            continue
        if len(inputs) > 1:
            inputs = [name for name in inputs if not _looks_scaled(usable[name])]
        if len(inputs) == 1 and len(targets) > 1:
            unscaled = [name for name in targets if not _looks_scaled(usable[name])]
            targets = unscaled or [name for name in targets if name.islower() == inputs[0].islower()]
        return inputs + targets if len(inputs) == len(targets) == 1 else []
    return []


def _looks_scaled(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind == "f" and not (np.abs(value) > 1 + 1e-9).any()


def _only_choice(usable: dict[str, Any]) -> list[str]:
    """The one matrix or table, with the one list of labels that is as long as it, if there is one."""
    lists = [name for name, value in usable.items() if _is_labels(value)]
    others = [name for name in usable if name not in lists]
    if len(others) != 1:
        return []
    # One text for each column names the features.
    labels = [name for name in lists if usable[name].size == max(usable[others[0]].shape)]
    doubtful = [name for name in lists if name not in labels and len(set(usable[name].flat)) < usable[name].size]
    return others + labels if len(labels) <= 1 and not doubtful else []


def _is_labels(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind == "U" and 1 in value.shape


def _table(names: list[str], usable: dict[str, Any], transpose: bool) -> MatTable:
    inputs = usable[names[0]]
    targets = np.asarray(usable[names[1]]) if len(names) == 2 else None
    facts = {"variables": ", ".join(names)}
    named = isinstance(inputs, pd.DataFrame)
    in_columns = not named and (transpose or _samples_in_columns(names[0], inputs, targets))
    frame = inputs
    if not named:
        frame = matrix_frame(inputs.T if in_columns else inputs, "column" if targets is None else names[0])
        facts["samples in"] = "columns" if in_columns else "rows"
    if targets is None:
        return MatTable(frame, facts, named)
    ways = (targets.T, targets) if in_columns else (targets, targets.T)
    answers = next((way for way in ways if len(way) == len(frame)), None)
    if answers is None:
        raise ValueError(f"{names[0]} and {names[1]} do not have the same number of samples")
    if answers.shape[1] > 1 and np.isin(answers, (0, 1)).all() and (answers.sum(axis=1) == 1).all():
        answers = answers.argmax(axis=1)[:, None] + 1
        facts["one-hot targets"] = "read as classes from 1"
    columns = matrix_frame(answers, names[1]) if answers.shape[1] > 1 else pd.DataFrame({names[1]: answers[:, 0]})
    return MatTable(pd.concat([frame, columns], axis=1), facts, named, list(columns))


def _samples_in_columns(name: str, inputs: np.ndarray, targets: np.ndarray | None) -> bool:
    if len(inputs) == 1:
        return True
    if targets is None:
        return name.lower() in {"p", "pt", "p_train", "p_test"}
    # Samples run along the dimension that inputs and targets share.
    shared = [axis for axis in (0, 1) if inputs.shape[axis] in targets.shape]
    return max(shared, key=lambda axis: inputs.shape[axis], default=0) == 1

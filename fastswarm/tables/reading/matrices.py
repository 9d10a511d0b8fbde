"""MATLAB .mat and NumPy .npy files, which hold bare matrices."""

import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from fastswarm.limits import MAX_COLUMNS, require_at_most
from fastswarm.settings.reading import ReadSettings

_PAIRS = (
    "p,t x,y x,t input,output inputs,outputs inputs,targets p_train,t_train x_train,y_train input_train,output_train"
)


def read_npy(path: Path, settings: ReadSettings) -> tuple[pd.DataFrame, bool]:
    """The table, and whether the file names its columns."""
    matrix = np.lib.format.open_memmap(path, mode="r")
    if matrix.dtype.names:
        return pd.DataFrame(matrix), True
    return _frame(matrix.T if settings.transpose else matrix, "column"), False


def read_mat(path: Path, settings: ReadSettings) -> tuple[pd.DataFrame, dict[str, str], list[str]]:
    """The table, facts about it, and its target columns if the file says which they are."""
    matrices = _load_mat(path)
    names = [name.strip() for name in settings.variable.split(",")] if settings.variable else _choose(list(matrices))
    if not 0 < len(names) <= 2 or set(names) - matrices.keys():
        shapes = ", ".join(f"{name} ({'x'.join(map(str, matrix.shape))})" for name, matrix in matrices.items())
        raise ValueError(f"pass --variable NAME, or --variable INPUTS,TARGETS; its matrices are: {shapes or 'none'}")
    inputs = matrices[names[0]]
    targets = matrices[names[1]] if len(names) == 2 else None
    in_columns = settings.transpose or _samples_in_columns(names[0], inputs, targets)
    frame = _frame(inputs.T if in_columns else inputs, "column" if targets is None else names[0])
    facts = {"variables": ", ".join(names), "samples in": "columns" if in_columns else "rows"}
    if targets is None:
        return frame, facts, []
    ways = (targets.T, targets) if in_columns else (targets, targets.T)
    answers = next((way for way in ways if len(way) == len(frame)), None)
    if answers is None:
        raise ValueError(f"{names[0]} and {names[1]} do not have the same number of samples")
    if answers.shape[1] > 1 and np.isin(answers, (0, 1)).all() and (answers.sum(axis=1) == 1).all():
        answers = answers.argmax(axis=1)[:, None] + 1
        facts["one-hot targets"] = "read as classes from 1"
    columns = _frame(answers, names[1]) if answers.shape[1] > 1 else pd.DataFrame({names[1]: answers[:, 0]})
    return pd.concat([frame, columns], axis=1), facts, list(columns)


def _samples_in_columns(name: str, inputs: np.ndarray, targets: np.ndarray | None) -> bool:
    if len(inputs) == 1:
        return True
    if targets is None:
        return name.lower() in {"p", "pt", "p_train", "p_test"}
    # Samples run along the dimension that inputs and targets share.
    shared = [axis for axis in (0, 1) if inputs.shape[axis] in targets.shape]
    return max(shared, key=lambda axis: inputs.shape[axis], default=0) == 1


def _load_mat(path: Path) -> dict[str, np.ndarray]:
    program = Path(__file__).with_name("mat_to_npz.py")
    done = subprocess.run([sys.executable, "-P", program, path], capture_output=True, check=False)
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it is damaged"
        raise ValueError(f"it is not a readable .mat file: {reason}")
    names, *matrices = np.load(io.BytesIO(done.stdout)).values()
    return dict(zip(names.tolist(), matrices, strict=True))


def _choose(names: list[str]) -> list[str]:
    lowered = {name.lower(): name for name in names}
    pairs = (pair.split(",") for pair in _PAIRS.split())
    known = next(([lowered[name] for name in pair] for pair in pairs if set(pair) <= lowered.keys()), [])
    return names if len(names) == 1 else known


def _frame(matrix: np.ndarray, prefix: str) -> pd.DataFrame:
    if matrix.ndim not in {1, 2} or matrix.dtype.kind not in "fiubU" or not matrix.size:
        raise ValueError(f"it holds a {matrix.dtype} array of shape {matrix.shape}, not a table")
    matrix = np.asarray(matrix.reshape(len(matrix), -1), matrix.dtype.newbyteorder("="))
    require_at_most(matrix.shape[1], MAX_COLUMNS, "columns", "if the samples are in columns, pass --transpose")
    return pd.DataFrame(matrix, columns=[f"{prefix}{index + 1}" for index in range(matrix.shape[1])], copy=False)

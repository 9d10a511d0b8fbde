"""Read a recording's channels, with its rate if the file shows it."""

import re
import struct
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.limits import MAX_CHANNELS, require_at_most, require_memory
from fastswarm.notes import Note, Unused, UnusedColumns
from fastswarm.settings.reading import DataSettings
from fastswarm.tables.columns import ColumnKind
from fastswarm.tables.frames import made_up_name
from fastswarm.tables.names import find_columns
from fastswarm.tables.parts import Part
from fastswarm.tables.reading.mat_parser import load_variables
from fastswarm.tables.reading.matlab import find_variables
from fastswarm.tables.reading.source import Source, naming_the_file
from fastswarm.tables.sensors.clocks import read_clock
from fastswarm.tables.spelling import Spelling

_RATE_NAME = re.compile(r"fs|sr|sampl(e|ing)_?(rate|freq|frequency)", re.IGNORECASE)
_FILE_NUMBER = re.compile(r"^[A-Za-z]?\d+_")  # as in X097_DE_time
_MOST_CHANNELS_IN_ROWS = 16  # more rows, each as long as a window, are windows


@dataclass(frozen=True, eq=False)
class Recording:
    channels: dict[str, np.ndarray]  # as the file stores them
    named: bool
    file_columns: tuple[str, ...]
    rate: float | None = None
    rate_has_unit: bool = True
    breaks: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # samples that no window may cross into
    zero: float = 0.0  # of a sound file's whole numbers
    full_scale: float = 1.0
    targets: pd.DataFrame | None = None  # for each sample
    groups: pd.Series | None = None
    notes: list[Note] = field(default_factory=list)

    def __len__(self) -> int:
        return len(next(iter(self.channels.values())))


@dataclass(frozen=True, eq=False)
class _Columns:
    """A file's columns before they have roles."""

    frame: pd.DataFrame
    named: bool
    kinds: dict[str, ColumnKind] = field(default_factory=dict)  # numbers, unless they are listed
    rate: float | None = None
    row_length: int = 0  # if the file held one window in each row
    notes: Sequence[Note] = ()


def read_recording(part: Part, settings: DataSettings, window: int, has_target: bool) -> Recording:
    """With `has_target`, the settings' target or else the last column is one."""
    settings = part.settings(settings)
    suffix = part.data.suffix.lower() if isinstance(part.data, Path) else ""
    if suffix not in _READERS:
        reading = Source(part.data, settings).read()
        columns = _Columns(reading.frame, reading.named, reading.kinds, notes=reading.notes)
        if not reading.named and reading.frame.shape[1] > len(reading.frame):
            reading.require_sound(reading.frame.columns)
            columns = replace(_of_matrix(reading.frame.to_numpy(), window), notes=reading.notes)
        with naming_the_file(part.name):
            recording = _with_roles(columns, settings, window, has_target)
        roles = [] if recording.targets is None else list(recording.targets.columns)
        reading.require_sound([*recording.channels, *roles])
        return recording
    assert isinstance(part.data, Path)
    with naming_the_file(part.name):
        columns = _READERS[suffix](part.data, settings, window)
        recording = _with_roles(columns, settings, window, has_target)
    if suffix == ".wav":
        return _at_full_scale(recording)
    marks = Spelling(na_values=settings.na_values)
    return replace(recording, channels={name: marks.without_marks(own) for name, own in recording.channels.items()})


def _read_wav(path: Path, settings: DataSettings, window: int) -> _Columns:
    from scipy.io import wavfile  # noqa: PLC0415 (slow to import)

    require_memory(2 * path.stat().st_size, "reading it", "cut it into shorter files")
    try:
        with warnings.catch_warnings(action="ignore", category=wavfile.WavFileWarning):  # of chunks that hold no sound
            rate, samples = wavfile.read(path)
    except (struct.error, UnboundLocalError, ZeroDivisionError) as error:
        raise ValueError(f"it is damaged ({error})") from error
    return replace(_of_channels(samples), rate=float(rate) or None)


def _at_full_scale(recording: Recording) -> Recording:
    """So that a sound gives the same features at any bit depth."""
    kind = next(iter(recording.channels.values())).dtype
    if kind.kind == "f":
        return recording
    half = 2.0 ** (8 * kind.itemsize - 1)
    return replace(recording, zero=half if kind.kind == "u" else 0.0, full_scale=half)


def _read_npy(path: Path, settings: DataSettings, window: int) -> _Columns:
    array = np.lib.format.open_memmap(path, mode="r")
    return _Columns(pd.DataFrame(array), named=True) if array.dtype.names else _of_matrix(array, window)


def _read_mat(path: Path, settings: DataSettings, window: int) -> _Columns:
    variables = load_variables(path)
    rates = {value for name, value in variables.items() if isinstance(value, float) and _names_a_rate(name)}
    rate = rates.pop() if len(rates) == 1 and 0 < min(rates) < np.inf else None
    long = {name: value for name, value in variables.items() if _can_be_signal(value, window)}
    clocks = [name for name, value in long.items() if _is_clock(name, value, window)]
    names = [name for name in long if name not in clocks]
    if settings.variable:
        names = find_variables(settings.variable, variables)
    elif len(names) != 1:
        listed = ", ".join(f"{name} ({'x'.join(map(str, long[name].shape))})" for name in names)
        raise ValueError(
            f"pass --variable with the channels' names, in which * stands for any text; its signals are: {listed}"
            if names
            else f"it holds no signal of {window:,} samples or more"
        )
    pieces = [_of_variable(name, variables[name], window) for name in names]
    if len({len(piece.frame) for piece in pieces}) > 1:
        raise ValueError(f"{', '.join(names)} differ in length, so they cannot be channels of one recording")
    timed = [name for name in clocks if name not in names and long[name].size == len(pieces[0].frame)]
    pieces = [_of_variable(name, long[name], window) for name in timed[:1]] + pieces
    frame = pd.concat([piece.frame for piece in pieces], axis=1) if len(pieces) > 1 else pieces[0].frame
    if frame.columns.has_duplicates:
        raise ValueError(f"{', '.join(names)} seem to be the same channel of different recordings; name one")
    return replace(pieces[-1], frame=frame, rate=rate)


def _names_a_rate(name: str) -> bool:
    return bool(_RATE_NAME.fullmatch(name.rpartition(".")[2]))


def _can_be_signal(value: Any, window: int) -> bool:
    is_numeric = isinstance(value, pd.DataFrame) or (isinstance(value, np.ndarray) and value.dtype.kind in "fiu")
    return is_numeric and max(value.shape) >= window


def _is_clock(name: str, value: np.ndarray | pd.DataFrame, window: int) -> bool:
    is_vector = isinstance(value, np.ndarray) and 1 in value.shape
    return is_vector and read_clock(name, pd.Series(value.ravel()), ColumnKind.NUMBER, window) is not None


def _of_variable(name: str, value: np.ndarray | pd.DataFrame, window: int) -> _Columns:
    if isinstance(value, pd.DataFrame):
        reading = Source(value, DataSettings()).read()
        return _Columns(reading.frame.reset_index(drop=True), True, reading.kinds)
    columns = _of_matrix(value, window)
    # The number or the struct that a variable's name begins with changes from file to file.
    channel = _FILE_NUMBER.sub("", name.split(".", 1)[-1])
    count = columns.frame.shape[1]
    columns.frame.columns = [channel] if count == 1 else [f"{channel}_{number + 1}" for number in range(count)]
    return replace(columns, named=count == 1)


def _of_matrix(matrix: np.ndarray, window: int) -> _Columns:
    """Time runs along its longer side."""
    if matrix.ndim not in {1, 2} or matrix.dtype.kind not in "fiu":
        raise ValueError(f"it holds a {matrix.dtype} array of shape {matrix.shape}, not a recording")
    if matrix.ndim == 2 and matrix.shape[1] == window and len(matrix) > _MOST_CHANNELS_IN_ROWS:
        return replace(_of_channels(matrix.ravel()), row_length=window)
    return _of_channels(matrix.T if len(matrix) < matrix.shape[-1] else matrix)


def _of_channels(samples: np.ndarray) -> _Columns:
    samples = np.asarray(samples[:, None] if samples.ndim == 1 else samples, samples.dtype.newbyteorder("="))
    require_at_most(samples.shape[1], MAX_CHANNELS, "channels", "if each row is a window, pass its length as --window")
    return _Columns(pd.DataFrame(samples, columns=list(map(made_up_name, range(samples.shape[1]))), copy=False), False)


def _with_roles(columns: _Columns, settings: DataSettings, window: int, has_target: bool) -> Recording:
    frame = columns.frame
    names = list(frame.columns)
    kinds = {name: columns.kinds.get(name, ColumnKind.NUMBER) for name in names}
    group = find_columns([settings.group] if settings.group else [], names)
    chosen = find_columns(settings.features, names)
    free = [name for name in names if name not in {*group, *find_columns(settings.drop, names, strict=False)}]
    targets = (find_columns(settings.target, names) or free[-1:]) if has_target else []
    free = [name for name in free if name not in targets]
    others = (name for name in free if name not in chosen)
    clocks = {name: clock for name in others if (clock := read_clock(name, frame[name], kinds[name], window))}
    channels = [name for name in chosen or free if name not in clocks and kinds[name] is ColumnKind.NUMBER]
    if unusable := [name for name in chosen if name not in channels]:
        raise ValueError(f"column {unusable[0]!r} holds no numbers, so it cannot be a channel")
    if not channels:
        raise ValueError("it has no channel: a column of numbers that is neither a clock nor the target")
    require_at_most(len(channels), MAX_CHANNELS, "channels", "choose some with --features")
    texts = {name: Unused.TEXT for name in free if kinds[name] is ColumnKind.TEXT and not chosen}
    timed = next((clock for clock in clocks.values() if clock.rate), None)
    breaks = [clock.breaks for clock in clocks.values()]
    breaks += [np.flatnonzero(np.diff(pd.factorize(frame[name])[0])) + 1 for name in group]
    if columns.row_length:
        breaks.append(np.arange(columns.row_length, len(frame), columns.row_length))
    return Recording(
        channels={name: frame[name].to_numpy() for name in channels},
        named=columns.named,
        file_columns=tuple(names),
        rate=columns.rate or (timed.rate if timed else None),
        rate_has_unit=bool(columns.rate or not timed or timed.has_unit),
        breaks=np.unique(np.concatenate([np.zeros(0, int), *breaks])),
        targets=frame[targets] if targets else None,
        groups=frame[group[0]] if group else None,
        notes=[*columns.notes, *([UnusedColumns(texts)] if texts else [])],
    )


_READERS = {".wav": _read_wav, ".npy": _read_npy, ".mat": _read_mat}

"""Recordings as one table with a row for each window."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fastswarm.notes import IncompleteWindows, MixedWindows, Note, OfFile, TooShort, Unused, UnusedColumns
from fastswarm.settings.reading import DataSettings
from fastswarm.tables.cells import label_text
from fastswarm.tables.frames import beside
from fastswarm.tables.gathered import CLASS, Gathered
from fastswarm.tables.joining import labels_of
from fastswarm.tables.names import match_names
from fastswarm.tables.parts import Part
from fastswarm.tables.reading.source import Source
from fastswarm.tables.sensors.cutting import Cutting
from fastswarm.tables.sensors.rates import Rates
from fastswarm.tables.sensors.recordings import Recording, read_recording
from fastswarm.tables.sensors.signal_features import SignalFeatures
from fastswarm.tables.sensors.windowing import FIRST_SAMPLE, LAST_SAMPLE, RECORDING, ClassSignal, Windowing

_SLIGHT_OFFSET = 0.2  # of the usual RMS
_MOST_SIGNALS = 12  # classes, to draw


@dataclass(frozen=True, eq=False)
class _Piece:
    """What is kept of one recording."""

    places: pd.DataFrame  # with the group, if there is one
    values: np.ndarray  # [window][channel][feature]
    targets: pd.DataFrame
    is_live: np.ndarray  # for each channel, whether it varies


def window_table(
    parts: Sequence[Part], settings: DataSettings, like: Windowing | None = None, n_jobs: int | None = None
) -> Gathered:
    """With the channels and windows `like` a model's. There is a target if the parts or the settings name one."""
    if like:
        settings = replace(
            settings, variable=settings.variable or like.variable, na_values=settings.na_values + like.na_values
        )
    cutter = _Cutter(settings, like, n_jobs)
    pieces = list(cutter.pieces(parts))
    if not pieces:
        raise ValueError(f"no recording has a whole window of {cutter.features.length:,} samples")
    assert cutter.windowing
    windowing = like or replace(cutter.windowing, rate=cutter.rates.common)
    values = np.concatenate([piece.values for piece in pieces])
    notes = cutter.notes + cutter.rates.notes()
    is_live = np.any([piece.is_live for piece in pieces], axis=0)
    if not (like or settings.features or is_live.all()):  # a speed or a label would give the recording away
        if not is_live.any():
            raise ValueError("every channel is constant")
        channels = np.array(windowing.channels, object)
        notes.append(UnusedColumns(dict.fromkeys(channels[~is_live], Unused.CONSTANT)))
        windowing = replace(windowing, channels=tuple(channels[is_live]))
        values = values[:, is_live]
    places = pd.concat([piece.places for piece in pieces], ignore_index=True)
    targets = pd.concat([piece.targets for piece in pieces], ignore_index=True)
    frame = beside(beside(places, windowing.table(values)), targets)
    literal = [RECORDING, CLASS] if isinstance(parts[0].label, str) and cutter.task != "regression" else [RECORDING]
    reading = Source(frame.astype(dict.fromkeys(literal, "category")), DataSettings()).read()
    facts = {"recordings": len(pieces), "channels": ", ".join(windowing.channels), "window": windowing.features.length}
    reading = replace(
        reading,
        label="the data",
        facts=facts | ({"rate": windowing.rate} if windowing.rate else {}),
        notes=notes + reading.notes,
        targets=list(frame.columns[frame.shape[1] - targets.shape[1] :]),
    )
    gathered = Gathered(reading, task=cutter.task, derivation=windowing, signals=list(cutter.signals.values()))
    if not settings.features:
        gathered = replace(gathered, unused=_offsets(windowing, frame))
    if not settings.group:
        return gathered
    group = places.columns[-1]
    return replace(gathered, units=reading.frame[group], unused=gathered.unused | {group: Unused.GROUP})


def _offsets(windowing: Windowing, table: pd.DataFrame) -> dict[str, Unused]:
    """A mean that moves little beside the signal is the recorder's offset, which tells recordings apart."""
    if "time" not in windowing.features.sets:
        return {}
    pairs = ((windowing.name(channel, "mean"), windowing.name(channel, "rms")) for channel in windowing.channels)
    return {mean: Unused.OFFSET for mean, rms in pairs if table[mean].std() < _SLIGHT_OFFSET * table[rms].median()}


class _Cutter:
    """Takes one recording at a time, so that only their features add up in memory."""

    def __init__(self, settings: DataSettings, like: Windowing | None, n_jobs: int | None) -> None:
        self._settings = settings
        self._n_jobs = n_jobs
        self._follows_a_model = like is not None
        self._owner = "the model"  # of the channels
        self.windowing = like
        if like:
            self.features = like.features
            self._step = like.step
        else:
            assert settings.window
            self.features = SignalFeatures.for_windows(settings.window, settings.feature_sets)
            self._step = max(1, round(settings.window * (1 - settings.overlap)))
        common = (like.rate if like else None) or settings.rate
        self.rates = Rates(settings.rate, common, is_settled=common is not None)
        self.task = settings.task
        self.notes: list[Note] = []
        self.signals: dict[str, ClassSignal] = {}

    def pieces(self, parts: Sequence[Part]) -> Iterator[_Piece]:
        settings = self._settings
        has_target = bool(settings.target) or settings.label_from == "column"
        labels = [None] * len(parts) if parts[0].label is None else labels_of(parts, settings)
        short = []
        for part, label in zip(parts, labels, strict=True):
            recording = self._with_known_channels(
                part, read_recording(part, settings, self.features.length, has_target)
            )
            cutting = Cutting(recording, self.features, self._step, self.rates.excess(part.name, recording))
            self.notes += [OfFile(part.name, note) for note in recording.notes]
            if cutting.incomplete:
                self.notes.append(OfFile(part.name, IncompleteWindows(cutting.incomplete)))
            if len(cutting.starts):
                yield self._piece(part, cutting, label)
            else:
                short.append(part.name)
            del recording, cutting  # before the next is read
        if short:
            self.notes.append(TooShort(short, self.features.length))

    def _with_known_channels(self, part: Part, recording: Recording) -> Recording:
        """Under the first recording's or the model's names, and in that order."""
        own = list(recording.channels)
        if self.windowing is None:
            self.windowing = Windowing(
                features=self.features,
                step=self._step,
                channels=tuple(own),
                named=recording.named,
                variable=self._settings.variable,
                na_values=self._settings.na_values,
                file_columns=recording.file_columns,
            )
            self._owner = part.name
            return recording
        wanted = self.windowing.channels
        matches = _matching_channels(self.windowing, recording)
        has_others = len(own) > len(wanted) and not self._follows_a_model
        if len(matches) < len(wanted) or has_others:
            raise ValueError(
                f"{part.name} has the channels {', '.join(own[:20])}, but {self._owner} has {', '.join(wanted[:20])}"
                + ("" if self._follows_a_model else "; choose the shared ones with --features or --variable")
            )
        return replace(recording, channels={name: recording.channels[matches[name]] for name in wanted})

    def _piece(self, part: Part, cutting: Cutting, label: str | float | None) -> _Piece:
        starts = cutting.starts
        recording = cutting.recording
        places = pd.DataFrame({RECORDING: part.name, FIRST_SAMPLE: starts + 1, LAST_SAMPLE: starts + cutting.span})
        if recording.groups is not None:
            places = beside(places, recording.groups.iloc[starts].reset_index(drop=True).to_frame())
        targets = pd.DataFrame({} if label is None else {CLASS: label}, places.index)
        if recording.targets is not None:
            targets = self._targets(cutting, recording.targets)
        elif isinstance(label, str):
            self.task = "classification"
        if self.task != "regression" and targets.shape[1] == 1:
            self._keep_signals(cutting, targets.iloc[:, 0])
        values = cutting.values(self._n_jobs)
        is_live = np.array([np.fmin.reduce(own) < np.fmax.reduce(own) for own in recording.channels.values()])
        has_target = targets.notna().all(axis=1).to_numpy()
        if has_target.all():
            return _Piece(places, values, targets, is_live)
        self.notes.append(OfFile(part.name, MixedWindows(int(np.count_nonzero(~has_target)))))
        return _Piece(places[has_target], values[has_target], targets[has_target], is_live)

    def _targets(self, cutting: Cutting, samples: pd.DataFrame) -> pd.DataFrame:
        """A number that changes within most windows is a quantity. Of a steady one, only all the files can tell."""
        steady = pd.DataFrame({name: cutting.classes(column) for name, column in samples.items()})
        are_numbers = all(kind.kind in "fiu" for kind in samples.dtypes)
        if are_numbers and self.task == "auto" and steady.isna().mean(axis=None) > 0.5:
            self.task = "regression"
        if not (are_numbers and self.task == "regression"):
            return steady
        return pd.DataFrame({name: cutting.means(column) for name, column in samples.items()})

    def _keep_signals(self, cutting: Cutting, labels: pd.Series) -> None:
        for label, rows in labels.groupby(labels, sort=False, observed=True).indices.items():
            text = label_text(label)
            if text not in self.signals and len(self.signals) < _MOST_SIGNALS:
                self.signals[text] = cutting.signal(text, rows)


def _matching_channels(windowing: Windowing, recording: Recording) -> dict[str, str]:
    """By name, or else by place. A lone channel is often named after its file."""
    wanted = windowing.channels
    own = list(recording.channels)
    if windowing.named and recording.named and (len(own), len(wanted)) != (1, 1):
        return match_names(wanted, own)
    if len(own) == len(wanted):
        return dict(zip(wanted, own, strict=True))
    if len(recording.file_columns) != len(windowing.file_columns):
        return {}
    pairs = zip(windowing.file_columns, recording.file_columns, strict=True)
    return {name: same for name, same in pairs if name in wanted and same in own}

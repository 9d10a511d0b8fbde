"""`fastswarm predict`: a file's rows with their predictions, or the forecast that follows a file's history."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from fastswarm.experiments.runs.columns import forecast_table, prediction_columns
from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.file import SavedModel
from fastswarm.model.predicted import Predicted
from fastswarm.model.schema import Encoded
from fastswarm.model.series.windows import Windows
from fastswarm.model.series_model import SeriesModel
from fastswarm.model.table_model import TableModel
from fastswarm.notes import FarRows, MissingFeatures, Note, UnseenCategories
from fastswarm.settings.reading import DataSettings, ReadSettings
from fastswarm.settings.variants import ForecastSettings
from fastswarm.tables.frames import beside
from fastswarm.tables.reading.source import Reading, Source
from fastswarm.tables.sensors.windowing import Windowing
from fastswarm.tables.workbook import with_numbers
from fastswarm.tables.writing import write_table

_MOST_UNSEEN_LABELS = 10  # of one column, to name


@dataclass(frozen=True)
class Written:
    rows: int
    notes: list[Note]
    far_outside: int = 0
    verdicts: pd.DataFrame | None = None  # for each recording or machine


def predict_files(
    saved: SavedModel, files: Sequence[Path], out: Path, settings: DataSettings, coverage: float | None
) -> Written:
    model = saved.model
    if settings.rate and not (isinstance(model, TableModel) and isinstance(model.derivation, Windowing)):
        raise ValueError("--rate is for a model that was fitted with --window")
    if isinstance(model, TableModel) and model.derivation:
        from fastswarm.experiments.runs.raw_prediction import predict_raw  # noqa: PLC0415 (slow to import)

        raw = predict_raw(model, files, settings, coverage)
        return Written(len(raw.table), raw.notes + write_table(out, raw.table), raw.far_outside, raw.verdicts)
    if len(files) > 1:
        raise ValueError(f"this model predicts one file at a time, not {len(files):,}")
    if isinstance(model, SeriesModel):
        return _forecast(model, saved.parameters.get("date"), files[0], out, settings, coverage)
    return _predict(model, files[0], out, settings, coverage)


def _forecast(
    model: SeriesModel, date: str | None, data: Path, out: Path, settings: ReadSettings, coverage: float | None
) -> Written:
    reading = Source(data, settings, model.expectation).read()
    found = [name for name in model.expectation.kinds if name in reading.frame]
    reading.require_sound(found or reading.frame.columns)
    timeline = model.timeline(
        reading.frame, ForecastSettings(date=date, day_first=settings.day_first), reading.spelling
    )
    windows = Windows(timeline, model.shape)
    future = model.future(windows, Team(), coverage or model.calibration.default_coverage)
    table = forecast_table(windows, future, model.roles.targets)
    write_table(out, table)
    return Written(len(table), timeline.notes_after(reading.notes))


def _predict(model: TableModel, data: Path, out: Path, settings: ReadSettings, coverage: float | None) -> Written:
    """A part at a time, so that memory does not grow with the file."""
    source = Source(data, settings, model.expectation)
    tally = _Tally()
    team = Team()
    types_cells = source.is_text and out.suffix.lower() == ".xlsx"

    def parts() -> Iterator[pd.DataFrame]:
        for reading, verbatim in source.parts():
            reading.require_sound(reading.frame.columns)
            rows = model.schema.encode(reading.frame)
            tally.add(model, reading, rows)
            shown = verbatim
            if types_cells:
                shown = with_numbers(verbatim, source.by_own_names(reading.frame), reading.spelling.decimal)
            yield beside(shown, prediction_columns(Predicted.of(model, rows, team, coverage), model.target.names))
        if not tally.rows:
            raise ValueError(f"{data} has no data rows")

    of_writing = write_table(out, parts())
    return Written(tally.rows, source.left_out + tally.notes() + of_writing, len(tally.far_lines))


@dataclass
class _Tally:
    """What is odd about the rows so far."""

    rows: int = 0
    with_missing: int = 0
    unseen: UnseenCategories = field(default_factory=lambda: UnseenCategories(0, {}))
    far_lines: list[int] = field(default_factory=list)
    of_columns: dict[Note, None] = field(default_factory=dict)  # every part may repeat these

    def add(self, model: TableModel, reading: Reading, rows: Encoded) -> None:
        self.rows += len(reading.frame)
        self.of_columns |= dict.fromkeys(reading.notes)
        self.far_lines += reading.frame.index[model.far_outside(rows.columns)].tolist()
        self.with_missing += int(reading.frame.isna().any(axis=1).sum())
        if rows.unseen:
            labels = dict(self.unseen.labels)
            for column, more in rows.unseen.labels.items():
                labels[column] = list(dict.fromkeys([*labels.get(column, ()), *more]))[:_MOST_UNSEEN_LABELS]
            self.unseen = replace(self.unseen, rows=self.unseen.rows + rows.unseen.rows, labels=labels)

    def notes(self) -> list[Note]:
        notes = list(self.of_columns)
        if self.far_lines:
            notes.append(FarRows(self.far_lines))
        if self.unseen.rows:
            notes.append(self.unseen)
        if self.with_missing:
            notes.append(MissingFeatures(self.with_missing))
        return notes

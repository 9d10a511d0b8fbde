"""Decide what a column holds, and convert it. Files, estimators and timelines all type their columns here."""

from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fastswarm.notes import (
    DatesStayText,
    Flaw,
    Infinite,
    NotANumber,
    NotATime,
    Note,
    OtherUnit,
    TwoReadings,
    UnitDropped,
    UnreadDates,
)
from fastswarm.settings.reading import ReadSettings
from fastswarm.tables import numbers
from fastswarm.tables.cells import (
    FLAGS,
    MISSING_AMONG_NUMBERS,
    TEXT,
    distinct_values,
    holds_numbers,
    is_temporal,
    label_text,
    number_text,
)
from fastswarm.tables.dates import (
    has_several_offsets,
    is_date,
    is_time,
    numbers_as_dates,
    parse_by_format,
    parse_dates,
    utc_offsets,
)
from fastswarm.tables.spelling import Spelling
from fastswarm.tables.words import merge_spellings, missing_among_words

_SAMPLE_TEXTS = 200


class ColumnKind(StrEnum):
    NUMBER = "number"
    TEXT = "text"
    DATE = "date"
    TIME = "time"
    EMPTY = "empty"
    LABELS = "labels"  # text that is left as it is, for a model to match with its categories


TEMPORAL_KINDS = ColumnKind.DATE, ColumnKind.TIME


class KnownColumn(NamedTuple):
    """What a user or a model has settled about a column before it is read."""

    kind: ColumnKind
    decimal: str | None = None
    unit: str = ""
    in_utc: bool = False
    is_literal: bool = False  # of text: no label is respelled or taken for missing


@dataclass(frozen=True, eq=False)
class ParsedColumn:
    values: Any
    kind: ColumnKind
    flaw: Flaw | None = None  # the cells at fault are missing in `values`
    notes: tuple[Note, ...] = ()
    # How it was written, where it showed that
    decimal: str | None = None
    unit: str = ""
    day_first: bool | None = None
    in_utc: bool = False
    utc_offsets: tuple[tuple[float, int], ...] = ()


@dataclass(frozen=True, eq=False)
class _Cells:
    """A column of text, as its different texts."""

    name: str
    texts: pd.Series
    codes: np.ndarray  # each cell's index into `texts`
    places: Any  # each cell's line, or its row's label

    @classmethod
    def of(cls, name: str, cells: Any, places: Any) -> Self:
        encoded = pc.dictionary_encode(cells)
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        trimmed = pc.dictionary_encode(pc.utf8_trim_whitespace(encoded.dictionary))
        codes = np.asarray(trimmed.indices.take(encoded.indices))
        return cls(name, pd.Series(trimmed.dictionary.to_pandas(), dtype=TEXT), codes, places)

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.texts))

    def first(self, among: np.ndarray) -> tuple[Any, str]:
        """The place and the text of the first cell whose text is in the mask `among`."""
        row = among[self.codes].argmax()
        return self.places[row], self.texts[self.codes[row]][:40]

    def expand(self, texts: pd.Series) -> Any:
        """A cell for each row, given a replacement for each of the different texts."""
        return pd.array(pa.array(texts).take(self.codes), TEXT)


class ColumnReader:
    """What the user says counts first, then what a column shows, then its file, and then the `usual` spelling."""

    def __init__(
        self, settings: ReadSettings, usual: Spelling, marks: frozenset[str] = frozenset(), delimiter: str | None = None
    ) -> None:
        """`marks` are the decimal marks that the file's first rows prove."""
        self._settings = settings
        self._delimiter = delimiter
        self._shown_decimal = settings.decimal or _only(marks)
        self._given_marks = Spelling(na_values=settings.na_values).na_texts
        na_values = tuple(dict.fromkeys(usual.na_values + settings.na_values))
        date_format = settings.date_format or usual.date_format
        decimal = self._shown_decimal or usual.decimal
        self.spelling = Spelling(decimal, usual.day_first, na_values, date_format=date_format)

    def reads_plainly(self, known: KnownColumn | None) -> bool:
        """Whether the column may hold numbers, in which 1.234 can be taken at face value."""
        if (known and known.kind is not ColumnKind.NUMBER) or self._may_fit_format(known):
            return False
        decimal = self._decimal(known)
        return decimal == "." or (decimal is None and self._delimiter != ";")

    def read_series(self, name: str, column: pd.Series, known: KnownColumn | None = None) -> ParsedColumn:
        """A column that already has a type."""
        if known and known.kind is ColumnKind.LABELS and not self._given_marks:
            return ParsedColumn(column.array, ColumnKind.LABELS)
        if is_temporal(column) and (not known or known.kind is _temporal_kind(column)):
            return ParsedColumn(column.array, _temporal_kind(column))
        if known is None and isinstance(column.dtype, pd.CategoricalDtype):
            known = KnownColumn(ColumnKind.TEXT, is_literal=True)
        may_be_numbers = known is None or known.kind is ColumnKind.NUMBER
        if may_be_numbers and not self._may_fit_format(known) and column.dtype.kind in ("fiumb" if known else "fium"):
            return self._checked(name, numbers.typed_numbers(column), column.index)
        codes, values = distinct_values(name, column)
        texts = [*map(number_text if may_be_numbers else label_text, values), ""]
        return self.read(name, pa.array(texts).take(codes), column.index, known)

    def read(self, name: str, cells: Any, places: Any, known: KnownColumn | None = None) -> ParsedColumn:
        """`cells` is an Arrow array of text; or of float64, if the column `reads_plainly`."""
        if self.reads_plainly(known):
            with suppress(pa.ArrowInvalid):
                return self._checked(name, numbers.cast_numbers(cells), places)
        column = _Cells.of(name, cells, places)
        if self._may_fit_format(known) and (dates := self._by_format(column)):
            return dates
        if known is None:
            return self._inferred(column)
        if known.kind is ColumnKind.LABELS or known.is_literal:
            labels = column.texts.mask(column.texts.str.lower().isin(self._given_marks | {""}))
            return ParsedColumn(column.expand(labels), known.kind)
        if known.kind is ColumnKind.TEXT:
            return self._text(column)
        if known.kind in TEMPORAL_KINDS:
            return self._known_times(column, known)
        as_digits = column.texts.str.lower().map(FLAGS).astype(TEXT).fillna(column.texts)
        return self._numbers(replace(column, texts=as_digits), known)[0]

    def _may_fit_format(self, known: KnownColumn | None) -> bool:
        return self.spelling.date_format is not None and (known is None or known.kind is ColumnKind.DATE)

    def _by_format(self, column: _Cells) -> ParsedColumn | None:
        """None unless most of its texts fit the user's date format."""
        date_format = self.spelling.date_format
        assert date_format
        absent = self._absent(column)
        if not parse_by_format(column.texts[~absent].head(_SAMPLE_TEXTS), date_format).notna().mean() > 0.7:
            return None
        dates = parse_by_format(column.texts.mask(absent), date_format)
        bad = dates.isna().to_numpy() & ~absent
        flaw = NotATime(column.name, *column.first(bad), is_date=True) if bad.any() else None
        offsets = utc_offsets(column.texts.mask(absent), dates) if "%z" in date_format else ()
        values = dates.to_numpy()[column.codes]
        return ParsedColumn(values, ColumnKind.DATE, flaw, in_utc=bool(offsets), utc_offsets=offsets)

    def _inferred(self, column: _Cells) -> ParsedColumn:
        absent = self._absent(column)
        if absent.all() and missing_among_words(column.texts, self.spelling.na_texts).all():
            return ParsedColumn(np.full(len(column.codes), np.nan), ColumnKind.EMPTY)
        if not any(map(numbers.may_be_number, column.texts[~absent])):
            return self._text(column)
        sample = column.texts[~absent].head(_SAMPLE_TEXTS).tolist()
        if is_time(sample):
            return ParsedColumn(column.expand(column.texts.mask(absent)), ColumnKind.TIME)
        if is_date(sample):
            return self._dates(column, absent, has_several_offsets(column.texts[~absent]))
        parsed, is_number = self._numbers(column, None)
        return parsed if holds_numbers(is_number[~absent], column.counts[~absent]) else self._text(column)

    def _absent(self, column: _Cells) -> np.ndarray:
        return column.texts.str.lower().isin(MISSING_AMONG_NUMBERS | self.spelling.na_texts).to_numpy(bool)

    def _text(self, column: _Cells) -> ParsedColumn:
        words = column.texts.mask(missing_among_words(column.texts, self.spelling.na_texts))
        words, notes = merge_spellings(column.name, words, column.counts)
        return ParsedColumn(column.expand(words), ColumnKind.TEXT, notes=notes)

    def _known_times(self, column: _Cells, known: KnownColumn) -> ParsedColumn:
        absent = self._absent(column)
        if known.kind is ColumnKind.DATE and not absent.all():
            as_numbers, is_number = self._numbers(column, None)
            dates = numbers_as_dates("", pd.Series(as_numbers.values), True) if is_number[~absent].all() else None
            if dates is not None:
                return ParsedColumn(dates.to_numpy(), ColumnKind.DATE)
        fits = is_time if known.kind is ColumnKind.TIME else is_date
        if (bad := ~absent & ~np.array([fits([text]) for text in column.texts], bool)).any():
            flaw = NotATime(column.name, *column.first(bad), is_date=known.kind is ColumnKind.DATE)
            return ParsedColumn(column.expand(column.texts), known.kind, flaw)
        if known.kind is ColumnKind.TIME:
            return ParsedColumn(column.expand(column.texts.mask(absent)), ColumnKind.TIME)
        parsed = self._dates(column, absent, known.in_utc)
        for note in parsed.notes:
            assert isinstance(note, DatesStayText)
            return replace(parsed, flaw=UnreadDates(column.name, column.places[0], note.error), notes=())
        return parsed

    def _dates(self, column: _Cells, absent: np.ndarray, in_utc: bool) -> ParsedColumn:
        texts = pd.Series(column.expand(column.texts.mask(absent)), column.places)
        try:
            dates, day_first = parse_dates(texts, self._settings.day_first, self.spelling.day_first, in_utc)
        except ValueError as error:
            return ParsedColumn(texts.array, ColumnKind.DATE, notes=(DatesStayText(column.name, str(error)),))
        offsets = utc_offsets(texts, dates)
        return ParsedColumn(dates.to_numpy(), ColumnKind.DATE, day_first=day_first, in_utc=in_utc, utc_offsets=offsets)

    def _numbers(self, column: _Cells, known: KnownColumn | None) -> tuple[ParsedColumn, np.ndarray]:
        """The column, and which of its different texts are numbers."""
        absent = self._absent(column)
        texts = column.texts.mask(absent, "")
        decimal = self._settings.decimal or _only(numbers.marks_of_column(texts)) or self._decimal(known)
        trained_unit = known.unit if known else ""
        values, unit = numbers.parse_numbers(texts, decimal or ".", trained_unit)
        parsed = self._checked(column.name, values[column.codes], column.places)
        flaw = parsed.flaw
        if (bad := np.isnan(values) & ~absent).any():
            others = int(column.counts[bad].sum()) - 1
            flaw = NotANumber(column.name, *column.first(bad), others, is_settled=known is not None)
        elif decimal is None and (doubtful := numbers.doubtful(texts, self._delimiter)).any():
            flaw = TwoReadings(column.name, *column.first(doubtful))
        elif unit and trained_unit and unit.casefold() != trained_unit.casefold():
            flaw = OtherUnit(column.name, column.places[0], unit, trained_unit)
        notes = (UnitDropped(column.name, unit),) if unit else ()
        return replace(parsed, flaw=flaw, notes=notes, decimal=decimal, unit=unit), ~np.isnan(values)

    def _decimal(self, known: KnownColumn | None) -> str | None:
        return self._shown_decimal or (known.decimal if known else None) or self.spelling.decimal

    def _checked(self, name: str, values: np.ndarray, places: Any) -> ParsedColumn:
        values = self.spelling.without_marks(values)
        if values.dtype.kind != "f":
            return ParsedColumn(values, ColumnKind.NUMBER)
        if (infinite := np.isinf(values)).any():
            flaw = Infinite(name, places[infinite.argmax()])
            return ParsedColumn(np.where(infinite, np.nan, values), ColumnKind.NUMBER, flaw)
        # The first test spares most columns the second.
        is_empty = np.isnan(values[:1]).all() and np.isnan(values).all()
        return ParsedColumn(values, ColumnKind.EMPTY if is_empty else ColumnKind.NUMBER)


class ColumnTyper(ColumnReader):
    """For a caller that keeps a column's words as they are, and needs only to know that they are words."""

    def _text(self, column: _Cells) -> ParsedColumn:
        return ParsedColumn(None, ColumnKind.TEXT)


def spelling_of(columns: dict[str, ParsedColumn], base: Spelling) -> Spelling:
    """`base`, with what these columns showed."""
    decimals = {name: column.decimal for name, column in columns.items() if column.decimal not in {None, base.decimal}}
    units = {name: column.unit for name, column in columns.items() if column.unit}
    offsets = {name: column.utc_offsets for name, column in columns.items() if column.utc_offsets}
    orders = [column.day_first for column in columns.values() if column.day_first is not None]
    return replace(
        base,
        day_first=orders[0] if orders else base.day_first,
        column_decimals={**base.column_decimals, **decimals},
        units={**base.units, **units},
        in_utc=tuple(dict.fromkeys([*base.in_utc, *(name for name, column in columns.items() if column.in_utc)])),
        utc_offsets={**base.utc_offsets, **offsets},
    )


def _temporal_kind(column: pd.Series) -> ColumnKind:
    return ColumnKind.TIME if pd.api.types.infer_dtype(column) == "time" else ColumnKind.DATE


def _only(marks: frozenset[str]) -> str | None:
    return next(iter(marks)) if len(marks) == 1 else None

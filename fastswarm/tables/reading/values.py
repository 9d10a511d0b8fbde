"""Decide what a column of text holds, and convert it."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fastswarm.settings.reading import ReadSettings
from fastswarm.tables.cells import MISSING_AMONG_NUMBERS, MISSING_MARKS, holds_numbers, is_identifier
from fastswarm.tables.dates import parse_dates, temporal_kind
from fastswarm.tables.reading.numbers import decimal_marks, parse_numbers

_PLAIN = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
_THREE_PLACES = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
_SHORT_WORDS = {"no", "ok", "ng", "on", "up"}


@dataclass
class Column:
    values: Any
    kind: str  # "number", "text", "date", "time" or "empty"
    problem: str | None = None  # why it cannot be used; the cells at fault are missing in `values`
    notes: list[str] = field(default_factory=list)


@dataclass
class Converter:
    settings: ReadSettings
    marks: set[str]  # decimal marks that the file's first rows prove
    delimiter: str | None = None

    def __post_init__(self) -> None:
        listed = [value for entry in self.settings.na_values for value in [entry, *entry.split(",")]]
        self.na_texts = {value.strip().lower() for value in listed}
        self.na_numbers = pd.to_numeric(pd.Series(listed, dtype=object), errors="coerce").dropna().to_numpy(float)
        self.decimal = self.settings.decimal or (next(iter(self.marks)) if len(self.marks) == 1 else None)

    @property
    def reads_plainly(self) -> bool:
        """Whether 1.234 can be taken at face value."""
        return self.decimal == "." or (self.decimal is None and self.delimiter != ";")

    def convert(self, name: str, cells: Any, lines: np.ndarray, kind: str | None = None) -> Column:
        """`kind` is "number" or "text" where that is already known."""
        if kind != "text" and self.reads_plainly:
            with suppress(pa.ArrowInvalid):
                return self.checked(name, _plain_numbers(cells), lines)
        encoded = pc.dictionary_encode(cells)
        encoded = encoded.combine_chunks() if isinstance(encoded, pa.ChunkedArray) else encoded
        trimmed = pc.dictionary_encode(pc.utf8_trim_whitespace(encoded.dictionary))
        codes = np.asarray(trimmed.indices.take(encoded.indices))
        texts = pd.Series(trimmed.dictionary.to_pandas(), dtype=TEXT)
        counts = np.bincount(codes, minlength=len(texts))
        lowered = texts.str.lower()
        absent = lowered.isin(MISSING_AMONG_NUMBERS | self.na_texts).to_numpy(bool)
        words = texts.mask(lowered.isin(MISSING_MARKS | self.na_texts))
        if kind == "text":
            return _text_column(name, words, codes, counts)
        if absent.all():
            return (
                Column(np.full(len(codes), np.nan), "empty")
                if kind or words.isna().all()
                else Column(words[codes].array, "text")
            )
        if kind is None and (temporal := temporal_kind(texts[~absent].head(200).tolist())):
            return self._temporal_column(name, temporal, pd.Series(texts.mask(absent).array[codes], lines))
        numbers, doubt, unit = self._numbers(texts.mask(absent, ""))
        if kind is None and not holds_numbers(~np.isnan(numbers[~absent]), counts[~absent]):
            return _text_column(name, words, codes, counts)

        column = self.checked(name, numbers[codes], lines)
        column.notes += [f"column {name!r}: read without its unit {unit!r}"] * bool(unit)
        if (bad := (np.isnan(numbers) & ~absent)[codes]).any():
            line = lines[bad.argmax()]
            text = texts[codes[bad.argmax()]][:40]
            others = f" (and {bad.sum() - 1:,} more cells are not numbers)" * bool(bad.sum() > 1)
            column.problem = (
                f"column {name!r} holds numbers, but line {line} has {text!r}{others}; correct it, or pass "
                f"--na-values {text!r}, --skip-lines {line}, --categorical {name!r} or --drop {name!r}"
            )
        elif doubt is not None:
            where = f"{texts[doubt]!r} on line {lines[(codes == doubt).argmax()]}"
            remedy = "pass --decimal . or --decimal ,"
            column.problem = f"column {name!r}: {where} could have decimals or thousands; {remedy}"
        return column

    def checked(self, name: str, values: np.ndarray, lines: np.ndarray) -> Column:
        if (
            len(self.na_numbers)
            and (marked := np.isin(values, self.na_numbers.astype(np.result_type(values, "f")))).any()
        ):
            values = np.where(marked, np.nan, values)
        if values.dtype.kind == "f" and (infinite := np.isinf(values)).any():
            line = lines[infinite.argmax()]
            problem = f"column {name!r} is infinite on line {line}; correct it or pass --na-values inf,-inf"
            return Column(np.where(infinite, np.nan, values), "number", problem)
        return Column(
            values,
            "empty" if values.dtype.kind == "f" and np.isnan(values[:1]).all() and np.isnan(values).all() else "number",
        )

    def _numbers(self, texts: pd.Series) -> tuple[np.ndarray, int | None, str]:
        """The values, the index of a text that reads two ways if nothing settles it, and the shared unit."""
        marked = texts[texts.str.contains("[.,．，]")]
        own = decimal_marks(marked.iloc[:: 1 + len(marked) // 500])
        decimal = self.settings.decimal or (next(iter(own)) if len(own) == 1 else self.decimal)
        doubt = None
        if decimal is None and (two_ways := texts.str.match(_THREE_PLACES)).any():
            commas = marked.str.contains(",").any()
            some_whole = len(marked) < (texts != "").sum()
            if (commas and self.delimiter != ",") or (not commas and self.delimiter == ";" and some_whole):
                doubt = int(two_ways.idxmax())
        spelled = texts.str.replace(".", "x").str.replace(",", ".") if decimal == "," else texts
        plain = spelled.str.match(_PLAIN).to_numpy(bool)
        numbers = np.full(len(texts), np.nan)
        unit = ""
        numbers[plain] = pc.cast(pa.array(spelled[plain]), pa.float64()).to_numpy(zero_copy_only=False)
        rest = ~plain & texts.str.match(r"[^A-Za-z]*[0-9０-９]").to_numpy(bool)
        if rest.any():
            numbers[rest], unit = parse_numbers(texts[rest].astype(object), decimal or ".")
            if unit and rest.sum() < 2 * plain.sum():  # a few cells such as 12kg among bare numbers are damage
                numbers[rest & texts.str.endswith(unit).to_numpy(bool)] = np.nan
                unit = ""
        numbers[texts.str.match(r"(?i)^[-+]?(inf|infinity|∞)$").to_numpy(bool)] = np.inf
        return numbers, doubt, unit

    def _temporal_column(self, name: str, kind: str, texts: pd.Series) -> Column:
        if kind == "time":
            return Column(texts.array, kind)
        try:
            return Column(parse_dates(texts, self.settings.day_first).to_numpy(), kind)
        except ValueError as error:
            return Column(texts.array, kind, notes=[f"column {name!r} stays text: {error}"])


def _plain_numbers(cells: Any) -> np.ndarray:
    """The fast path; whole numbers come back as integers. The first cells go alone, as a failing cast is slow."""
    if cells.type != pa.float64():
        marks = pa.array(["", "?", "NA", "N/A", "-"])
        pc.cast(cells[:100].filter(pc.invert(pc.is_in(cells[:100], marks))), pa.float64())
        if pc.any(pc.match_substring_regex(cells[:100], r"^\d{16}")).as_py():
            with suppress(pa.ArrowInvalid):
                return np.asarray(pc.cast(cells, pa.int64()))
        cells = pc.cast(pc.if_else(pc.is_in(cells, marks), None, cells), pa.float64())
    values = np.asarray(cells)
    with np.errstate(invalid="ignore"):
        whole = not (values[:100] % 1).any() and np.array_equal(integers := values.astype(np.int64), values)
    return integers if whole and np.abs(values).max(initial=0) < 2**53 else values


def _text_column(name: str, texts: pd.Series, codes: np.ndarray, counts: np.ndarray) -> Column:
    """Spellings that differ only in case or spacing become the most common one."""
    notes = []
    if not is_identifier(len(texts), len(codes)):
        texts = texts.str.normalize("NFC").str.replace(r"\s+", " ", regex=True)
        keys = texts.str.normalize("NFKC").str.casefold()
        keys = keys.where((keys.str.count("[a-z]") > 2) | keys.isin(_SHORT_WORDS), texts)  # Co is not CO
        ranked = pd.DataFrame({"key": keys, "text": texts, "count": -counts}).sort_values(["count", "text"])
        usual = keys.map(ranked.drop_duplicates("key").set_index("key")["text"])
        if (changed := (usual != texts) & texts.notna()).any():
            pairs = ", ".join(
                f"{old!r} as {new!r}" for old, new in zip(texts[changed][:5], usual[changed], strict=False)
            )
            notes.append(f"column {name!r}: read {pairs}")
        texts = usual.astype(texts.dtype)
    return Column(pd.array(pa.array(texts).take(codes), TEXT), "text", notes=notes)

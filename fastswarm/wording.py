"""Notes, reasons and flaws in English. No other code reads these words."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from fastswarm import notes
from fastswarm.notes import Flaw, NotData, Note, Unused

_MOST_LINES = 8
_MOST_EXAMPLES = 5

UNUSED = {
    Unused.DROPPED: "dropped",
    Unused.GROUP: "the group",
    Unused.NOT_CHOSEN: "not among --features",
    Unused.SIDE_NOTE: "a side note",
    Unused.DATE: "a date",
    Unused.TIME: "a time of day",
    Unused.EMPTY: "empty",
    Unused.IDENTIFIER: "an identifier",
    Unused.COUNTER: "a row counter",
    Unused.CONSTANT: "constant",
    Unused.TEXT: "text",
    Unused.PLACE: "the window's place",
    Unused.OFFSET: "only the recorder's offset",
    Unused.ORDER: "the order",
    Unused.BY_ITS_HISTORY: "replaced by its level, trend and drift",
    Unused.CLASS_AGAIN: "the class again",
    Unused.LIFE_AGAIN: "the remaining life again",
}
_NOT_DATA = {
    NotData.ABOVE_TABLE: "above the table",
    NotData.BELOW_TABLE: "notes below the table",
    NotData.REMARK: "a title or remark",
    NotData.HEADER_AGAIN: "the header again",
    NotData.SUMMARY: "a total or mean",
    NotData.BARE_SUM: "the sum of the other rows",
    NotData.LOST_SEPARATOR: "damaged, with two numbers in one cell; add the missing separator to use it",
}


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def reasons_text(reasons: Iterable[tuple[str, Unused]]) -> str:
    return "; ".join(f"{name!r} is {UNUSED[reason]}" for name, reason in reasons)


def say(note: Note) -> str:
    return _NOTES[type(note)](note)


def worded(some: Iterable[Note]) -> list[str]:
    return [say(note) for note in some]


def flaw_in_file(flaw: Flaw) -> str:
    """With the ways out that the commands and `read_table` have."""
    return _FLAWS_IN_FILES[type(flaw)](flaw)


def flaw_in_frame(flaw: Flaw) -> str:
    """With the ways out that a DataFrame's owner has."""
    return _FLAWS_IN_FRAMES[type(flaw)](flaw)


def _lines(lines: Sequence[int]) -> str:
    listed = ", ".join(map(str, lines[:_MOST_LINES]))
    if len(lines) > _MOST_LINES:
        listed += f" and {len(lines) - _MOST_LINES:,} more"
    return f"line {listed}" if len(lines) == 1 else f"lines {listed}"


def _rows(count: int, one: str, many: str) -> str:
    return f"{counted(count, 'row')} {one if count == 1 else many}"


def _left_out(note: notes.LeftOut) -> str:
    if note.reason is NotData.NO_TARGET:
        return f"left out {counted(len(note.lines), 'row')} with no target: {_lines(note.lines)}"
    return f"left out {_lines(note.lines)}: {_NOT_DATA[note.reason]}"


def _respelled(note: notes.Respelled) -> str:
    return f"column {note.column!r}: read {', '.join(f'{old!r} as {new!r}' for old, new in note.examples)}"


def _look_alikes(note: notes.LookAlikes) -> str:
    counts = note.counts
    pairs = (f"{rare!r} ({counts[rare]}) and {usual!r} ({counts[usual]})" for rare, usual in note.usual.items())
    return f"these labels look alike, but count as different classes: {', '.join(pairs)}"


def _unseen(note: notes.UnseenCategories) -> str:
    examples = [
        f"{label[:40]!r} in {column!r}" if label else f"a missing value in {column!r}"
        for column, labels in note.labels.items()
        for label in labels
    ]
    listed = ", ".join(examples[:_MOST_EXAMPLES]) + (" and more" if len(examples) > _MOST_EXAMPLES else "")
    return f"{_rows(note.rows, 'has', 'have')} a category that the model has not seen, which counts as none: {listed}"


def _flattery(found: notes.Flattery, honest_rows: str) -> str:
    return (
        f"a quick model has R² {found.shuffled:.3f} on shuffled rows but {found.honest:.3f} on {honest_rows} "
        "(--split random overrides this)"
    )


def _whole_units(note: notes.WholeUnits) -> str:
    return (
        f"whole units of {note.column!r} are held out, and it is no feature: the rows belong to {note.count:,} units, "
        f"and {_flattery(note.flattery, 'new units')}"
    )


def _last_rows(note: notes.LastRows) -> str:
    order = f"by {note.date_column!r} " if note.date_column else ""
    return (
        f"the last rows {order}are held out: the rows follow each other in time or in runs, "
        f"and {_flattery(note.flattery, 'unseen stretches')}"
    )


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_EXAMPLES:,} more" if len(names) > _MOST_EXAMPLES else ""
    return ", ".join(names[:_MOST_EXAMPLES]) + more


def _windows_held_out(note: notes.WindowsHeldOut) -> str:
    whole = "whole recordings are held out: the score shows how the model does on new recordings made like these"
    ends = (
        "the score shows that the model recognises the same recordings later on, "
        "not that it works on another machine, load or day; test that with --test"
    )
    if not note.cut:
        return whole
    if note.whole:
        return (
            f"{note.cut:,} recordings are the only ones of their class, so a stretch of each is held out; there {ends}"
        )
    return f"a stretch of each recording is held out, clear of the training windows; {ends}"


def _run_to_failure(note: notes.RunToFailure) -> str:
    unit = "days" if note.in_days else f"units of {note.order!r}" if note.order else "rows"
    return f"each of {counted(note.machines, 'machine')} is taken to have failed at its last row; lives are in {unit}"


_NOTES: dict[type[Note], Callable[[Any], str]] = {
    notes.LeftOut: _left_out,
    notes.SkippedVariables: lambda note: (
        f"read {', '.join(note.read)}, and skipped {', '.join(note.skipped)} (--variable chooses others)"
    ),
    notes.UnitDropped: lambda note: f"column {note.column!r}: read without its unit {note.unit!r}",
    notes.Respelled: _respelled,
    notes.DatesStayText: lambda note: f"column {note.column!r} stays text: {note.error}",
    notes.UnusedColumns: lambda note: (
        f"not used as features: {reasons_text(note.reasons.items())} (--features overrides this)"
    ),
    notes.OfTestFile: lambda note: f"test file: {say(note.note)}",
    notes.OfFile: lambda note: f"{note.name}: {say(note.note)}",
    notes.LookAlikes: _look_alikes,
    notes.Leak: lambda note: (
        f"feature {note.feature!r} all but equals the target {note.target!r}; if it is not known beforehand, --drop it"
    ),
    notes.Sentinel: lambda note: (
        f"{note.code:g} in {note.column!r} looks like a code for missing; if so, pass --na-values={note.code:g}"
    ),
    notes.WholeUnits: _whole_units,
    notes.LastRows: _last_rows,
    notes.Copies: lambda note: (
        f"{_rows(note.count, 'is a copy', 'are copies')} of an earlier row; copies stay on one side of every split"
    ),
    notes.WholeFiles: lambda note: (
        "each class has several files, so whole files are held out (--split random overrides this)"
    ),
    notes.WindowsHeldOut: _windows_held_out,
    notes.Resampled: lambda note: f"resampled to {note.rate:g} Hz: {_listed(note.recordings)}",
    notes.AssumedRate: lambda note: (
        f"taken to be sampled at {note.rate:g} Hz, since no rate is shown (--rate gives it): {_listed(note.recordings)}"
    ),
    notes.TooShort: lambda note: (
        f"left out, with no whole window of {note.window:,} samples: {_listed(note.recordings)}"
    ),
    notes.IncompleteWindows: lambda note: f"left out {counted(note.count, 'window')} with missing samples",
    notes.MixedWindows: lambda note: f"left out {counted(note.count, 'window')} whose target changes or is missing",
    notes.RunToFailure: _run_to_failure,
    notes.OperatingConditions: lambda note: (
        f"{note.column!r} shows {note.count} operating conditions; readings are measured against their condition's mean"
    ),
    notes.EndOfEachLog: lambda note: "there are too few machines to hold one out, so the end of each log is held out",
    notes.LateStarts: lambda note: (
        f"{counted(note.machines, 'log')} began later in life than the training logs did, "
        "which hides the drift so far; a machine's whole history gives a surer answer"
    ),
    notes.NoGroup: lambda note: f"there is no column {note.column!r}, so each file is taken as one machine",
    notes.SortedByTime: lambda note: "the rows were not in time order, and were sorted",
    notes.AveragedTimes: lambda note: f"{note.count:,} repeated timestamps were averaged, the first at {note.first}",
    notes.MissingSteps: lambda note: (
        f"no value for {counted(note.count, 'step')}: as inputs they repeat earlier ones, and they are not scored"
    ),
    notes.NoYear: lambda note: f"the year is unknown in {note.column!r}, so its dates are counted from {note.assumed}",
    notes.ClosingMidnights: lambda note: (
        f"00:00 closes its day in {counted(note.count, 'row')}, and was read as the start of the next"
    ),
    notes.DayRows: lambda note: f"each row is one day, whose steps are the columns {note.first!r} to {note.last!r}",
    notes.StrayStamps: lambda note: (
        f"{counted(note.moved + note.left_out, 'timestamp')} fell between steps, the first at {note.first}: "
        f"{note.moved:,} snapped to a free step, {note.left_out:,} left out"
    ),
    notes.ClosedTimes: lambda note: (
        f"left out {counted(note.count, 'row')} at times that otherwise have no values, the first at {note.first}"
    ),
    notes.NoTargets: lambda note: f"not taken as the target: {reasons_text(note.reasons.items())}",
    notes.EmptySeries: lambda note: (
        f"left out {len(note.labels):,} series without values: {', '.join(note.labels[:_MOST_EXAMPLES])}"
    ),
    notes.NoFuture: lambda note: (
        f"no forecast of the future: give the next {note.horizon} values of {', '.join(note.known_inputs)}, "
        "in rows with no target"
    ),
    notes.NoFont: lambda note: (
        "no installed font has some of the labels' characters; install Noto Sans CJK and run `fastswarm report`"
    ),
    notes.FarRows: lambda note: (
        f"{_rows(len(note.lines), 'lies', 'lie')} far outside the training range, where predictions are guesses: "
        f"{_lines(note.lines)}"
    ),
    notes.UnseenCategories: _unseen,
    notes.LongCells: lambda note: (
        f"too long for a workbook's cell, and so kept whole on the sheet {note.sheet!r}: {counted(note.count, 'text')}"
    ),
    notes.MissingFeatures: lambda note: f"{_rows(note.rows, 'has', 'have')} missing features, which were imputed",
}


def _not_a_number(flaw: notes.NotANumber, place: str) -> str:
    others = f" (and {flaw.others:,} more cells are not numbers)" if flaw.others else ""
    return f"column {flaw.column!r} holds numbers, but {place} {flaw.place} has {flaw.text!r}{others}"


def _not_a_number_in_file(flaw: notes.NotANumber) -> str:
    options = [f"--na-values {flaw.text!r}", f"--skip-lines {flaw.place}"]
    if not flaw.is_settled:
        options += [f"--categorical {flaw.column!r}", f"--drop {flaw.column!r}"]
    return f"{_not_a_number(flaw, 'line')}; correct it, or pass {', '.join(options[:-1])} or {options[-1]}"


def _two_readings(flaw: notes.TwoReadings, place: str) -> str:
    return f"column {flaw.column!r}: {flaw.text!r} on {place} {flaw.place} could have decimals or thousands"


def _not_a_time(flaw: notes.NotATime, place: str) -> str:
    wanted = "dates" if flaw.is_date else "times of day"
    return f"column {flaw.column!r} holds {wanted}, but {place} {flaw.place} has {flaw.text!r}; correct it"


def _unread_dates(flaw: notes.UnreadDates) -> str:
    return f"column {flaw.column!r}: {flaw.error}"


def _other_unit(flaw: notes.OtherUnit) -> str:
    return (
        f"column {flaw.column!r} is in {flaw.unit!r}, but the training rows were in {flaw.trained_unit!r}; convert it"
    )


_FLAWS_IN_FILES: dict[type[Flaw], Callable[[Any], str]] = {
    notes.NotANumber: _not_a_number_in_file,
    notes.NotATime: lambda flaw: _not_a_time(flaw, "line"),
    notes.UnreadDates: _unread_dates,
    notes.TwoReadings: lambda flaw: f"{_two_readings(flaw, 'line')}; pass --decimal . or --decimal ,",
    notes.OtherUnit: _other_unit,
    notes.Infinite: lambda flaw: (
        f"column {flaw.column!r} is infinite on line {flaw.place}; correct it or pass --na-values inf,-inf"
    ),
}
_FLAWS_IN_FRAMES: dict[type[Flaw], Callable[[Any], str]] = {
    notes.NotANumber: lambda flaw: (
        f"{_not_a_number(flaw, 'row')}; correct it, make it missing, or give the column the category type"
    ),
    notes.NotATime: lambda flaw: _not_a_time(flaw, "row"),
    notes.UnreadDates: _unread_dates,
    notes.TwoReadings: lambda flaw: f"{_two_readings(flaw, 'row')}; convert the column to numbers",
    notes.OtherUnit: _other_unit,
    notes.Infinite: lambda flaw: f"column {flaw.column!r} is infinite in row {flaw.place}; make it a number or missing",
}

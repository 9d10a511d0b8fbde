"""What is wrong with a column, as an error message. No other code reads these words."""

from collections.abc import Callable
from typing import Any

from fastswarm import notes
from fastswarm.notes import Flaw


def flaw_in_file(flaw: Flaw) -> str:
    """With the ways out that the commands and `read_table` have."""
    return _FLAWS_IN_FILES[type(flaw)](flaw)


def flaw_in_frame(flaw: Flaw) -> str:
    """With the ways out that a DataFrame's owner has."""
    return _FLAWS_IN_FRAMES[type(flaw)](flaw)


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

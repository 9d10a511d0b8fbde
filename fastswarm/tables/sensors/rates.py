"""Bring recordings to one sampling rate, or say why that cannot be done."""

import math
from dataclasses import dataclass, field

from fastswarm.notes import AssumedRate, Note, Resampled
from fastswarm.tables.sensors.recordings import Recording

_SAME = 0.01  # clocks that are written with few digits differ by less


@dataclass
class Rates:
    """Of the recordings so far."""

    stated: float | None  # by the user, for those that show none
    common: float | None  # that the windows are to have; the first that is known, unless it is settled
    is_settled: bool
    _first: str = ""
    _resampled: list[str] = field(default_factory=list)
    _unknown: list[str] = field(default_factory=list)

    def excess(self, name: str, recording: Recording) -> float:
        """How many of its samples make one at the common rate."""
        rate = self._rate_of(recording)
        if rate is None:
            self._unknown.append(name)
            return 1.0
        if self.common is None:
            self.common = rate
            self._first = name
        if math.isclose(rate, self.common, rel_tol=_SAME):
            return 1.0
        if not self.is_settled:
            raise ValueError(
                f"{self._first} is sampled at {self.common:g} Hz, but {name} at {rate:g} Hz; "
                f"pass --rate {min(rate, self.common):g} to resample the faster one"
            )
        if rate < self.common:
            raise ValueError(
                f"{name} is sampled at {rate:g} Hz, so it lacks the high frequencies of {self.common:g} Hz; "
                f"fit with --rate {rate:g}"
            )
        self._resampled.append(name)
        return rate / self.common

    def _rate_of(self, recording: Recording) -> float | None:
        """Times without a unit may be in milliseconds or less."""
        wanted = self.stated or self.common
        if recording.rate and wanted and not recording.rate_has_unit:
            scaled = (recording.rate * 1000.0**power for power in range(-3, 4))
            return next((rate for rate in scaled if math.isclose(rate, wanted, rel_tol=_SAME)), recording.rate)
        return recording.rate or self.stated

    def notes(self) -> list[Note]:
        notes: list[Note] = []
        if self.common and self._resampled:
            notes.append(Resampled(self._resampled, self.common))
        if self.common and self._unknown:
            notes.append(AssumedRate(self._unknown, self.common))
        return notes

"""What a forecaster reads of a series."""

from dataclasses import dataclass
from enum import StrEnum

from fastswarm.tables.series.calendar import DAY, WEEK, YEAR

CYCLES = {"day": DAY, "week": WEEK, "year": YEAR}
WAVES = (1, 0.0), (1, 0.25), (2, 0.0), (2, 0.25)  # of each cycle: the sine of harmonic * share + turn


class Clock(StrEnum):
    """Which clock a series keeps to when summer time begins or ends."""

    LOCAL = "local"  # as people do
    STEADY = "steady"  # as the sun does
    AS_READ = "as-read"  # models of format version 1: UTC if a history's text has several offsets, and else local


@dataclass(frozen=True)
class WindowShape:
    """A channel is a past input, a known input or a wave of the calendar, in that order."""

    depth: int  # steps in a window
    lags: tuple[int, ...]  # of the target, which the backbone weighs
    horizon: int
    recursive: bool = False
    season: int = 1
    targets: int = 1
    past_inputs: int = 0
    known_inputs: int = 0
    cycles: tuple[str, ...] = ()
    reads: tuple[tuple[int, int], ...] = ()  # which the backbone also weighs: a channel, and steps after the origin
    fill_lag: int = 1  # a missing value repeats the one that lies this far back
    clock: Clock = Clock.LOCAL

    def __post_init__(self) -> None:
        """These may come from a file."""
        counts = *self.lags, self.horizon, self.season, self.targets, self.fill_lag
        is_sound = self.lags and min(counts) >= 1 and min(self.past_inputs, self.known_inputs) >= 0
        if not is_sound or max(self.lags) > self.depth or set(self.cycles) - CYCLES.keys():
            raise ValueError("the lags, the horizon or the calendar are not valid")
        if not all(self.can_read(channel, offset) for channel, offset in self.reads):
            raise ValueError("an input lies outside the window")

    @property
    def outputs(self) -> int:
        """The steps that are forecast from one window."""
        return 1 if self.recursive else self.horizon

    @property
    def inputs(self) -> int:
        return self.past_inputs + self.known_inputs

    @property
    def channels(self) -> int:
        return self.inputs + len(WAVES) * len(self.cycles)

    @property
    def change_lag(self) -> int:
        """Across which a window's changes are measured."""
        return self.season if self.depth >= 2 * self.season else 1

    @property
    def steps_of_season(self) -> list[int]:
        """For each step of the horizon, counted like the last `change_lag` steps of the window."""
        return [step % self.change_lag for step in range(self.horizon)]

    def can_read(self, channel: int, offset: int) -> bool:
        return 0 <= channel < self.channels and -self.depth <= offset < self.outputs

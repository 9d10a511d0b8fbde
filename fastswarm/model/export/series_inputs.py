"""What an exported forecaster takes beside its window."""

from typing import NamedTuple

from fastswarm.model.series.shape import CYCLES, WAVES, WindowShape
from fastswarm.model.series_model import SeriesModel
from fastswarm.tables.series.calendar import SECOND


class Wave(NamedTuple):
    period: float  # in seconds
    turn: float


def input_names(model: SeriesModel) -> list[str]:
    """The past inputs, the known inputs, and the time if the model uses the calendar."""
    return [*model.roles.inputs, *(["seconds since 1970"] if model.shape.cycles else [])]


def wave_terms(shape: WindowShape) -> list[Wave]:
    return [Wave(CYCLES[name] / SECOND / harmonic, turn) for name in shape.cycles for harmonic, turn in WAVES]

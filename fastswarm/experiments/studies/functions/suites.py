"""From a suite's name to its functions."""

from collections.abc import Sequence

from fastswarm.experiments.studies.functions import cec, classic
from fastswarm.experiments.studies.functions.cec import CecFunction
from fastswarm.experiments.studies.functions.classic import ClassicFunction

Function = ClassicFunction | CecFunction

_USUAL_DIMENSIONS = 30
_YEARS = {"cec2017": 2017, "cec2022": 2022}


def functions_of(suite: str, only: Sequence[int] | None, dimensions: int | None) -> list[Function]:
    year = _YEARS.get(suite)
    numbers = cec.NUMBERS[year] if year else classic.NUMBERS
    if unknown := [number for number in only or () if number not in numbers]:
        raise ValueError(f"the suite {suite} has no F{unknown[0]}")
    if year:
        return [CecFunction(year, number, dimensions or cec.DIMENSIONS[year][0]) for number in only or numbers]
    return [ClassicFunction(own, dimensions or _USUAL_DIMENSIONS, suite == "shifted") for own in only or numbers]

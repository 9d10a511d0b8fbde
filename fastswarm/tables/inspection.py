"""What `fastswarm inspect` finds in a table."""

from dataclasses import dataclass

from fastswarm.flaws import flaw_in_file
from fastswarm.settings.reading import DataSettings
from fastswarm.tables.auto_split import with_auto_split
from fastswarm.tables.dataset import Dataset
from fastswarm.tables.gathered import Gathered
from fastswarm.tables.loading import with_roles
from fastswarm.tables.names import find_columns
from fastswarm.wording import UNUSED


@dataclass(frozen=True)
class ColumnAccount:
    number: int
    name: str
    type: str
    missing: int
    distinct: int
    role: str


@dataclass(frozen=True)
class Inspection:
    columns: list[ColumnAccount]
    dataset: Dataset | None  # None if the columns cannot be given roles
    problems: list[str]  # what would stop a fit


def inspect_table(gathered: Gathered, settings: DataSettings) -> Inspection:
    reading = gathered.reading
    if not settings.window:
        find_columns(settings.target + settings.features + settings.drop, reading.own_names)
    problems = [flaw_in_file(flaw) for flaw in reading.flaws.values()]
    dataset = None
    try:
        dataset = with_auto_split(with_roles(gathered, settings), reading)
    except ValueError as error:
        problems.append(str(error))
    columns = [
        ColumnAccount(
            number=number,
            name=name,
            type=reading.kinds[name].value,
            missing=int(column.isna().sum()),
            distinct=int(column.nunique()),
            role=_role(name, dataset) if dataset else "",
        )
        for number, (name, column) in enumerate(reading.frame.items(), 1)
    ]
    return Inspection(columns, dataset, problems)


def _role(name: str, dataset: Dataset) -> str:
    if name in dataset.unused:
        return f"not used: {UNUSED[dataset.unused[name]]}"
    return "feature" if name in dataset.features else "target"

"""What a user should know about a table before trusting a model of it."""

from typing import Any

from fastswarm.settings.reading import DataSettings
from fastswarm.tables.dataset import assign_roles
from fastswarm.tables.names import find_columns
from fastswarm.tables.reading.table import Reading


def describe(reading: Reading, settings: DataSettings) -> dict[str, Any]:
    """Plain data for `fastswarm inspect`. What would stop a fit is listed under "problems"."""
    problems = list(reading.problems.values())
    dataset = None
    find_columns(settings.target + settings.features + settings.drop, list(reading.frame.columns))
    try:
        dataset = assign_roles(reading, settings)
    except ValueError as error:
        problems.append(str(error))
    roles = (
        {}
        if dataset is None
        else dict.fromkeys(dataset.features, "feature")
        | {name: f"not used: {why}" for name, why in dataset.unused.items()}
    )
    columns = [
        {
            "number": number,
            "name": name,
            "type": reading.kinds[name],
            "missing": int(column.isna().sum()),
            "distinct": int(column.nunique()),
            "role": roles.get(name, "target") if dataset else "",
        }
        for number, (name, column) in enumerate(reading.frame.items(), 1)
    ]
    account = {"read": reading.facts, "rows": len(reading.frame), "columns": columns, "problems": problems}
    return account | (dataset.summary if dataset else {"notes": reading.notes})

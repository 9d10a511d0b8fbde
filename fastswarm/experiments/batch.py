"""`fastswarm.batch`: tables x methods x settings x seeds, from a plan file."""

import itertools
import math
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from fastswarm.experiments.compare import write_summary
from fastswarm.experiments.planning import Plan
from fastswarm.experiments.runner import execute, runs_table, warn_about_data
from fastswarm.files import StrPath
from fastswarm.limits import require_at_most
from fastswarm.settings.experiments import MAX_RUNS, sort_settings


def batch(
    plan: StrPath | Mapping[str, Any],
    out: StrPath | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    dry_run: bool = False,
    verbose: bool = False,
) -> pd.DataFrame:
    """Check a whole plan (a TOML file, or its contents), do the runs that `out` lacks, and return one row per run.

    A failed run has an `error`. With `dry_run`, the runs are only listed. docs/experiments.md gives the format.
    """
    try:
        contents = dict(plan) if isinstance(plan, Mapping) else tomllib.loads(Path(plan).read_text("utf-8-sig"))
        checked, shared = _expand(contents, Path() if isinstance(plan, Mapping) else Path(plan).parent)
    except ValueError as error:
        raise ValueError(f"{'the plan' if isinstance(plan, Mapping) else plan}: {error}") from error
    warn_about_data(checked.tables)
    if dry_run:
        return pd.DataFrame([job.labels() for job in checked.jobs])
    experiment = sort_settings({"jobs": -1} | shared | ({"jobs": jobs} if jobs else {}))[0]
    experiment = replace(experiment, scheduler=scheduler or experiment.scheduler)
    runs = runs_table(checked.jobs, execute(checked.jobs, checked.tables, experiment, out, verbose), out)
    if out is not None and runs["error"].isna().any():
        write_summary(runs, list(runs.loc[:, :"seed"].columns[:-1]), Path(out))
    return runs


def _part(contents: dict[str, Any], key: str, kind: type, default: Any) -> Any:
    value = contents.pop(key, default)
    if not isinstance(value, kind):
        raise ValueError(f"{key} must be a {'list' if kind is list else 'table of keys'}")
    return value


def _expand(contents: dict[str, Any], folder: Path) -> tuple[Plan, dict[str, Any]]:
    tables = _part(contents, "tables", list, [])
    methods = _part(contents, "methods", list, [None])
    grid = _part(contents, "grid", dict, {})
    shared = _part(contents, "settings", dict, {}) | contents
    if not (tables and methods and all(isinstance(values, list) and values for values in grid.values())):
        raise ValueError("it needs a list of tables; methods, and each setting in [grid], must be lists with values")
    require_at_most(math.prod(map(len, grid.values())), MAX_RUNS, "combinations of settings", "split the plan")
    if others := grid.keys() - sort_settings({name: values[0] for name, values in grid.items()})[2].keys():
        raise ValueError(f"[grid] takes settings of the model, which {min(others)!r} is not")
    plan = Plan()
    own_settings = {}
    for entry in tables:
        own = dict(entry) if isinstance(entry, dict) else {"path": entry}
        path = own.pop("path", None)
        name = own.pop("name", None)
        if not isinstance(path, str | Path | pd.DataFrame):
            raise ValueError("each table needs a path")
        own = shared | own
        own |= {"test": str(folder / own["test"])} if isinstance(own.get("test"), str) else {}
        first_values = {name: values[0] for name, values in grid.items()}  # a horizon there makes it a series
        own_settings[
            plan.add_table(path if isinstance(path, pd.DataFrame) else folder / path, own | first_values, name)
        ] = own
    for (name, own), values in itertools.product(own_settings.items(), itertools.product(*grid.values())):
        plan.add_runs(name, methods, own, dict(zip(grid, values, strict=True)))
    return plan, shared

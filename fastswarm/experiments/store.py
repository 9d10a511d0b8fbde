"""Finished runs, one small file each, named by a hash of everything that decides the result.

Files are written atomically and equal runs write equal results, so processes can share a folder without locks.
"""

import functools
import hashlib
import inspect
import json
from pathlib import Path
from typing import Any

from numba.core.serialize import dumps

from fastswarm import __version__
from fastswarm.experiments.forecast_run import Series
from fastswarm.experiments.jobs import Data, Job
from fastswarm.files import to_json, write_text

STORE_FORMAT_VERSION = 1
OUTPUTS = "runs.csv", "summary.md", "summary.tex", "summary.xlsx", "tests.csv", "sweep.csv", "report.html", "figures"


@functools.cache
def _class_identity(kind: type) -> str:
    """A user's optimiser counts by its code, so that editing it does not reuse old results."""
    try:
        return "".join(inspect.getsource(base) for base in kind.__mro__ if base.__module__ not in {"abc", "builtins"})
    except (OSError, TypeError):
        return dumps(kind).hex()


def run_key(job: Job, data: Data) -> str:
    split = data.test_fraction if isinstance(data, Series) else (data.settings.split, data.settings.test_fraction)
    parameters = {k: repr(v) if isinstance(v, dict) else v for k, v in job.parameters.items()}
    decisive = vars(job) | {
        "parameters": parameters,
        "table": [data.fingerprint, data.task, split],
        "method": 0,
        "varied": 0,
    }
    text = json.dumps([__version__, decisive], sort_keys=True, default=_class_identity)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class Store:
    def __init__(self, folder: Path) -> None:
        self._runs = folder / "runs"
        foreign = [name for name in OUTPUTS if (folder / name).exists()]
        if foreign and not self._runs.is_dir():
            raise FileExistsError(f"{folder} holds a {foreign[0]} that no experiment wrote; choose another folder")
        self._runs.mkdir(parents=True, exist_ok=True)

    def finished(self, key: str) -> dict[str, Any] | None:
        """None for a run that is missing, damaged or failed, all of which are done again."""
        try:
            result = json.loads((self._runs / f"{key}.json").read_bytes())
            return result if result.keys() >= {"metrics", "evaluations", "seconds"} else None
        except (FileNotFoundError, ValueError, AttributeError):
            return None

    def put(self, key: str, job: Job, result: dict[str, Any]) -> None:
        record = {"format_version": STORE_FORMAT_VERSION, **result, "job": vars(job)}
        write_text(self._runs / f"{key}.json", to_json(record))

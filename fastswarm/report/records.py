"""The JSON files of a run's folder."""

import json
from pathlib import Path
from typing import Any

from fastswarm.files import StrPath

RUN_FORMAT_VERSION = 1


def read_record(path: StrPath, *keys: str) -> dict[str, Any]:
    """A JSON file that a run wrote, which has to have `keys`."""
    try:
        record = json.loads(Path(path).read_bytes())
        newer = record.get("format_version", 0) > RUN_FORMAT_VERSION
        if not newer and (missing := set(keys) - record.keys()):
            raise ValueError(f"it has no {min(missing)!r}")
    except (ValueError, AttributeError, TypeError) as error:
        raise ValueError(f"{path} was not written by a fastswarm run, or is damaged ({error})") from None
    if newer:
        raise ValueError(f"{path} was written by a newer fastswarm; upgrade to open it")
    return record

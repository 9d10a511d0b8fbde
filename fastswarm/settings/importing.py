"""Find what a user names as module:name."""

import os
import pkgutil
import sys
from typing import Any

from fastswarm.settings.kinds import ExplainedError


def imported(name: str) -> Any:
    """The current folder comes last, so that its files cannot stand in for a library. Workers inherit it."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        return pkgutil.resolve_name(name.strip().replace(".py:", ":"))
    except Exception as error:  # the module's own code may fail in any way
        raise ExplainedError(f"cannot import {name}: {type(error).__name__}: {error}") from error

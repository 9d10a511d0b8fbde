"""The name under which a trial is stored: a hash of everything that decides its result."""

import functools
import hashlib
import inspect
import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from numba.core.serialize import dumps

from fastswarm import __version__
from fastswarm.experiments.studies.trial import Subject, Trial
from fastswarm.settings.methods import split_method

_NOT_DECISIVE = {"method", "varied", "keeps_predictions"}


def trial_key(trial: Trial, subject: Subject) -> str:
    decisive = {name: value for name, value in vars(trial).items() if name not in _NOT_DECISIVE}
    decisive["table"] = subject.identity
    decisive["parameters"] = _sortable(trial.parameters)
    if ":" in str(search := trial.parameters.get("search")):
        decisive["optimiser"] = split_method(search)[0]
    text = json.dumps([__version__, decisive], sort_keys=True, default=_identity)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _sortable(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Keys of class weights may be of mixed types."""
    return {name: repr(value) if isinstance(value, dict) else value for name, value in parameters.items()}


def _identity(value: Any) -> Any:
    if isinstance(value, type) or inspect.isfunction(value):
        return _code(value)
    if hasattr(value, "get_params"):
        return [type(value), _sortable(value.get_params(deep=False))]
    return dumps(value).hex()


@functools.cache
def _code(definition: Any) -> str:
    """A user's class or function counts by its whole file, so that editing a helper does not reuse old results."""
    parts = [
        part for part in getattr(definition, "__mro__", [definition]) if part.__module__ not in {"abc", "builtins"}
    ]
    with suppress(OSError, TypeError, KeyError):  # it has no file
        if "<" not in definition.__qualname__:  # or else a function made it, perhaps from its arguments
            modules = dict.fromkeys(sys.modules[part.__module__] for part in parts)
            return "".join([definition.__qualname__, *map(inspect.getsource, modules)])
    return dumps(definition).hex()

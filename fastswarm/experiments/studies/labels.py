"""The methods of a study, each under the name that its tables and figures show."""

from collections.abc import Iterable, Mapping
from typing import Any

from fastswarm.settings.methods import Improvements, split_method

Methods = str | Iterable[Any] | Mapping[str, Any]


def labelled_methods(methods: Methods) -> dict[str, Any]:
    """From a mapping, a list or a comma list, whose entries may be LABEL=METHOD. Any module:name is imported."""
    if isinstance(methods, str):
        methods = filter(str.strip, methods.replace("，", ",").split(","))
    pairs = methods.items() if isinstance(methods, Mapping) else map(_split_label, methods)
    labelled: dict[str, Any] = {}
    for given, entry in pairs:
        method = _loaded(entry)
        label = _own_name(method) if given is None else str(given).strip()
        if not label:
            raise ValueError(f"the method {entry!r} needs a name")
        if label in labelled:
            raise ValueError(f"a method is listed twice: {label}; name each, as in A=pso or {{'A': ...}}")
        labelled[label] = method
    if not labelled:
        raise ValueError("give at least one method")
    return labelled


def _split_label(entry: Any) -> tuple[str | None, Any]:
    if isinstance(entry, str) and "=" in entry:
        label, _, method = entry.rpartition("=")
        return label, method
    return None, entry


def _loaded(method: Any) -> Any:
    if not isinstance(method, str):
        return method
    if ":" in method:
        imported, improvements = split_method(method)
        if improvements == Improvements():
            return imported
    return method.strip()


def _own_name(method: Any) -> str:
    if isinstance(method, Mapping):
        return ""
    if not isinstance(method, str):
        return method.__name__ if isinstance(method, type) else type(method).__name__
    if ":" not in method:
        return method.lower()
    prefixes, _, _ = method.rpartition("-")
    return f"{prefixes.lower()}-{method.rpartition(':')[2]}"

"""Find columns from the way that a user names them."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence


def loosely(name: str) -> str:
    """A name without the differences that retyping brings: case, spacing and full-width forms."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def match_name(name: str, names: Sequence[str]) -> str | None:
    if name in names:
        return name
    alike = [other for other in names if loosely(other) == loosely(name)]
    return alike[0] if len(alike) == 1 else None


def find_columns(wanted: Iterable[str], names: Sequence[str], strict: bool = True) -> list[str]:
    """Each entry is a name, a number from 1 (negative from the end), a range such as 3-7, or a comma list of those."""
    found = []
    for entry in wanted:
        for part in [entry] if match_name(entry, names) else re.split("[,，]", entry):
            columns = _find(part.strip(), names)
            if strict and not columns:
                likely = difflib.get_close_matches(part, names, 3) or names[:12]
                raise ValueError(f"there is no column {part!r} among the {len(names)}; try {', '.join(likely)}")
            found += columns
    return list(dict.fromkeys(found))


def _find(entry: str, names: Sequence[str]) -> list[str]:
    if entry not in names and re.fullmatch(r"-\d+", entry):
        return [names[int(entry)]] if 0 < -int(entry) <= len(names) else []
    if name := match_name(entry, names):
        return [name]
    if span := re.fullmatch(r"(\d+)(?:[-:](\d+))?", entry):
        first = int(span[1])
        last = int(span[2] or span[1])
        return list(names[first - 1 : last]) if 1 <= first <= last <= len(names) else []
    return []

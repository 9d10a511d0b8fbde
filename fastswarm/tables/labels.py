"""When two spellings are one label. `model/export/schema.c.jinja` follows the same steps in C."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from fastswarm.tables.cells import FLAGS, MISSING_MARKS
from fastswarm.tables.numbers import shortest_number

UNSEEN = -2  # the code of a label that matches no category


def folded(text: str) -> str:
    """Without letter case or full-width forms."""
    return unicodedata.normalize("NFKC", text).casefold()


def label_key(text: str) -> str:
    """What a label's spellings share, whatever their case and spacing, and however they write a number or a truth."""
    key = " ".join(folded(text).split())
    return FLAGS.get(key) or shortest_number(key) or key


class Categories:
    """Finds the code of a label: its own spelling first, and then the one category with its key."""

    def __init__(self, names: Sequence[str], na_texts: Iterable[str] = ()) -> None:
        """The name "" stands for a missing cell."""
        keys = [label_key(name) for name in names]
        sharing = Counter(keys)
        self.by_name = {name: code for code, name in enumerate(names)}
        self.by_key = {key: code if sharing[key] == 1 else UNSEEN for code, key in enumerate(keys)}
        self.missing_keys = missing_keys(na_texts)
        # Other readers turn a category such as NA into a missing cell.
        marks = [code for code, key in enumerate(keys) if key in self.missing_keys]
        self.missing = self.by_name.get("", marks[0] if len(marks) == 1 else UNSEEN)

    def code(self, text: str) -> int:
        if text in self.by_name:
            return self.by_name[text]
        key = label_key(text)
        return self.by_key.get(key, self.missing if key in self.missing_keys else UNSEEN)

    def is_ambiguous(self, text: str) -> bool:
        """Whether several categories differ from it only in spelling."""
        return self.by_key.get(label_key(text)) == UNSEEN


def missing_keys(na_texts: Iterable[str]) -> frozenset[str]:
    return frozenset(map(label_key, MISSING_MARKS.union(na_texts)))

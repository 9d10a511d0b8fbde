"""What a model expects of a new table, and how its columns are found there."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from fastswarm.tables.columns import ColumnKind, KnownColumn
from fastswarm.tables.labels import label_key
from fastswarm.tables.names import match_names, name_key
from fastswarm.tables.spelling import Spelling


class Naming(Enum):
    """Where a table's column names come from. Its reader knows."""

    GIVEN = auto()
    NUMBERED = auto()  # a DataFrame's default names, which still follow their columns when those are moved
    NONE = auto()  # made up just now, for a file without a header


class MissingColumnsError(ValueError):
    def __init__(self, names: Sequence[str], owner: str = "the model") -> None:
        super().__init__(names)
        self.names = names
        self.owner = owner

    def __str__(self) -> str:
        return f"{self.owner} needs columns that are missing: {', '.join(map(repr, self.names))}"


@dataclass(frozen=True)
class Expectation:
    kinds: Mapping[str, ColumnKind]  # of the columns that are needed
    named: bool  # whether the training table gave those names
    orders: Sequence[Sequence[str]]  # the columns that a table without names may have; none leaves it to the caller
    labels: Mapping[str, Iterable[str]]  # each text column's categories
    spelling: Spelling
    owner: str = "the model"  # of these columns, for messages

    @cached_property
    def widths(self) -> set[int]:
        return {len(order) for order in self.orders}

    @cached_property
    def name_keys(self) -> frozenset[str]:
        return frozenset(map(name_key, self.kinds))

    @cached_property
    def _label_keys(self) -> frozenset[str]:
        return frozenset(label_key(label) for labels in self.labels.values() for label in labels if label)

    def has_labels(self, name: str) -> bool:
        return self.kinds.get(name) in {ColumnKind.TEXT, ColumnKind.LABELS}

    def is_label(self, text: str) -> bool:
        return label_key(text) in self._label_keys

    def known(self, name: str) -> KnownColumn:
        spelling = self.spelling
        unit = spelling.units.get(name, "")
        return KnownColumn(self.kinds[name], spelling.decimal_of(name), unit, in_utc=name in spelling.in_utc)

    def rename(self, names: Sequence[str], naming: Naming) -> list[str]:
        """A table's columns under the model's names: matched by name, or else by position if either has no names."""
        matches = {} if naming is Naming.NONE else match_names(self.kinds, names)
        missing = [name for name in self.kinds if name not in matches]
        if not missing or not self.orders:
            model_names = {own: name for name, own in matches.items()}
            return [model_names.get(own, own) for own in names]
        if self.named and naming is Naming.GIVEN:
            raise MissingColumnsError(missing, self.owner)
        for order in self.orders:
            if len(order) == len(names):
                return list(order)
        counts = " or ".join(map(str, sorted(self.widths)))
        raise ValueError(f"columns go by position without a header, and there are {len(names)}, not {counts}")

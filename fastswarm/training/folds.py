"""The training and validation rows of every fold, dealt out to learners."""

from collections.abc import Sequence

from fastswarm.kernels.machine.parallel import Team
from fastswarm.tables.splits import Split
from fastswarm.training.candidates import Design
from fastswarm.training.prepare import Prepared
from fastswarm.training.rows import TrainingRows, TrainingTable

_SMALL_CELLS = 100_000

_ByTable = dict[TrainingTable, list[TrainingRows]]


class Folds:
    """Learners stand design by design, and within a design fold by fold."""

    def __init__(self, data: Prepared, splits: Sequence[Split]) -> None:
        tables = [table for table in (data.table, data.binned_table) if table]
        self.count = len(splits)
        self._train = {table: [TrainingRows(table, train) for train, _ in splits] for table in tables}
        self._valid = {table: [TrainingRows(table, valid) for _, valid in splits] for table in tables}

    def train(self, designs: Sequence[Design]) -> list[TrainingRows]:
        return _deal(self._train, designs)

    def valid(self, designs: Sequence[Design]) -> list[TrainingRows]:
        return _deal(self._valid, designs)

    def pack_validation(self, team: Team, always: bool) -> None:
        for table, folds in self._valid.items():
            for rows in folds:
                if always or len(rows) * len(table.inputs) < _SMALL_CELLS:
                    rows.pack(team)

    def unpack_training(self) -> None:
        for folds in self._train.values():
            for rows in folds:
                rows.unpack()


def _deal(by_table: _ByTable, designs: Sequence[Design]) -> list[TrainingRows]:
    if len(by_table) == 1:
        return by_table[designs[0].table]  # learners start over when the list runs out
    return [rows for design in designs for rows in by_table[design.table]]

"""A table as the networks see it, and selections of its rows. The user's data is not copied."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fastswarm.kernels import batches, prediction
from fastswarm.kernels.machine.host import CHUNK, LANES, PITCH
from fastswarm.kernels.machine.parallel import Team
from fastswarm.kernels.machine.pointers import address, aligned_zeros
from fastswarm.kernels.records import ROWS
from fastswarm.limits import can_spare
from fastswarm.networks.columns import Columns

_MOST_LINE_BYTES = 4 << 20


@dataclass(frozen=True)
class Table:
    features: Columns
    input_specs: np.ndarray  # INPUT records
    answers: Columns | None = None  # the targets, or one column of class indices
    target_specs: np.ndarray | None = None
    classes: int = 0
    row_weights: np.ndarray | None = None  # float32 with mean 1

    @property
    def inputs(self) -> int:
        return len(self.input_specs)

    @property
    def targets(self) -> int:
        return 0 if self.target_specs is None else len(self.target_specs)

    @cached_property
    def ends(self) -> tuple[int, int, bool]:
        """What `Architecture.ends` has to be."""
        return self.inputs, self.classes or self.targets, self.classes > 0

    @cached_property
    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        """The column layout and specs of features and answers together."""
        layout = self.features.layout
        specs = self.input_specs
        rows = self.features.n_rows
        sound = specs["column"].max() < len(layout)
        if self.answers is not None and self.target_specs is not None:
            specs = np.concatenate([specs, self.target_specs])
            specs["column"][self.inputs :] += len(layout)
            layout = np.concatenate([layout, self.answers.layout])
            sound &= self.answers.n_rows == rows and specs["column"].max() < len(layout)
        if self.row_weights is not None:
            sound &= (self.row_weights.shape, self.row_weights.dtype) == ((rows,), np.float32)
        if not sound:
            raise ValueError("the columns do not match the model's inputs")
        return layout, specs

    @cached_property
    def lines(self) -> np.ndarray | None:
        """All the rows, scaled, with a gap for the ones and padded to whole registers; None if that is large."""
        width = -(-(self.inputs + 1 + self.targets) // LANES) * LANES
        if 4 * width * self.features.n_rows > _MOST_LINE_BYTES:
            return None
        lines = aligned_zeros(self.features.n_rows, width)
        scaled = Rows(self).read(Team(1))
        lines[:, : self.inputs], lines[:, self.inputs + 1 :][:, : self.targets] = np.hsplit(scaled, [self.inputs])
        return lines


class Rows:
    """Some rows of a table in a given order, where a row may appear more than once; or all rows."""

    def __init__(self, table: Table, order: np.ndarray | None = None) -> None:
        self.table = table
        self._count = table.features.n_rows if order is None else len(order)
        self.order: Any = None if order is None else np.ascontiguousarray(order, np.int32)
        if not self._count or (order is not None and not 0 <= order.min() <= order.max() < table.features.n_rows):
            raise ValueError("a selection needs at least one row, and only rows of its table")
        optional = (0 if array is None else address(array) for array in (table.row_weights, self.order))
        fields = *map(address, table.arrays), table.inputs, table.targets, *optional, self._count, 0, 0, 0
        self._record = np.array([fields], ROWS)
        self._packed: np.ndarray | None = None
        self.address = address(self._record)

    def __len__(self) -> int:
        return self._count

    @property
    def _chunk_floats(self) -> int:
        return (self.table.inputs + self.table.targets + 2) * PITCH

    def pack(self, team: Team) -> None:
        """Scale the rows once, for work that reads them whole again and again. The numbers are the same."""
        chunks = -(-len(self) // CHUNK)
        if self._packed is None and can_spare(4 * chunks * self._chunk_floats):
            packed = aligned_zeros(chunks * self._chunk_floats)
            record = self._record.copy()
            record["packed"] = address(packed)
            team.run(batches.pack, record, chunks, flops=300 * packed.size)
            self._packed = packed
            self._record["packed"] = record["packed"]

    def unpack(self) -> None:
        self._record["packed"] = 0
        self._packed = None

    def prescale(self) -> None:
        """Like `pack`, for work that draws rows in changing orders."""
        if (lines := self.table.lines) is not None:
            self._record["lines"] = address(lines)
            self._record["line_width"] = lines.shape[1]

    def read(self, team: Team) -> np.ndarray:
        """The scaled inputs and targets, float32 [row][input or target]."""
        out = np.empty((len(self), self.table.inputs + self.table.targets), np.float32)
        job = np.array([(self.address, 0, 0, 0, address(out), out.shape[1])], prediction.PASS)
        team.run(prediction.scale, job, -(-len(self) // CHUNK), self._chunk_floats, 300 * out.size)
        return out

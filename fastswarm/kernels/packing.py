"""The task that scales rows once, for training that reads them again and again."""

from fastswarm.kernels.batches import IN_TURN, gather, packed_chunk
from fastswarm.kernels.machine.host import CHUNK
from fastswarm.kernels.machine.jit import task
from fastswarm.kernels.machine.pointers import Floats, Record
from fastswarm.kernels.records import ROWS


@task(ROWS)
def pack(rows: Record, part: int, scratch: Floats) -> None:
    """Write chunk number `part` of `rows.packed`."""
    start = part * CHUNK
    gather(rows, start, IN_TURN, min(CHUNK, rows.count - start), packed_chunk(rows, start))

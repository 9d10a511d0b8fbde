"""Stated limits. A job past one is refused before any work is done."""

from fastswarm.memory import free_memory

MAX_COLUMNS = 20_000  # in a file, and network inputs after encoding
MAX_CLASSES = 1000  # also the most regression targets
MAX_CATEGORIES = 1000  # in one text feature
MAX_WEIGHTS = 5_000_000  # in one network
MAX_MARQUARDT_WEIGHTS = 3000
MAX_SEASON = 1500  # steps
MAX_SERIES_INPUTS = 500  # past and known, after encoding
MAX_SERIES_TARGETS = 200
MAX_CHANNELS = 200  # of a recording
MAX_FILES = 100_000
MAX_ROWS = 2**31 - 1


def require_at_most(count: int, limit: int, what: str, remedy: str) -> None:
    if count > limit:
        raise ValueError(f"{count:,} {what} is past the limit of {limit:,}; {remedy}")


def require_memory(size: float, purpose: str, remedy: str) -> None:
    if size > 64 << 20 and size > (free := free_memory()):
        raise MemoryError(f"{purpose} needs {size / 2**30:,.1f} GiB but {free / 2**30:,.1f} GiB is free; {remedy}")


def can_spare(size: float) -> bool:
    """Whether an optional buffer of `size` bytes leaves most of the free memory free."""
    return size <= 64 << 20 or size < free_memory() / 4

"""Whole-number division that rounds up."""


def ceil_div(count: int, size: int) -> int:
    """How many groups of `size` it takes to hold `count`."""
    return (count + size - 1) // size


def round_up(count: int, size: int) -> int:
    return ceil_div(count, size) * size

"""How much work each `effort` buys.

Budgets follow the table's size, never the clock, so that a seed gives the same model on a busy machine.
"""

from typing import NamedTuple

REFERENCE_ROWS = 1500
SMALL_TABLE_ROWS = 5000


class Effort(NamedTuple):
    population: int
    generations: int
    short_epochs: int  # of the search, on a table of REFERENCE_ROWS
    places: tuple[int, ...]  # in each round of the race
    folds: int  # on a small table
    members: int
    large_members: int  # on a large table, where each is steadier and costs more
    widths: tuple[int, int]  # for the numbers of a small table
    series_rows: int  # that a forecaster's networks train on, at most


EFFORTS = {
    "fast": Effort(4, 0, 14, (2, 1), 2, 3, 2, (26, 38), 60_000),
    "normal": Effort(16, 1, 36, (12, 3, 1), 4, 16, 8, (24, 44), 400_000),
    "thorough": Effort(48, 1, 60, (24, 8, 3), 5, 40, 16, (24, 56), 1_000_000),
}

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
    race_rounds: int
    designs: int  # that reach the committee
    folds: int  # on a small table
    widths: tuple[int, int]


EFFORTS = {
    "fast": Effort(4, 0, 16, 1, 2, 1, (32, 48)),
    "normal": Effort(12, 2, 40, 2, 3, 3, (32, 80)),
    "thorough": Effort(20, 3, 60, 2, 5, 5, (32, 128)),
}

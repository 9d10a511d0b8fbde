"""One module for each reference model.

`build(task)` makes it, for one standardised target or for classes. `ladders(task)` gives the values that tuning tries
for each setting, in order; it starts from those that `build` chose. Any settings in `WHILE_TUNING` make that cheaper.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Task:
    classifies: bool
    rows: int
    inputs: int
    seed: int  # below 2**32

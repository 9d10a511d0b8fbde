"""Teach a model what features look like when a log begins in the middle of a machine's life.

Trained on whole logs alone, it would take a worn machine whose drift is unseen for a new one.
"""

import numpy as np
import pandas as pd

from fastswarm.tables.sensors.history import History
from fastswarm.tables.sensors.machines import Machines

_SHARE_OF_ROWS = 0.1
_STRETCHES = 100  # of the rows, each cut at a rate of its own
_SHORTEST_MEAN = 4  # rows from one cut to the next


def late_start_features(history: History, frame: pd.DataFrame, machines: Machines) -> pd.DataFrame:
    """For some of the frame's rows, as if their log had begun at a random earlier row."""
    rng = np.random.default_rng(0)  # a part of reading the data, so the same for every seed
    count = len(frame)
    numbers = machines.numbers[machines.sorted]
    exponents = rng.random(_STRETCHES)[np.arange(count) * _STRETCHES // count]
    mean_lengths = _SHORTEST_MEAN * (np.bincount(numbers)[numbers] / _SHORTEST_MEAN) ** exponents
    begins = (rng.random(count) < 1 / mean_lengths) | (np.diff(numbers, prepend=-1) != 0)
    logs = np.empty(count, int)
    logs[machines.sorted] = np.cumsum(begins) - 1
    is_late = logs != logs[machines.first_rows][machines.numbers]
    is_chosen = is_late & (rng.random(count) * is_late.mean() < _SHARE_OF_ROWS)
    return history.table(frame, Machines(logs, machines.times))[is_chosen]

"""`fastswarm.features`: the table that a fit on raw data is given."""

import warnings
from typing import Any

import pandas as pd

from fastswarm.settings.reading import DataSettings
from fastswarm.tables.frames import as_pandas, beside
from fastswarm.tables.gathered import Gathered
from fastswarm.tables.gathering import gather
from fastswarm.wording import worded


def features(data: Any, **settings: Any) -> pd.DataFrame:
    """One row for each window of recordings, or each row of machines' logs, with any target last.

    `data` is a file, a folder, a list of files or a DataFrame. The keywords are those of docs/sensors.md.
    """
    gathered = gather_features(as_pandas(data), DataSettings(**DataSettings.read(settings)))
    for note in worded(gathered.reading.notes):
        warnings.warn(note, stacklevel=2)
    return feature_table(gathered)


def gather_features(data: Any, settings: DataSettings) -> Gathered:
    if not (settings.window or settings.tracks_history):
        raise ValueError("pass --window for recordings, or --history or --remaining-life for logs of machines")
    return gather(data, settings, has_target=False)


def feature_table(gathered: Gathered) -> pd.DataFrame:
    reading = gathered.reading
    others = [name for name in reading.frame.columns if name not in reading.targets]
    table = reading.frame[others + reading.targets].reset_index(drop=True)
    return table if gathered.files is None else beside(gathered.files.to_frame(), table)

"""The ways in which a model's features may come from raw data."""

from fastswarm.tables.sensors.history import History
from fastswarm.tables.sensors.windowing import Windowing

Derivation = Windowing | History

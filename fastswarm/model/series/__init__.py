"""The parts of a forecaster: its windows, its linear backbone, its networks' inputs and its intervals."""

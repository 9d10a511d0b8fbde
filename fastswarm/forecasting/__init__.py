"""Fitting a series: its lags, its linear backbone and the networks that correct it; and the baselines."""

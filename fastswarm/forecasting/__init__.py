"""Fitting series: their windows, their linear backbone and the networks that correct it; and the baselines."""

"""Runs: one fit or forecast, and many of them compared, swept or batched."""

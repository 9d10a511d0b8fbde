"""Time series as tables: regular steps, lag windows, the linear backbone and backtests."""

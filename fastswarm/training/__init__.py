"""From encoded rows to a fitted model: prepare, plan, search, race and finish. `fit.py` puts them in order."""

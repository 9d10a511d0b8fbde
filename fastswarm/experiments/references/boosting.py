"""scikit-learn's histogram gradient boosting."""

from sklearn.base import BaseEstimator
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.multioutput import MultiOutputRegressor


def build(classifies: bool, several_targets: bool, seed: int) -> BaseEstimator:
    kind = HistGradientBoostingClassifier if classifies else HistGradientBoostingRegressor
    model = kind(random_state=seed % 2**32)
    return MultiOutputRegressor(model) if several_targets else model

"""One target's mean and log-variance."""

import numpy as np

from fastswarm.model.heads.squared_error import SquaredError


class Spread(SquaredError):
    is_least_squares = False

    @property
    def target_columns(self):
        return 1

    def wanted(self, targets):
        return np.c_[targets, np.zeros(len(targets))]


HEAD = Spread

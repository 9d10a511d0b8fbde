"""Adam on all rows at once, at a constant rate."""

from fastswarm.training.descent import Descent


class Adam(Descent):
    learning_rates = 0.005, 0.04
    epoch_factor = 2


TRAINER = Adam

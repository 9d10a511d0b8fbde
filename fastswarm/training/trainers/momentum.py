"""Gradient descent with momentum, on all rows at once, at a constant rate."""

from fastswarm.training.descent import Descent


class Momentum(Descent):
    learning_rates = 0.02, 0.3
    epoch_factor = 2
    is_adam = False


TRAINER = Momentum

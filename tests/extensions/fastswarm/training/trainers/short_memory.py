"""Full-batch Adam that forgets its variance quickly."""

from fastswarm.training.descent import Descent


class ShortMemory(Descent):
    learning_rates = 0.005, 0.04
    variance_decay = 0.9


TRAINER = ShortMemory

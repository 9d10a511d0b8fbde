"""Adam on mini-batches, with a warm-up and a cosine decay."""

from fastswarm.training.descent import Descent


class Minibatch(Descent):
    learning_rates = 0.005, 0.04
    takes_batches = True
    variance_decay = 0.99


TRAINER = Minibatch

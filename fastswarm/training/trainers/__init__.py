"""One module for each trainer, which names its `Trainer` class TRAINER."""

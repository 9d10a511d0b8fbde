"""Refuse settings that contradict each other or the task, before any work is done."""

from fastswarm.model.head import Head
from fastswarm.settings.network import NetworkSettings
from fastswarm.training.automatic import trainers, wants_noise


def require_consistent(asked: NetworkSettings, head: Head) -> None:
    if asked.reduction != "none" and asked.bins not in {"auto", 0}:
        raise ValueError("bins and reduction cannot be combined; set bins=0")
    if not head.classes and asked.fitness in {"cross-entropy", "error-rate"}:
        raise ValueError(f"fitness={asked.fitness!r} needs classes; for regression use 'mse' or 'mae'")
    if head.classes and asked.target_range not in ("auto", None):
        raise ValueError("target_range needs a numeric target; pass --task regression if that is what it is")
    if head.classes and asked.log_target is True:
        raise ValueError("log_target needs a numeric target; pass --task regression if that is what it is")
    for trainer in trainers(asked):
        trainer.require_head(head)
        if wants_noise(asked) and not trainer.learning_rates:
            raise ValueError("dropout and noise need trainer='soap', 'minibatch', 'adam' or 'momentum'")
        if asked.gate_rate not in {"auto", 0} and not trainer.has_gates:
            raise ValueError("gate_rate needs trainer='soap'")

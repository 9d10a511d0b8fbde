"""From a trainer's name to the trainer."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from fastswarm.kernels.machine.parallel import Team
from fastswarm.networks.group import Group
from fastswarm.networks.rows import Rows
from fastswarm.settings.network import NetworkSettings
from fastswarm.training.descent import Descent
from fastswarm.training.marquardt import Marquardt
from fastswarm.training.ridge import Ridge


class Trainer(Protocol):
    def train(
        self,
        group: Group,
        rows: Sequence[Rows],
        epochs: Any,
        team: Team,
        curves: np.ndarray | None = None,
        pause: int = 0,
    ) -> Iterator[int]:
        """See `Descent.train`."""


def make_trainer(name: str, settings: NetworkSettings) -> Trainer:
    if name == "ridge":
        return Ridge()
    if name in {"lm", "lm-bayes"}:
        return Marquardt(bayesian=name == "lm-bayes")
    return Descent(name != "momentum", settings.momentum, settings.batch_size if name == "minibatch" else 0)

"""One target's mean and log-variance, under the Gaussian log-likelihood."""

from fastswarm.kernels.blocks.elementary import exp
from fastswarm.kernels.blocks.measures import LOSS, add_measure
from fastswarm.kernels.heads.squared_error import combine, link, wanted
from fastswarm.kernels.machine.host import PITCH, TILE
from fastswarm.kernels.machine.jit import block
from fastswarm.kernels.machine.vector import load, splat, store

__all__ = ["add_loss", "combine", "link", "wanted"]


@block
def add_loss(head, values, targets, deltas, rows, sums):
    for row in range(0, rows, TILE):
        weight = load(targets, PITCH + row)
        residual = load(values, row) - load(targets, row)
        log_variance = load(values, PITCH + row)
        pull = residual * exp(0.0 - log_variance)
        add_measure(sums, LOSS, 0.5 * weight * (log_variance + residual * pull))
        store(deltas, row, weight * pull)
        store(deltas, PITCH + row, 0.5 * weight * (1.0 - residual * pull))
        store(values, row, residual)
        store(values, PITCH + row, splat(0.0))

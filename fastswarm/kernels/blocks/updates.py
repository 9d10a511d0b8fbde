"""Weight updates: Adam and momentum descent, with a weight penalty and a learning-rate schedule."""

import math

from fastswarm.kernels.blocks.elementary import quick_sqrt
from fastswarm.kernels.machine.host import TILE
from fastswarm.kernels.machine.jit import block
from fastswarm.kernels.machine.pointers import Floats, Record, floats
from fastswarm.kernels.machine.vector import load, store
from fastswarm.kernels.records import learner_at, shape_at

ADAM_EPSILON = 1e-8
WARM_UP = 0.1  # share of a cosine cycle


@block
def _scheduled_rate(job: Record, rate: float, step: int) -> float:
    if job.cycle_steps == 0:
        return rate
    progress = (step - job.cycle_start + 0.5) / job.cycle_steps
    return rate * min(1.0, progress / WARM_UP) * (0.5 + 0.5 * math.cos(math.pi * progress))


@block
def update(job: Record, step: int, sums: Floats, batch: int, count: int, first: int, stop: int) -> None:
    """Move weights `first` to `stop` down mean loss + alpha |W|^2 / (2 count), given the gradient `sums` of a batch.

    `job` is a DESCENT record.
    """
    learner = learner_at(job.learner)
    weights = floats(learner.weights)
    velocity = floats(learner.velocity)
    variance = floats(learner.variance)
    penalised = floats(shape_at(learner.shape).penalised)
    momentum = job.momentum
    decay = job.variance_decay
    rate = _scheduled_rate(job, learner.learning_rate, step)
    share = 1.0 / batch
    penalty = learner.alpha / count
    adam = job.adam
    epsilon = 0.0
    if adam:  # both bias corrections, folded into the scalars
        correction = math.sqrt(1.0 - decay ** (step + 1))
        rate *= correction * (1.0 - momentum) / (1.0 - momentum ** (step + 1))
        epsilon = ADAM_EPSILON * correction
    for at in range(first, stop, TILE):
        weight = load(weights, at)
        gradient = load(sums, at) * share + penalty * load(penalised, at) * weight
        move = momentum * load(velocity, at) + gradient
        store(velocity, at, move)
        if adam:
            square = decay * load(variance, at) + (1.0 - decay) * gradient * gradient
            store(variance, at, square)
            move /= quick_sqrt(square) + epsilon
        store(weights, at, weight - rate * move)

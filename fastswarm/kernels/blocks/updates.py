"""Weight updates: Adam and momentum descent, with a weight penalty and a learning-rate schedule."""

import math

from fastswarm.kernels.blocks.elementary import quick_sqrt
from fastswarm.kernels.machine.host import TILE
from fastswarm.kernels.machine.jit import block
from fastswarm.kernels.machine.pointers import Floats, Record, floats
from fastswarm.kernels.machine.vector import Vector, load, store
from fastswarm.kernels.records import learner_at, shape_at

Moments = tuple[Floats, Floats]

ADAM_EPSILON = 1e-8
WARM_UP = 0.1  # share of a cosine cycle


@block
def _scheduled_rate(job: Record, rate: float, step: int) -> float:
    if job.cycle_steps == 0:
        return rate
    progress = (step - job.cycle_start + 0.5) / job.cycle_steps
    return rate * min(1.0, progress / WARM_UP) * (0.5 + 0.5 * math.cos(math.pi * progress))


@block
def adam_scalars(job: Record, number: int, rate: float) -> tuple[float, float]:
    """The rate and the epsilon of step `number`, counted from 1, with both bias corrections folded in."""
    correction = math.sqrt(1.0 - job.variance_decay**number)
    return rate * correction * (1.0 - job.momentum) / (1.0 - job.momentum**number), ADAM_EPSILON * correction


@block
def _gather_speed(momentum: float, gradient: Vector, velocity: Floats, at: int) -> Vector:
    move = momentum * load(velocity, at) + gradient
    store(velocity, at, move)
    return move


@block
def adam_direction(decays: tuple[float, float], gradient: Vector, moments: Moments, at: int, epsilon: float) -> Vector:
    """Update a vector of the velocity and the variance, and give the one over the other's root."""
    momentum, decay = decays
    velocity, variance = moments
    square = decay * load(variance, at) + (1.0 - decay) * gradient * gradient
    store(variance, at, square)
    return _gather_speed(momentum, gradient, velocity, at) / (quick_sqrt(square) + epsilon)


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
    if adam:
        rate, epsilon = adam_scalars(job, step + 1, rate)
    for at in range(first, stop, TILE):
        weight = load(weights, at)
        gradient = load(sums, at) * share + penalty * load(penalised, at) * weight
        if adam:
            move = adam_direction((momentum, decay), gradient, (velocity, variance), at, epsilon)
        else:
            move = _gather_speed(momentum, gradient, velocity, at)
        store(weights, at, weight - rate * move)

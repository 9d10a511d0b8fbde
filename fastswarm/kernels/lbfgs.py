"""L-BFGS (Nocedal, 1980), as a rule that the descent tasks call in place of their own update.

Each call gets the loss and its gradient at the learner's weights, which are a trial. It accepts the trial or not, and
leaves the next one there.
"""

import math

import numpy as np

from fastswarm.kernels.blocks.matrices import add_scaled, dot, scale
from fastswarm.kernels.descent import DESCENT
from fastswarm.kernels.machine.host import TILE
from fastswarm.kernels.machine.jit import block, task
from fastswarm.kernels.machine.pointers import Floats, Record, chunk_of_doubles, doubles, floats, record_reader
from fastswarm.kernels.machine.vector import load, splat, store, total
from fastswarm.kernels.records import learner_at, record, rows_at, shape_at

# `vectors` is float32 [VECTORS][length], and `curvatures` has a float64 for each of the PAIRS.
# `stride` is the step from the accepted point to the trial, in directions; `slope` is the objective's along one.
# `loss` is the accepted point's mean loss, times `loss_scale`.
MEMORY = record("finished vectors curvatures pairs accepted failures", "objective earlier stride slope loss loss_scale")
memory_at = record_reader(MEMORY)

PAIRS = 12
POINT, GRADIENT, DIRECTION, PENALTIES, _MOVES = range(5)
_CHANGES = _MOVES + PAIRS
VECTORS = _CHANGES + PAIRS

_ENOUGH_FALL = 1e-4  # Wolfe's two conditions
_STILL_STEEP = 0.9
_MOST_FAILURES = 6
_CHECK_EVERY = 10  # accepted steps
_LEAST_GAIN = 1e-4  # in as many steps, as a share of the objective


@block
def _vector(memory: Record, index: int, size: int) -> Floats:
    return floats(memory.vectors) + index * size


@block
def _add_penalty(penalties: Floats, weights: Floats, gradient: Floats, size: int) -> float:
    sums = splat(0.0)
    for at in range(0, size, TILE):
        pull = load(penalties, at) * load(weights, at)
        store(gradient, at, load(gradient, at) + pull)
        sums += pull * load(weights, at)
    return 0.5 * total(sums)


@block
def _remember_pair(memory: Record, weights: Floats, gradient: Floats, size: int) -> None:
    place = memory.pairs % PAIRS
    move = _vector(memory, _MOVES + place, size)
    change = _vector(memory, _CHANGES + place, size)
    add_scaled(move, weights, -1.0, _vector(memory, POINT, size), size)
    add_scaled(change, gradient, -1.0, _vector(memory, GRADIENT, size), size)
    curvature = dot(move, change, size)
    doubles(memory.curvatures)[place] = curvature
    memory.pairs = memory.pairs + 1 if curvature > 0 else 0


@block
def _choose_direction(memory: Record, size: int) -> None:
    """The two-loop recursion. Without pairs it gives a step of length 1 down the gradient."""
    gradient = _vector(memory, GRADIENT, size)
    direction = _vector(memory, DIRECTION, size)
    curvatures = doubles(memory.curvatures)
    shares = chunk_of_doubles()
    oldest = max(0, memory.pairs - PAIRS)
    scale(direction, -1.0, gradient, size)
    for pair in range(memory.pairs - 1, oldest - 1, -1):
        place = pair % PAIRS
        shares[place] = dot(_vector(memory, _MOVES + place, size), direction, size) / curvatures[place]
        add_scaled(direction, direction, -shares[place], _vector(memory, _CHANGES + place, size), size)
    if memory.pairs:
        newest = (memory.pairs - 1) % PAIRS
        change = _vector(memory, _CHANGES + newest, size)
        factor = curvatures[newest] / dot(change, change, size)
    else:
        factor = 1 / math.sqrt(dot(gradient, gradient, size))
    scale(direction, factor, direction, size)
    for pair in range(oldest, memory.pairs):
        place = pair % PAIRS
        share = dot(_vector(memory, _CHANGES + place, size), direction, size) / curvatures[place]
        add_scaled(direction, direction, shares[place] - share, _vector(memory, _MOVES + place, size), size)
    memory.slope = dot(gradient, direction, size)
    memory.stride = 1.0


@block
def _accept(memory: Record, weights: Floats, gradient: Floats, objective: float, size: int) -> bool:
    """Return whether the line search is over. While the slope is still steep, it goes on with a longer step."""
    slope = dot(gradient, _vector(memory, DIRECTION, size), size)
    is_steep = slope < _STILL_STEEP * memory.slope
    if is_steep:
        memory.slope = slope
        memory.stride *= 3
    elif memory.accepted:
        _remember_pair(memory, weights, gradient, size)
    scale(_vector(memory, POINT, size), 1.0, weights, size)
    scale(_vector(memory, GRADIENT, size), 1.0, gradient, size)
    if memory.accepted % _CHECK_EVERY == 0:
        memory.finished = memory.accepted > 0 and memory.earlier - objective <= _LEAST_GAIN * objective
        memory.earlier = objective
    memory.objective = objective
    memory.accepted += 1
    memory.failures = 0
    return not is_steep


@block
def _reject(memory: Record, objective: float) -> bool:
    """Step back to the lowest point of a parabola. Return whether to give up on this direction."""
    fall = -memory.slope * memory.stride
    share = 0.5 * fall / (objective - memory.objective + fall)
    memory.stride *= min(share, 0.5) if share > 0.1 else 0.1  # also for NaN
    memory.failures += 1
    if memory.failures % _MOST_FAILURES:
        return False
    memory.finished = memory.failures > _MOST_FAILURES  # even the gradient led nowhere
    memory.pairs = 0
    return True


@task(DESCENT)
def rule(job: Record, step: int, gradient: Floats) -> None:
    memory = memory_at(job.memory)
    learner = learner_at(job.learner)
    size = shape_at(learner.shape).length
    weights = floats(learner.weights)
    if memory.finished:
        return
    loss = np.float64(total(load(gradient, size)))
    objective = loss + _add_penalty(_vector(memory, PENALTIES, size), weights, gradient, size)
    if not memory.accepted or objective <= memory.objective + _ENOUGH_FALL * memory.stride * memory.slope:
        memory.loss = loss * memory.loss_scale / rows_at(job.rows).count
        turns = _accept(memory, weights, gradient, objective, size)
    else:
        turns = _reject(memory, objective)
    if turns:
        _choose_direction(memory, size)
    add_scaled(weights, _vector(memory, POINT, size), memory.stride, _vector(memory, DIRECTION, size), size)
    if job.curve:
        doubles(job.curve)[step - job.cycle_start] = memory.loss

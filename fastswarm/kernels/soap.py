"""SOAP (Vyas and others, 2024), as a rule that the descent tasks call in place of their own update.

It is Adam along the principal axes of each dense layer's gradients. Only the outputs' side of a layer is rotated, so
the cost follows the number of weights however many inputs there are.
"""

from fastswarm.kernels import walk
from fastswarm.kernels.batches import fill, padded
from fastswarm.kernels.blocks import gates
from fastswarm.kernels.blocks.matrices import add_gram, add_scaled, orthonormalise, scale, times_square, transpose
from fastswarm.kernels.blocks.updates import Moments, adam_direction, adam_scalars
from fastswarm.kernels.descent import DESCENT, batch_rows, note_loss
from fastswarm.kernels.machine.host import TILE
from fastswarm.kernels.machine.jit import block, task
from fastswarm.kernels.machine.pointers import Floats, Record, floats, int64s, record_reader
from fastswarm.kernels.machine.vector import load, store
from fastswarm.kernels.records import learner_at, record, rows_at, shape_at

# `finished` stays 0. `turned` is as long as the weights, and `gate_vectors` is [GATE_VECTORS][inputs, padded].
# `squares` is int64 [layer]: the address of its [SQUARES][outputs x outputs, padded], or 0 if it is not rotated.
MEMORY = record("finished turned gate_vectors squares")
memory_at = record_reader(MEMORY)

GATE_VECTORS = 3  # their gradient, its velocity and its variance
_GRAM, _AXES, _ROTATION, _SPARE = range(4)  # the axes are rows, and the rotation has them as columns
SQUARES = 4

WARM_UP = 0.05  # shares of a cycle
DECAY = 0.5
GRAM_DECAY = 0.95
GRAM_EVERY = 4  # steps
AXES_EVERY = 40
FIRST_STEPS = 8  # in which the Gram matrix is always updated, and the axes at powers of two
INERTIA = 1e-5  # keeps the axes that no gradient has shown yet


@block
def _square(squares: int, which: int, width: int) -> Floats:
    return floats(squares) + which * padded(width * width)


@block
def _start_axes(squares: int, width: int) -> None:
    for unit in range(width):
        _square(squares, _AXES, width)[unit * width + unit] = 1.0


@block
def _renew_axes(squares: int, rows: int, width: int, velocity: Floats, unturned: Floats) -> None:
    """One step of orthogonal iteration. The velocity keeps its direction among the weights."""
    gram = _square(squares, _GRAM, width)
    axes = _square(squares, _AXES, width)
    rotation = _square(squares, _ROTATION, width)
    spare = _square(squares, _SPARE, width)
    trace = 1e-30
    for unit in range(width):
        trace += gram[unit * width + unit]
    times_square(velocity, rows, axes, width, unturned, 0.0)
    times_square(axes, width, gram, width, spare, 0.0)
    scale(axes, INERTIA, axes, width * width)
    add_scaled(axes, axes, 1 / trace, spare, width * width)
    orthonormalise(axes, width)
    transpose(axes, width, rotation)
    times_square(unturned, rows, rotation, width, velocity, 0.0)


@block
def _turn(layer: Record, squares: int, number: int, gradient: Floats, velocity: Floats, turned: Floats) -> None:
    """Write a layer's gradient along its axes. Steps are numbered from 1."""
    rows = layer.inputs + 1
    width = layer.outputs
    if number == 1:
        _start_axes(squares, width)
    is_early = number <= FIRST_STEPS
    if is_early or number % GRAM_EVERY == 0:
        add_gram(gradient, rows, width, _square(squares, _GRAM, width), GRAM_DECAY)
    if (is_early and number & (number - 1) == 0) or number % AXES_EVERY == 0:
        _renew_axes(squares, rows, width, velocity, turned)
    times_square(gradient, rows, _square(squares, _ROTATION, width), width, turned, 0.0)


@block
def _adam_moves(job: Record, number: int, rate: float, values: Floats, moments: Moments, size: int) -> None:
    """Replace a gradient by the moves that it leads to."""
    rate, epsilon = adam_scalars(job, number, rate)
    decays = job.momentum, job.variance_decay
    for at in range(0, size, TILE):
        store(values, at, -rate * adam_direction(decays, load(values, at), moments, at, epsilon))


@block
def _rate(job: Record, number: int) -> float:
    progress = (number - 0.5) / job.cycle_steps
    return learner_at(job.learner).learning_rate * min(1.0, progress / WARM_UP, (1 - progress) / DECAY)


@block
def _layer_size(shape: Record, index: int) -> int:
    stop = walk.layer_of(shape, index + 1).weights if index + 1 < shape.n_layers else shape.n_weights
    return stop - walk.layer_of(shape, index).weights


@block
def _move_weights(job: Record, number: int, rate: float, gradient: Floats) -> None:
    """Given the objective's gradient."""
    memory = memory_at(job.memory)
    learner = learner_at(job.learner)
    shape = shape_at(learner.shape)
    velocity = floats(learner.velocity)
    turned = floats(memory.turned)
    for index in range(shape.n_layers):
        layer = walk.layer_of(shape, index)
        start = layer.weights
        squares = int64s(memory.squares)[index]
        if squares:
            _turn(layer, squares, number, gradient + start, velocity + start, turned + start)
        else:
            scale(turned + start, 1.0, gradient + start, _layer_size(shape, index))
    _adam_moves(job, number, rate, turned, (velocity, floats(learner.variance)), shape.length)
    for index in range(shape.n_layers):
        layer = walk.layer_of(shape, index)
        weights = floats(learner.weights) + layer.weights
        moves = turned + layer.weights
        squares = int64s(memory.squares)[index]
        if squares:
            times_square(moves, layer.inputs + 1, _square(squares, _AXES, layer.outputs), layer.outputs, weights, 1.0)
        else:
            add_scaled(weights, weights, 1.0, moves, _layer_size(shape, index))


@task(DESCENT)
def rule(job: Record, step: int, gradient: Floats) -> None:
    learner = learner_at(job.learner)
    shape = shape_at(learner.shape)
    first = walk.layer_of(shape, 0)
    weights = floats(learner.weights)
    gate_moves = floats(memory_at(job.memory).gate_vectors)
    number = step - job.cycle_start + 1
    rate = _rate(job, number)
    share = 1.0 / batch_rows(job)
    penalty = learner.alpha / rows_at(job.rows).count
    note_loss(job, step, gradient)
    if number == 1:  # the moments lie along axes that an earlier cycle took with it
        fill(floats(learner.velocity), shape.length, 0.0)
        fill(floats(learner.variance), shape.length, 0.0)
    if learner.gate_rate:
        gates.take_out(first, floats(learner.gates), weights, gradient, gate_moves)
        for unit in range(first.inputs):
            gate_moves[unit] = share * gate_moves[unit] + penalty * (floats(learner.gates)[unit] + 1.0)
        moments = gate_moves + padded(first.inputs), gate_moves + 2 * padded(first.inputs)
        _adam_moves(job, number, rate * learner.gate_rate, gate_moves, moments, first.inputs)
    penalised = floats(shape.penalised)
    for at in range(0, shape.length, TILE):
        store(gradient, at, load(gradient, at) * share + penalty * load(penalised, at) * load(weights, at))
    _move_weights(job, number, rate, gradient)
    if learner.gate_rate:
        gates.put_back(first, floats(learner.gates), gate_moves, weights)

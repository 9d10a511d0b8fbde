"""Numeric targets: linear outputs, and half the squared error summed over them."""

from fastswarm.kernels.blocks.measures import LOSS, add_measure
from fastswarm.kernels.machine.host import PITCH, TILE
from fastswarm.kernels.machine.jit import block
from fastswarm.kernels.machine.pointers import Doubles, Floats, Record
from fastswarm.kernels.machine.vector import Vector, load, splat, store


@block
def add_loss(head: Record, values: Floats, targets: Floats, deltas: Floats, rows: int, sums: Floats) -> None:
    outputs = head.outputs
    loss = splat(0.0)
    for row in range(0, rows, TILE):
        weight = load(targets, outputs * PITCH + row)
        for at in range(row, outputs * PITCH, PITCH):
            residual = load(values, at) - load(targets, at)
            store(values, at, residual)
            store(deltas, at, weight * residual)
            loss += weight * residual * residual
    add_measure(sums, LOSS, 0.5 * loss)


@block
def wanted(head: Record, targets: Floats, unit: int, row: int) -> Vector:
    return load(targets, unit * PITCH + row)


@block
def link(head: Record, values: Floats, rows: int) -> None:
    """The outputs are averaged as they are."""


@block
def combine(head: Record, sums: Floats, members: int, target_scale: Doubles, count: int, out: Doubles) -> None:
    outputs = head.outputs
    for unit in range(outputs):
        centre = target_scale[unit]
        spread = target_scale[outputs + unit] / members
        for row in range(count):
            out[row * outputs + unit] = centre + spread * sums[unit * PITCH + row]

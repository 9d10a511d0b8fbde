"""The extreme learning machine's trainer: a ridge solve for the output layer."""

from fastswarm.kernels import passes
from fastswarm.kernels.batches import chunk_units, fetch, padded
from fastswarm.kernels.host import CHUNK, PITCH, TILE
from fastswarm.kernels.jit import task
from fastswarm.kernels.normal_equations import add_gram, back_substitute, factorise
from fastswarm.kernels.pointers import Floats, Record, doubles, floats, int64s
from fastswarm.kernels.records import NETWORK, rows_at
from fastswarm.kernels.vector import is_equal, load, sqrt, store

_ROUNDING = 2e-7  # float32 sums can leave the Gram matrix indefinite by this share of its diagonal


@task(NETWORK)
def fit_output_layer(net: Record, part: int, scratch: Floats) -> None:
    """Regress the targets, or one-hot classes, on the last hidden layer. `scratch` starts with the Gram matrix."""
    rows, sizes = rows_at(net.rows), int64s(net.sizes)
    hidden, outputs = sizes[net.layers - 1], sizes[net.layers]
    unknowns, size = hidden + 1, hidden + 1 + outputs
    gram, gram_floats = doubles(scratch), padded(2 * size * size)
    units = scratch + gram_floats
    spare = units + size * (PITCH + TILE)
    passes.fill(scratch, gram_floats, 0.0)
    for start in range(0, rows.count, CHUNK):
        count = min(CHUNK, rows.count - start)
        chunk, count = fetch(rows, start, count, spare), padded(count)
        values = passes.forward(net, chunk, count, spare + chunk_units(rows) * PITCH, passes.NO_DROPOUT)
        last = values + -(2 * hidden + 1) * PITCH
        targets = chunk + (rows.inputs + 1) * PITCH
        for row in range(0, count, TILE):
            root = sqrt(load(targets, rows.targets * PITCH + row))
            for at in range(row, unknowns * PITCH, PITCH):
                store(units, at, root * load(last, at))
            for unit in range(outputs):
                target = is_equal(load(targets, row), unit) if net.classifies else load(targets, unit * PITCH + row)
                store(units, (unknowns + unit) * PITCH + row, root * target)
        add_gram(units, size, count, units + size * PITCH, gram)
    for unit in range(hidden):
        gram[unit * (size + 1)] += net.alpha + _ROUNDING * (gram[unit * (size + 1)] + 1)
    factorise(gram, unknowns, size)
    layer = floats(net.weights) + (passes.weight_count(net) - unknowns * outputs)
    for output in range(outputs):
        solution = gram + (unknowns + output) * size
        back_substitute(gram, unknowns, size, solution)
        for unit in range(unknowns):
            layer[unit * outputs + output] = solution[unit]

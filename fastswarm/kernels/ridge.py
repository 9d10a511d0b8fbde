"""The extreme learning machine's trainer: a ridge solve for the output layer."""

from fastswarm.kernels.batches import chunk_units, fetch, padded
from fastswarm.kernels.blocks import passes
from fastswarm.kernels.blocks.normal_equations import add_gram, back_substitute, factorise_row
from fastswarm.kernels.machine.host import CHUNK, PITCH, TILE
from fastswarm.kernels.machine.jit import block, task
from fastswarm.kernels.machine.pointers import Doubles, Floats, Record, doubles, floats, int64s
from fastswarm.kernels.machine.vector import is_equal, load, sqrt, store
from fastswarm.kernels.records import NETWORK, rows_at

_ROUNDING = 2e-7  # float32 sums can leave the Gram matrix indefinite by this share of its diagonal


@block
def _add_chunk(net: Record, start: int, hidden: int, outputs: int, units: Floats, gram: Doubles) -> None:
    rows = rows_at(net.rows)
    unknowns = hidden + 1
    size = hidden + 1 + outputs
    spare = units + size * (PITCH + TILE)
    count = min(CHUNK, rows.count - start)
    chunk = fetch(rows, start, count, spare)
    count = padded(count)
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


@task(NETWORK)
def fit_output_layer(net: Record, part: int, scratch: Floats) -> None:
    """Regress the targets, or one-hot classes, on the last hidden layer, with the Gram matrix in `net.out`.

    The items are the chunks of rows, and then the factor's rows.
    """
    sizes = int64s(net.sizes)
    gram = doubles(net.out)
    chunks = -(-rows_at(net.rows).count // CHUNK)
    hidden = sizes[net.layers - 1]
    outputs = sizes[net.layers]
    unknowns = hidden + 1
    size = hidden + 1 + outputs
    layer = floats(net.weights) + (passes.weight_count(net) - unknowns * outputs)
    if net.first == 0:
        for cell in range(size * size):
            gram[cell] = 0.0
    for index in range(net.first, min(net.last, chunks)):
        _add_chunk(net, index * CHUNK, hidden, outputs, scratch, gram)
    for i in range(max(0, net.first - chunks), min(size, net.last - chunks)):
        if i < hidden:
            gram[i * (size + 1)] += net.alpha + _ROUNDING * (gram[i * (size + 1)] + 1)
        factorise_row(gram, unknowns, size, i)
        if i >= unknowns:
            back_substitute(gram, unknowns, size, gram + i * size)
            for unit in range(unknowns):
                layer[unit * outputs + i - unknowns] = gram[i * size + unit]

"""Register blocks: the inner loops that every matrix product here is made of, and a transposition.

They are intrinsics because the block size must be a constant for its sums to stay in registers:
each emits one unrolled loop per size and picks among them at run time.
Operands are chunks: unit `u` of row `r` is at `u * PITCH + r`.
"""

from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fastswarm.kernels.machine.host import COMBINE_UNITS, CORRELATE_LEFT, CORRELATE_RIGHT, LANES, PITCH, TILE
from fastswarm.kernels.machine.vector import (
    FLOATS,
    emit_call,
    emit_load,
    emit_load_first,
    emit_prefetch,
    emit_shuffle,
    emit_splat,
    emit_store,
    emit_store_first,
)

_INDEX = ir.IntType(64)
_REGISTER = ir.VectorType(ir.FloatType(), LANES)
_POINTER = types.CPointer(types.float32)


def _each_size(builder: Any, size: Any, largest: int) -> Iterator[int]:
    """Emit the caller's loop body once for each value from 1 to `largest` that `size` can take."""
    done = builder.append_basic_block()
    switch = builder.switch(size, done)
    for value in range(1, largest + 1):
        case = builder.append_basic_block()
        switch.add_case(_INDEX(value), case)
        builder.position_at_end(case)
        yield value
        builder.branch(done)
    builder.position_at_end(done)


def _sum_products(builder: Any, kind: Any, size: int, stop: Any, step: int, factors: Callable[..., Any]) -> list[Any]:
    """Emit `size` running sums over the pairs that `factors(index)` yields; the loop runs at least once."""
    before, body, after = builder.block, builder.append_basic_block(), builder.append_basic_block()
    builder.branch(body)
    builder.position_at_end(body)
    index, sums = builder.phi(_INDEX), [builder.phi(kind) for _ in range(size)]
    updated = [emit_call(builder, "fmuladd", *pair, old) for pair, old in zip(factors(index), sums, strict=True)]
    following = builder.add(index, _INDEX(step))
    for phi, value in zip([index, *sums], [following, *updated], strict=True):
        phi.add_incoming(ir.Constant(phi.type, None), before)
        phi.add_incoming(value, body)
    branch = builder.cbranch(builder.icmp_signed("<", following, stop), body, after)
    branch.set_metadata("llvm.loop", _no_unrolling(builder.module))
    builder.position_at_end(after)
    return updated


def _no_unrolling(module: Any) -> Any:
    """Loop metadata that keeps LLVM from copying a body that already fills the registers."""
    flag = module.add_metadata([ir.MetaDataString(module, "llvm.loop.unroll.disable")])
    loop = ir.MDValue(module, [], name=str(len(module.metadata)))
    loop.operands = (loop, flag)
    return loop


def _at(builder: Any, pointer: Any, index: Any, stride: Any) -> Any:
    index, stride = (_INDEX(value) if isinstance(value, int) else value for value in (index, stride))
    return builder.gep(pointer, [builder.mul(index, stride)])


def _combiner(backward: bool) -> Any:
    @intrinsic
    def combine(_: Any, weights: Any, width: Any, source: Any, sources: Any, out: Any, units: Any, merges: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            weights, width, source, sources, out, units, merges = args
            source_stride, unit_stride = (1, width) if backward else (width, 1)
            for size in _each_size(builder, units, COMBINE_UNITS):

                def factors(index: Any, size: int = size) -> Iterator[Any]:
                    rows = emit_load(builder, _at(builder, source, index, PITCH))
                    first = _at(builder, weights, index, source_stride)
                    for unit in range(size):
                        yield emit_splat(builder, builder.load(_at(builder, first, unit, unit_stride))), rows

                sums = _sum_products(builder, FLOATS, size, sources, 1, factors)
                targets = [_at(builder, out, unit, PITCH) for unit in range(size)]
                with builder.if_else(merges) as (merged, fresh):
                    with merged:
                        merge = builder.fmul if backward else builder.fadd
                        for target, value in zip(targets, sums, strict=True):
                            emit_store(builder, target, merge(value, emit_load(builder, target)))
                    with fresh:
                        for target, value in zip(targets, sums, strict=True):
                            emit_store(builder, target, value)

        return types.void(_POINTER, types.intp, _POINTER, types.intp, _POINTER, types.intp, types.boolean), emit

    return combine


# One tile of the sum over s of weights[s, u] * source[s], which replaces out[u] or, with `merges`, is added to it.
combine_forward = _combiner(backward=False)
# The same with weights[u, s], where merging multiplies.
combine_backward = _combiner(backward=True)


def _merge_row(builder: Any, out: Any, columns: Any, keep: Any, sums: list[Any]) -> None:
    """With a `keep` of 0, what `out` held is not read."""
    kept = builder.select(builder.fcmp_ordered("!=", keep, keep.type(0)), columns, _INDEX(0))
    for part, value in enumerate(sums):
        target = _at(builder, out, part, LANES)
        before = _INDEX(part * LANES)
        old = emit_load_first(builder, target, builder.sub(kept, before), LANES)
        merged = emit_call(builder, "fmuladd", emit_splat(builder, keep, LANES), old, value)
        emit_store_first(builder, target, builder.sub(columns, before), merged)


@intrinsic
def multiply_block(
    _: Any, left: Any, steps: Any, inner: Any, right: Any, width: Any, out: Any, size: Any, keep: Any
) -> Any:
    """out[i, j] = keep * out[i, j] + the sum over k of left[i, k] * right[k, j], for plain matrices and not chunks.

    `size` is the block's rows, up to COMBINE_UNITS, and its columns, up to TILE. `steps` are `left`'s, along i and k.
    The others' rows are `width` apart. Up to a register past the end of `right` is read, and not used.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        left, steps, inner, right, width, out, size, keep = args
        row_step, inner_step = cgutils.unpack_tuple(builder, steps)
        rows, columns = cgutils.unpack_tuple(builder, size)
        # Rows that the block lacks repeat its first one and store nothing, so that one loop serves every height.
        exists = [builder.icmp_signed("<", _INDEX(row), rows) for row in range(COMBINE_UNITS)]
        numbers = [builder.select(is_in, _INDEX(row), _INDEX(0)) for row, is_in in enumerate(exists)]
        lines = [_at(builder, left, number, row_step) for number in numbers]
        registers = builder.udiv(builder.add(columns, _INDEX(LANES - 1)), _INDEX(LANES))
        for count in _each_size(builder, registers, TILE // LANES):

            def factors(index: Any, count: int = count) -> Iterator[Any]:
                source = _at(builder, right, index, width)
                held = [emit_load(builder, _at(builder, source, part, LANES), LANES) for part in range(count)]
                for line in lines:
                    factor = emit_splat(builder, builder.load(_at(builder, line, index, inner_step)), LANES)
                    yield from ((factor, value) for value in held)

            sums = _sum_products(builder, _REGISTER, COMBINE_UNITS * count, inner, 1, factors)
            for row, is_in in enumerate(exists):
                with builder.if_then(is_in, likely=True):
                    _merge_row(builder, _at(builder, out, row, width), columns, keep, sums[row * count :][:count])

    pair = types.UniTuple(types.intp, 2)
    return types.void(_POINTER, pair, types.intp, _POINTER, types.intp, _POINTER, pair, types.float32), emit


def _add_lanes(builder: Any, vectors: list[Any]) -> list[Any]:
    """Lane k of the results, read in turn, is the total of vectors[k]; a None leaves its lane unused.

    Adding pairs of registers at once takes three instructions per total instead of eight.
    """
    for level in range(LANES.bit_length() - 1):
        # The first two levels stay inside 128-bit groups, where shuffles are cheapest.
        group, run = (4, 1) if level < 2 else (LANES, 4)
        picks = [
            operand + start + pair + lane
            for start in range(0, LANES, group)
            for operand in (0, LANES)
            for pair in range(0, group, 2 * run)
            for lane in range(run)
        ]
        paired = []
        for first, second in zip(vectors[::2], [*vectors[1::2], None], strict=False):
            other = first if second is None else second
            halves = (emit_shuffle(builder, first, other, [pick + shift for pick in picks]) for shift in (0, run))
            paired.append(None if first is None else builder.fadd(*halves))
        vectors = paired
    return vectors


@intrinsic
def correlate_block(
    _: Any, left: Any, lefts: Any, right: Any, rights: Any, rows: Any, out: Any, width: Any, ahead: Any
) -> Any:
    """out[i, j] += sum over rows of left[i] * right[j], for one register block of i and j.

    Meanwhile the unit at `ahead` is brought into the cache.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        left, lefts, right, rights, rows, out, width, ahead = args
        for height in _each_size(builder, lefts, CORRELATE_LEFT):
            for size in _each_size(builder, rights, CORRELATE_RIGHT):

                def factors(row: Any, height: int = height, size: int = size) -> Iterator[Any]:
                    def read(chunk: Any, unit: int) -> Any:
                        return emit_load(builder, _at(builder, builder.gep(chunk, [row]), unit, PITCH), LANES)

                    if height * size > height + size + 1:  # otherwise the loads are the bottleneck already
                        emit_prefetch(builder, builder.gep(ahead, [row]))
                    held = [read(right, j) for j in range(size)]
                    for i in range(height):
                        streamed = read(left, i)
                        yield from ((streamed, value) for value in held)

                sums = _sum_products(builder, _REGISTER, height * size, rows, LANES, factors)
                slots = 4 if size == 3 else size
                spaced = [sums[i * size + j] if j < size else None for i in range(height) for j in range(slots)]
                totals = _add_lanes(builder, spaced)
                for i in range(height):
                    which, lane = divmod(i * slots, LANES)
                    line = emit_shuffle(builder, totals[which], totals[which], range(lane, lane + size))
                    target = _at(builder, out, i, width)
                    emit_store(builder, target, builder.fadd(emit_load(builder, target, size), line))

    return types.void(_POINTER, types.intp, _POINTER, types.intp, types.intp, _POINTER, types.intp, _POINTER), emit


@intrinsic
def transpose_block(_: Any, lines: Any, width: Any, places: Any, out: Any, units: Any) -> Any:
    """out[u][r] = lines[places[r], u], for LANES rows and up to LANES units."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        lines, width, places, out, units = args
        rows = [builder.load(_at(builder, places, row, 1)) for row in range(LANES)]
        vectors, half = [emit_load(builder, _at(builder, lines, row, width), LANES) for row in rows], LANES // 2
        weaves = [[start + lane // 2 + lane % 2 * LANES for lane in range(LANES)] for start in (0, half)]
        for _ in range(LANES.bit_length() - 1):
            pairs = zip(vectors[:half], vectors[half:], strict=True)
            vectors = [emit_shuffle(builder, a, b, weave) for a, b in pairs for weave in weaves]
        for unit, vector in enumerate(vectors):
            with builder.if_then(builder.icmp_signed("<", _INDEX(unit), units), likely=True):
                emit_store(builder, _at(builder, out, unit, PITCH), vector)

    return types.void(_POINTER, types.intp, types.CPointer(types.int64), _POINTER, types.intp), emit

"""Counters that threads share. Each takes an int64 pointer."""

import sys
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from fastswarm.kernels.machine.jit import block

_SPINS = 2000  # about a microsecond; a longer wait may be for a thread that has no core
_give_way = types.ExternalFunction("SwitchToThread" if sys.platform == "win32" else "sched_yield", types.int32())


@intrinsic
def increment(_: Any, counter: Any) -> Any:
    """Return the old value. A thread that sees the new one also sees all that this one wrote before."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.atomic_rmw("add", args[0], ir.IntType(64)(1), "release")

    return types.int64(counter), emit


@intrinsic
def read(_: Any, counter: Any) -> Any:
    return types.int64(counter), lambda context, builder, signature, args: builder.load_atomic(args[0], "acquire", 8)


@intrinsic
def increment_from(_: Any, counter: Any, value: Any) -> Any:
    """Whether the counter still held `value`, and so was incremented."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        following = builder.add(args[1], ir.IntType(64)(1))
        return builder.extract_value(builder.cmpxchg(*args, following, "monotonic"), 1)

    return types.boolean(counter, types.int64), emit


@block
def wait_until(counter: Any, value: int) -> None:
    spins = 0
    while read(counter) < value:
        spins += 1
        if spins > _SPINS:
            _give_way()

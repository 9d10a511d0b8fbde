"""Vector width and register blocking of the CPU that Numba compiles for."""

import llvmlite.binding as llvm
from numba.core import config
from numba.core.codegen import get_host_cpu_features

IS_X86 = llvm.get_process_triple().startswith("x86_64")
CPU_NAME: str = config.CPU_NAME or llvm.get_host_cpu_name()
_CHOSEN_FEATURES: str | None = config.CPU_FEATURES
FEATURES: str = get_host_cpu_features() if _CHOSEN_FEATURES is None else _CHOSEN_FEATURES


def _widest_register() -> int:
    """Ask LLVM which register it gives a wide add, so that any NUMBA_CPU_NAME is understood."""
    if not IS_X86:
        return 4
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    # With a CPU name alone Numba keeps the host's features; the name is what the user means.
    named = llvm.get_host_cpu_name() != CPU_NAME and _CHOSEN_FEATURES is None
    target = llvm.Target.from_triple(llvm.get_process_triple())
    machine = target.create_target_machine(cpu=CPU_NAME, features="" if named else FEATURES)
    probe = "define <16 x float> @f(<16 x float> %a) { %b = fadd <16 x float> %a, %a ret <16 x float> %b }"
    assembly = machine.emit_assembly(llvm.parse_assembly(probe))
    return 16 if "zmm" in assembly else 8 if "ymm" in assembly else 4


LANES = _widest_register()
_MANY_REGISTERS = LANES == 16 or not IS_X86  # AVX-512 and NEON have 32; AVX2 and SSE have 16

TILE = LANES * (4 if _MANY_REGISTERS else 2)  # rows that one Vector holds
CHUNK = 256  # rows that go through a network together
PITCH = CHUNK + 16  # floats between two units of a chunk; the gap spreads units over cache sets

COMBINE_UNITS = 6
CORRELATE_LEFT, CORRELATE_RIGHT = (6, 4) if _MANY_REGISTERS else (4, 3)

"""Disk cache of compiled kernels.

Numba's own cache misses a change in a callee's file, fails without a writable folder and trusts
damaged entries. This one is keyed on every kernel source, and any trouble only costs a compile.
"""

import functools
import hashlib
import logging
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from fastswarm.files import replacing
from fastswarm.kernels.machine import host

_DIGEST_BYTES = 32


@functools.cache
def cache_folder() -> Path:
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    options = sorted(item for item in os.environ.items() if item[0] in {"NUMBA_OPT", "NUMBA_BOUNDSCHECK"})
    key = hashlib.sha256(repr((versions, options, host.CPU_NAME, host.FEATURES)).encode())
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        key.update(source.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir()
    return Path(root, "fastswarm", key.hexdigest()[:20])


@functools.cache
def _announce_compiling() -> None:
    logging.getLogger("fastswarm").warning("fastswarm: compiling kernels for this CPU; later runs reuse them")


class KernelCache(NullCache):
    """One checksummed file for a kernel with one signature, so racing writers write the same thing."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._file = cache_folder() / f"{function.__module__}.{function.__name__}"

    @property
    def has_entry(self) -> bool:
        return os.access(self._file, os.R_OK)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(OSError):
            stored = self._file.read_bytes()
            digest, payload = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
            if hashlib.sha256(payload).digest() == digest:
                rtsys.initialize(target_context)  # all that loading needs; a full `refresh` takes a quarter second
                return CompileResult._rebuild(target_context, *pickle.loads(payload))
        _announce_compiling()
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        payload = dumps(cres._reduce())
        with suppress(OSError), replacing(self._file) as temporary:
            temporary.write_bytes(hashlib.sha256(payload).digest() + payload)

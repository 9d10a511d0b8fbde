"""On a cold cache, a second process compiles the largest kernels of a fit while this one does the rest."""

import atexit
import functools
import os
import pkgutil
import sys
import time
from contextlib import suppress

from fastswarm.cores import default_threads
from fastswarm.helper import Helper
from fastswarm.kernels.machine.cache import begin_compiling, cache_folder, is_cached

_OF_EVERY_FIT = "fastswarm.kernels.scoring.score"
_LARGEST = [f"fastswarm.kernels.{name}" for name in "descent.train soap.rule lbfgs.rule descent.train_together".split()]
_MEANWHILE = _OF_EVERY_FIT, "fastswarm.kernels.prediction.predict", "fastswarm.kernels.prediction.scale"
_POLL_SECONDS = 0.02
_helpers: dict[int, Helper] = {}  # by the process that started it, since a fork has no claim on it


@functools.cache
def compile_ahead() -> None:
    if is_cached(_OF_EVERY_FIT) or default_threads() < 2:
        return
    begin_compiling()
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        _helpers[os.getpid()] = helper = Helper(f"{__name__}:compile_largest")
        atexit.register(_end_helper)
        helper.send()


def compile_largest() -> None:
    for name in _LARGEST:
        _compile(name)
    sys.exit()


def wait_for_helper(name: str) -> None:
    """If it is going to compile that kernel."""
    helper = _helpers.get(os.getpid())
    meanwhile = list(_MEANWHILE)
    while helper and name in _LARGEST and not is_cached(name) and helper.is_alive:
        if not meanwhile:
            time.sleep(_POLL_SECONDS)
        elif not is_cached(other := meanwhile.pop(0)):
            _compile(other)


def _compile(name: str) -> int:
    return pkgutil.resolve_name(name).address


def _end_helper() -> None:
    if helper := _helpers.get(os.getpid()):
        helper.close()

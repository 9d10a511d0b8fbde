"""BLAS rounds differently on different thread counts, so results that must repeat use one thread."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


def one_blas_thread() -> AbstractContextManager[object]:
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding them takes longer than a small fit's algebra."""
    return ThreadpoolController()

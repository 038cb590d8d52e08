"""Using more than one core. NumPy, Arrow and DuckDB let other threads run while they work."""

import ctypes
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

# Our matrices are narrow, so BLAS threads gain nothing. On a shared machine they wait for each
# other, which made a fit twenty times slower.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
# Each thread needs memory for its own work, so more would raise the peak.
_MOST_THREADS = min(os.cpu_count() or 1, 4)
_M_ARENA_MAX = -8


def environment() -> dict[str, str]:
    """This process's variables, with one BLAS thread unless the user has asked for more."""
    return _ONE_THREAD | dict(os.environ)


def limit_blas_threads() -> None:
    """Has effect only before NumPy is imported."""
    os.environ.update(environment())


def share_one_heap() -> None:
    """With glibc's malloc arena per thread, what one thread frees is lost to the others."""
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def each(work: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
    return list(each_lazily(work, items))


def each_by_key(work: Callable[[Item], Value], keys: Iterable[Item]) -> dict[Item, Value]:
    keys = list(keys)
    return dict(zip(keys, each_lazily(work, keys), strict=True))


def each_lazily(work: Callable[[Item], Value], items: Iterable[Item]) -> Iterator[Value]:
    """A parallel `map`: each value in order, as soon as it is ready."""
    with ThreadPoolExecutor(_MOST_THREADS) as threads:
        yield from threads.map(work, items)


@contextmanager
def in_thread(work: Callable[..., Value], *arguments: Any) -> Iterator[Future[Value]]:
    """Calls `work` in another thread while the block runs."""
    with ThreadPoolExecutor(1) as thread:
        yield thread.submit(work, *arguments)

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

# Our matrices are narrow, so threads of the linear algebra gain nothing. On a shared machine they
# wait for each other, which made a fit twenty times slower.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
# Each piece of work in hand takes its own memory.
_MOST_THREADS = min(os.cpu_count() or 1, 4)
_M_ARENA_MAX = -8


def environment() -> dict[str, str]:
    """This process's variables, with one thread unless the user has asked for more."""
    return _ONE_THREAD | dict(os.environ)


def spare_the_cores() -> None:
    """Has effect only before NumPy is imported."""
    os.environ.update(environment())


def share_one_heap() -> None:
    """With glibc's heap for each thread, what one thread frees is lost to the others."""
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def each(work: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
    return list(in_turn(work, items))


def for_each(work: Callable[[Item], Value], keys: Iterable[Item]) -> dict[Item, Value]:
    keys = list(keys)
    return dict(zip(keys, in_turn(work, keys), strict=True))


def in_turn(work: Callable[[Item], Value], items: Iterable[Item]) -> Iterator[Value]:
    """Each value as soon as it and those before it are there."""
    with ThreadPoolExecutor(_MOST_THREADS) as threads:
        yield from threads.map(work, items)


@contextmanager
def meanwhile(work: Callable[..., Value], *arguments: Any) -> Iterator[Future[Value]]:
    """Does the work while the block runs."""
    with ThreadPoolExecutor(1) as thread:
        yield thread.submit(work, *arguments)

"""How long work reports where it is, without knowing who listens."""

import os
import threading
from collections.abc import Callable

# Called with the share done (0 to 1) and the step in words. Raising from it cancels the work.
Progress = Callable[[float, str], None]
_deciding = threading.Lock()
_past_return = threading.Event()


def silent(done: float, step: str) -> None:
    """Report to nobody."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """For one step: maps its 0 to 1 onto the range from `start` to `end` of the whole."""
    return lambda done, step: progress(start + done * (end - start), step)


def point_of_no_return() -> None:
    """Called just before work is stored for good, so that “cancelled” is never said of it."""
    with _deciding:
        _past_return.set()


def exit_unless_past_return() -> None:
    with _deciding:
        if not _past_return.is_set():
            os._exit(1)

"""How long work reports where it is, without knowing who listens."""

from collections.abc import Callable

# Called with the share done (0 to 1) and the step in words. Raising from it cancels the work.
Progress = Callable[[float, str], None]


def silent(done: float, step: str) -> None:
    """Report to nobody."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """For one step: maps its 0 to 1 onto the range from `start` to `end` of the whole."""
    return lambda done, step: progress(start + done * (end - start), step)

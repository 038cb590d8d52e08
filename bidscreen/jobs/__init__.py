"""Long work in a process of its own, so that it outlives a click, a reload or a closed tab."""

from bidscreen.jobs.job import Job, Status

__all__ = ["Job", "Status"]

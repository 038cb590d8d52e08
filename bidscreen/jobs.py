"""Long work in a process of its own, so that it outlives a click, a reload or a closed tab.

A job is a folder: its request, its status, and in the end its result.
"""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

import psutil
from filelock import FileLock

from bidscreen import access, parallel
from bidscreen.errors import InputError, for_a_page
from bidscreen.paths import whole_file
from bidscreen.progress import exit_unless_past_return
from bidscreen.store import codec

State = Literal["new", "starting", "running", "done", "failed", "cancelled"]
Value = TypeVar("Value")
_SECONDS_TO_START = 60
_ATTEMPTS = 40


@dataclass(frozen=True)
class Status:
    """text: the step while it runs, and the cause once it has failed.
    worker: the id of the process. Unlike a lock, it keeps no file open, which Windows
        would refuse to delete along with the dataset.
    """

    state: State
    done: float = 0.0
    text: str = ""
    worker: int = 0

    @property
    def active(self) -> bool:
        return self.state in ("starting", "running")


@dataclass(frozen=True)
class Job:
    folder: Path

    @property
    def request_file(self) -> Path:
        return self.folder / "request"

    @property
    def result_file(self) -> Path:
        return self.folder / "result"

    @property
    def cancel_file(self) -> Path:
        return self.folder / "cancel"

    def start(self, task: Callable[..., Any], *arguments: object) -> None:
        """Run `task(*arguments, progress=...)`, unless it is already running or done."""
        self.folder.parent.mkdir(0o700, exist_ok=True)
        self.folder.mkdir(0o700, exist_ok=True)
        with FileLock(self.folder / "start.lock", mode=0o600):
            status = self.status()
            if status.active or status.state == "done":
                return
            self.cancel_file.unlink(missing_ok=True)
            starter = access.user() if access.is_team() else None
            codec.save((task, arguments, starter), self.request_file)
            self.report(Status("starting", 0, "Starting"))
            process = subprocess.Popen(
                # -P: a file in the current folder must not stand in for a library.
                [sys.executable, "-P", "-m", "bidscreen.jobs", str(self.folder)],
                stdin=subprocess.DEVNULL,
                start_new_session=True,
                env=parallel.environment(),
            )
        threading.Thread(target=process.wait, daemon=True).start()

    def cancel(self) -> None:
        # The job may have ended and been cleared away.
        with suppress(FileNotFoundError):
            self.cancel_file.touch(0o600)

    def result(self) -> Any:
        return codec.load(self.result_file)

    def report(self, status: Status) -> None:
        def write() -> None:
            with whole_file(self.folder / "status.json", flush=False) as file:
                file.write(json.dumps(asdict(status), default=float).encode())

        _with_retries(write)

    def status(self) -> Status:
        status = self._reported()
        if not status.active or self._alive(status):
            return status
        # It may have finished between the two looks.
        if (status := self._reported()).active and not self._alive(status):
            if self.cancel_file.exists():
                return Status("cancelled")
            return Status(
                "failed", text="The work stopped unexpectedly, perhaps for lack of memory."
            )
        return status

    def _reported(self) -> Status:
        if codec.intact(self.result_file):
            return Status("done", 1.0)
        try:
            return Status(**json.loads(_with_retries((self.folder / "status.json").read_bytes)))
        except (FileNotFoundError, ValueError, TypeError):
            return Status("new")

    def _alive(self, status: Status) -> bool:
        try:
            if status.state == "starting":
                return time.time() - self.request_file.stat().st_mtime < _SECONDS_TO_START
            # Ids are used again, so the process must also be at work on this folder.
            return Path(psutil.Process(status.worker).cmdline()[-1]).name == self.folder.name
        except (psutil.Error, IndexError, FileNotFoundError):
            return False


def _with_retries(use_file: Callable[[], Value]) -> Value:
    """Windows refuses to replace a file that is being read, and to read one being replaced."""
    for _ in range(_ATTEMPTS):
        with suppress(PermissionError):
            return use_file()
        time.sleep(0.05)
    return use_file()


def work(job: Job) -> None:
    """Runs in the job's own process."""

    def progress(done: float, step: str) -> None:
        # A report that cannot be written is no reason to give up the work.
        with suppress(PermissionError):
            job.report(Status("running", done, step, os.getpid()))

    progress(0, "Starting")
    threading.Thread(target=_stop_on_request, args=[job], daemon=True).start()
    try:
        task, arguments, starter = codec.load(job.request_file)
        if starter:
            access.identify_with(lambda: starter)
        codec.save(task(*arguments, progress=progress), job.result_file)
        # “Done” is read off the result file, so a job whose result is lost counts as new.
        job.report(Status("new"))
    except (InputError, OSError) as error:
        _fail(job, for_a_page(error))
    except Exception as error:
        _fail(job, f"An unexpected error ({type(error).__name__}). The terminal has the details.")
        raise
    finally:
        _clear_if_deleted(job)


def _fail(job: Job, cause: str) -> None:
    if job.request_file.exists():
        job.report(Status("failed", text=cause))


def _stop_on_request(job: Job) -> None:
    """Every write is whole or absent, so stopping anywhere is safe."""
    while job.request_file.exists() and not job.cancel_file.exists():
        time.sleep(0.2)
    _clear_if_deleted(job)
    exit_unless_past_return()


def _clear_if_deleted(job: Job) -> None:
    """On Windows, whoever deleted the folder had to leave the file that was being written."""
    if not job.request_file.exists():
        shutil.rmtree(job.folder, ignore_errors=True)


if __name__ == "__main__":
    os.umask(0o077)
    parallel.share_one_heap()
    work(Job(Path(sys.argv[1])))

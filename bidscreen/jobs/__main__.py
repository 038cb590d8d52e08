"""The working process of one job."""

import os
import shutil
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from bidscreen import access, parallel
from bidscreen.errors import InputError, for_a_page
from bidscreen.jobs.job import Job, Status
from bidscreen.progress import exit_unless_past_return
from bidscreen.store import codec


def work(job: Job) -> None:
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
        # The result says that it is done. Should that be lost, the job starts anew.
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

"""An upload on its way in: private copies of its files, and the choices made so far.

It is a folder in the workspace, so it outlives a reload. It goes when the import ends, when the
user starts over, or some minutes after the last page that showed it was closed.
"""

import atexit
import functools
import re
import shutil
import threading
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

from bidscreen import access, paths
from bidscreen.errors import InputError, for_a_page
from bidscreen.intake import OpenQuestions, Question, RawTable, ReadOptions
from bidscreen.intake.table import AND_OTHERS
from bidscreen.jobs import Job
from bidscreen.progress import Progress, part
from bidscreen.store import codec, datasets, workspace
from bidscreen.store.batches import ImportResult, OnChange
from bidscreen.store.database import private_folder
from bidscreen.store.datasets import Dataset
from bidscreen.workflows import importing, remembered

ABANDONED_AFTER_SECONDS = 600


@dataclass(frozen=True)
class UploadChoices:
    """stated: the names of the `options` that the user set. The others may be remembered ones.
    dataset_id: of the stored dataset to add to. Without one, `new_name` is that of a new one.
    destination_chosen: by the user, so that it is no longer guessed from the files.
    asked: every question so far, whose widgets stay when they are answered.
    waiting: those that only the whole of a large file has raised.
    recalled: the notes on remembered choices; None until those have been looked up.
    failure: why the last attempt to import stored nothing.
    on_change: set once the user has started the import.
    shown: the digest of the differences that this choice was made on.
    """

    options: ReadOptions = field(default_factory=ReadOptions)
    stated: frozenset[str] = frozenset()
    dataset_id: str | None = None
    new_name: str | None = None
    destination_chosen: bool = False
    asked: tuple[Question, ...] = ()
    waiting: tuple[Question, ...] = ()
    recalled: tuple[str, ...] | None = None
    failure: str = ""
    on_change: OnChange | None = None
    shown: str | None = None


@dataclass(frozen=True)
class Draft:
    folder: Path

    @property
    def files(self) -> list[Path]:
        return sorted(self.folder.glob("files/*/*"))

    @property
    def job(self) -> Job:
        return Job(self.folder / "job")

    @property
    def choices(self) -> UploadChoices:
        saved = self.folder / "choices"
        return codec.load(saved) if codec.intact(saved) else UploadChoices()

    @property
    def dataset(self) -> Dataset | None:
        return datasets.with_id(self.choices.dataset_id) if self.choices.dataset_id else None

    def add(self, name: str, content: BinaryIO) -> None:
        # Each has a folder of its own, since two files may share a name.
        number = max((int(file.parent.name) + 1 for file in self.files), default=0)
        folder = private_folder(self.folder / "files" / f"{number:04}")
        safe = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", name).strip(". ")[-100:]
        # File systems count a name's bytes.
        path = folder / (safe.encode()[-250:].decode(errors="ignore") or "upload")
        with paths.whole_file(path, flush=False) as copy:
            shutil.copyfileobj(content, copy)
        self.choose(recalled=None)

    def remove(self, file: Path) -> None:
        """With the answers and questions that were about this file alone."""
        shutil.rmtree(file.parent, ignore_errors=True)
        options = self.choices.options
        # Files of one layout go by the first one's name, which may change now.
        gone = re.compile(f"^{re.escape(file.name)}|{re.escape(AND_OTHERS)}").search
        columns = {key: name for key, name in options.columns.items() if not gone(key)}
        asked = tuple(one for one in self.choices.asked if not gone(one.file))
        options = replace(options, columns=columns)
        self.choose(options=options, asked=asked, waiting=(), recalled=None, failure="")

    def send_to(self, dataset_id: str | None) -> None:
        """Remembered choices and questions about stored bids are those of one dataset."""
        self.choose(
            dataset_id=dataset_id,
            destination_chosen=True,
            stated=self.choices.stated - {"renumbered", "accents"},
            recalled=None,
            waiting=(),
        )

    def recall(self, tables: Sequence[RawTable]) -> None:
        choices = self.choices
        stated = ReadOptions(**{name: getattr(choices.options, name) for name in choices.stated})
        options, notes = remembered.recall(tables, stated, self.dataset)
        self.choose(options=options, recalled=tuple(notes))

    def choose(self, **changes: Any) -> None:
        if self.folder.exists():
            codec.save(replace(self.choices, **changes), self.folder / "choices")

    def state(self, **options: Any) -> None:
        """Change how the files are read. With other sheets or headers, the columns start anew."""
        if options.keys() & {"sheets", "header_row", "encoding"}:
            options |= {"columns": {}, "bidder_columns": ()}
            self.choose(recalled=None)
        waiting = self.choices.waiting
        if "columns" in options:
            waiting = ()
        unanswered = tuple(question for question in waiting if question.option not in options)
        self.choose(
            options=replace(self.choices.options, **options),
            stated=self.choices.stated.union(options),
            waiting=unanswered,
            failure="",
        )

    def remember(self, questions: tuple[Question, ...]) -> None:
        asked = {question.topic: question for question in self.choices.asked}
        for question in questions:
            before = asked.get(question.topic)
            of_words = question.option in ("statuses", "rules", "bidders")
            known = before.subjects if before and of_words else ()
            subjects = tuple(dict.fromkeys(known + question.subjects))
            asked[question.topic] = replace(question, subjects=subjects)
        self.choose(asked=tuple(asked.values()))

    def begin(self, on_change: OnChange | None, shown: str | None = None) -> None:
        """Start the import, or with None go back to the choices."""
        if (on_change, shown) == (self.choices.on_change, self.choices.shown):
            # The second half of a double click.
            return
        shutil.rmtree(self.job.folder, ignore_errors=True)
        self.choose(on_change=on_change, shown=shown, failure="")

    def keep_alive(self) -> None:
        if self.folder.exists():
            self.folder.touch()

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def create() -> Draft:
    draft = Draft(private_folder(workspace.root() / "uploads" / uuid.uuid4().hex))
    atexit.register(_discard_if_idle, draft)
    return draft


def with_token(token: str) -> Draft | None:
    folder = paths.workspace() / "uploads" / token
    return Draft(folder) if re.fullmatch("[0-9a-f]{32}", token) and folder.is_dir() else None


def run_import(draft: Draft, progress: Progress) -> ImportResult | tuple[Question, ...] | str:
    """The job: its outcome, what it needs to know, or why it failed."""
    choices, dataset = draft.choices, draft.dataset
    try:
        if choices.dataset_id and not dataset:
            raise InputError("The dataset that was chosen has been deleted.")
        tables = importing.load(draft.files, choices.options, dataset, part(progress, 0, 0.25))
        reading = part(progress, 0.25, 0.6)
        pending = importing.read_batch(
            tables, dataset, choices.options, choices.recalled or (), reading
        )
        del tables
        progress(0.6, "Storing the bids")
        if not dataset:
            datasets.refuse_taken(choices.new_name or "")
        target = dataset or choices.new_name or ""
        outcome = importing.store(pending, target, choices.on_change or "ask", choices.shown)
    except OpenQuestions as asked:
        return asked.questions
    except (InputError, OSError) as error:
        return for_a_page(error)
    if not outcome.undecided:
        # Nobody may be watching, and the copies must not wait for the sweep.
        shutil.rmtree(draft.folder / "files", ignore_errors=True)
    return outcome


def sweep() -> None:
    for folder in paths.workspace().glob("uploads/*"):
        # One that goes meanwhile must not end the sweeping for good.
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                _discard_if_idle(Draft(folder))


def _discard_if_idle(draft: Draft) -> None:
    if not draft.job.status().active:
        draft.discard()


@functools.cache
def keep_sweeping() -> None:
    def every_minute() -> None:
        while True:
            sweep()
            with access.as_the_server(), suppress(InputError, OSError):
                datasets.finish_deleting()
            time.sleep(60)

    threading.Thread(target=every_minute, daemon=True).start()

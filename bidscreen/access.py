"""Who is at work, what their role allows, and the log of what they did.

The store asks `require` before it opens or changes anything, so no page, cache or job gets round
a role. One user alone is the administrator of their own workspace.
"""

import getpass
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from bidscreen import paths
from bidscreen.errors import InputError

ROLES = ("manager", "analyst", "administrator")
# Each action with the least role that may do it. Anything else is refused to everybody.
ACTIONS = {
    "check": "manager",
    "open a dataset": "analyst",
    "investigate": "analyst",
    "import": "analyst",
    "decide": "analyst",
    "delete": "administrator",
    "back up": "administrator",
    "restore": "administrator",
    "read the log": "administrator",
}
# Each file in pages/, with the action that opening it is. A team cannot open any other.
PAGES = {
    "start": "investigate",
    "check": "check",
    "overview": "investigate",
    "flags": "investigate",
    "leads": "investigate",
    "market": "investigate",
    "cases": "investigate",
    "sent": "check",
    "search": "investigate",
    "leakage": "investigate",
    "cartels": "investigate",
    "regions": "investigate",
    "firms": "investigate",
    "links": "investigate",
    "firm": "investigate",
    "buyer": "investigate",
    "tender": "investigate",
    "review": "investigate",
    "models": "investigate",
    "upload": "import",
    "datasets": "import",
    "activity": "read the log",
}


class Refused(InputError):
    """The user's role does not allow this."""


@dataclass(frozen=True)
class User:
    """name: for people to read, as the author of a note. Its bearer may be able to change it.
    role: empty for someone who has none.
    account: what the provider vouches for. It alone tells whose something is.
    """

    name: str
    role: str = ""
    account: str = ""

    def may(self, action: str) -> bool:
        return action in ACTIONS and self.role in ROLES[ROLES.index(ACTIONS[action]) :]


_identify: Callable[[], User] | None = None
_acting: ContextVar[User | None] = ContextVar("acting", default=None)
_in_a_check = ContextVar("in_a_check", default=False)


def identify_with(identify: Callable[[], User] | None) -> None:
    """From now on this process serves a team, and `identify` says who is asking."""
    global _identify
    _identify = identify


def is_team() -> bool:
    return _identify is not None


def user() -> User:
    return _acting.get() or (_identify() if _identify else _owner())


@contextmanager
def as_the_server() -> Iterator[None]:
    """For work that the server does by itself, where nobody is asking."""
    token = _acting.set(User("the server", "analyst"))
    try:
        yield
    finally:
        _acting.reset(token)


def _owner() -> User:
    try:
        name = getpass.getuser()
    except (OSError, KeyError, ImportError):
        name = "the owner"
    return User(name, "administrator", name)


def may(action: str) -> bool:
    return user().may("check" if action == "open a dataset" and _in_a_check.get() else action)


def may_open(page: str) -> bool:
    return not is_team() or may(PAGES.get(page, ""))


def require(action: str) -> None:
    if not may(action):
        raise Refused(f"Your role does not let you {action}.", "Ask an administrator.")


@contextmanager
def for_a_check() -> Iterator[None]:
    """Lets a manager's request open a dataset. It must hand back nothing of other tenders."""
    token = _in_a_check.set(True)
    try:
        yield
    finally:
        _in_a_check.reset(token)


def log_file() -> Path:
    return paths.workspace() / "activity.jsonl"


def log(event: str, subject: str = "", who: User | None = None) -> None:
    """Only a team's workspace has a log. Commands that are run on it write there too."""
    path = log_file()
    if not path.exists():
        return
    # Not at the top, so that --help stays instant.
    from filelock import FileLock

    at = datetime.now(UTC).isoformat(timespec="seconds")
    who = who or user()
    entry = {"at": at, "who": who.name, "account": who.account, "event": event, "subject": subject}
    with FileLock(path.with_suffix(".lock"), mode=0o600), path.open("a", encoding="utf-8") as file:
        file.write(json.dumps(entry) + "\n")


def logged() -> list[dict[str, str]]:
    """Oldest first. A line that a full disk cut short is passed over."""
    require("read the log")
    entries = []
    for line in log_file().read_bytes().splitlines() if log_file().exists() else []:
        with suppress(ValueError):
            entries.append(json.loads(line))
    return entries

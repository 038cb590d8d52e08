"""What a file leaves open. A command prints the question; the upload page makes it a widget."""

from collections.abc import Mapping
from dataclasses import dataclass

from bidscreen.errors import InputError


@dataclass(frozen=True)
class Question:
    """option: the field of ReadOptions that answers it. flag: the same on the command line.
    subjects: what there is to map or choose from, such as status words or sheets.
    file: for a question about columns, whose they are. Its subject is the field.
    """

    option: str
    text: str
    flag: str
    subjects: tuple[str, ...] = ()
    file: str = ""

    @property
    def topic(self) -> tuple[str, ...]:
        """Questions of one topic are answered together."""
        return (self.option, self.file, *self.subjects) if self.file else (self.option,)

    def __str__(self) -> str:
        return f"{self.text} Answer with {self.flag}."


class OpenQuestions(InputError):
    """The file can be read in more than one way. All that is open is asked at once."""

    def __init__(self, *questions: Question) -> None:
        super().__init__("\n".join(question.text for question in questions))
        self.questions = questions

    def __str__(self) -> str:
        return "\n".join(map(str, self.questions))


def convention(stated: str | None, evidence: Mapping[str, int], undecided: int) -> str | None:
    """Which way to read the values that allow two, given those that allow only one.

    A stray value neither settles a file nor unsettles it. A stated way gives in to a file that
    plainly contradicts it, since it may have been meant for last month's.
    """
    total = sum(evidence.values())
    if stated:
        against = total - evidence.get(stated, 0)
        return None if against * 2 > total and against * 10 > undecided else stated
    likeliest = max(evidence, key=lambda way: evidence[way])
    support = evidence[likeliest]
    settled = support > 50 * (total - support) and support * 50 >= undecided
    return likeliest if settled else None

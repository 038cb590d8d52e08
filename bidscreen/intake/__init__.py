"""From a file to checked bids: file -> table -> mapped columns -> values -> bids."""

from bidscreen.intake.formats.files import load
from bidscreen.intake.options import OpenQuestions, Question, ReadOptions
from bidscreen.intake.reading import Reading, read, understand
from bidscreen.intake.table import RawTable

__all__ = [
    "OpenQuestions",
    "Question",
    "RawTable",
    "ReadOptions",
    "Reading",
    "load",
    "read",
    "understand",
]

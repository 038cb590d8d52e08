"""Which firms bid together, and how they behave when they do."""

from bidscreen.analyses.firms.groups import find_groups
from bidscreen.analyses.firms.history import shared_history
from bidscreen.analyses.firms.result import Group, GroupResult, GroupSettings, OddRecord
from bidscreen.analyses.firms.scores import Scores, score_firms

__all__ = [
    "Group",
    "GroupResult",
    "GroupSettings",
    "OddRecord",
    "Scores",
    "find_groups",
    "score_firms",
    "shared_history",
]

"""Which firms bid together, and how they behave when they do."""

from bidscreen.firms.groups import find_groups
from bidscreen.firms.history import shared_history
from bidscreen.firms.result import Group, GroupResult, GroupSettings

__all__ = ["Group", "GroupResult", "GroupSettings", "find_groups", "shared_history"]

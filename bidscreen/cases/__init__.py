"""Both screenings side by side: what to look at first, and what to know about one tender."""

from bidscreen.cases.coverage import coverage, left_out
from bidscreen.cases.ranking import ORDERS, in_order, queue, with_reasons
from bidscreen.cases.tender import INNOCENT_GROUP, Case, case_of

__all__ = [
    "INNOCENT_GROUP",
    "ORDERS",
    "Case",
    "case_of",
    "coverage",
    "in_order",
    "left_out",
    "queue",
    "with_reasons",
]

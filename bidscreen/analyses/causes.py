"""The ordinary causes that can produce a sign of rigging. Each sign declares its own."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

Cause = Literal[
    "costs",  # a cost shock, or a change in how estimates are made
    "records",  # a clerk or a migration made the data look so
    "agent",  # a shared bidding agent, office or supplier
    "unequal_costs",  # the nearest plant, idle crews or a full order book
    "niche",  # specialists, or standard work
    "reform",  # new rules of bidding
    "tariff",  # list prices, a floor or a published estimate
    "rules",  # the buyer applied its rules on licences, forms, quality or urgency
    "habit",  # a firm's own way of bidding
    "open_group",  # firms that belong together and say so
    "chance",
]
# For each cause, how it would produce the sign. The likeliest comes first.
Explanations: TypeAlias = Mapping[Cause, str]
# What is left to ask of firms whose signs have no ordinary cause.
OPENLY_TOGETHER: Explanations = {
    "open_group": "The firms may have one owner or work together openly, and the buyer may know it."
}


def in_common(signs: Sequence[Explanations]) -> Explanations:
    """The causes that would account for all of these signs, in the words of the first."""
    return {cause: how for cause, how in signs[0].items() if all(cause in one for one in signs)}


def told_of_both(signs: Sequence[Explanations]) -> Explanations:
    """Like `in_common`, in the words of the first two."""
    return {
        cause: " ".join(dict.fromkeys(one[cause] for one in signs[:2]))
        for cause in in_common(signs)
    }


def likeliest(explanations: Explanations) -> str:
    return next(iter(explanations.values()))

"""Where the flags are: boundaries, the matching of names to them, and figures per group."""

from bidscreen.regions.groups import FEWEST, breakdown

__all__ = ["FEWEST", "breakdown"]

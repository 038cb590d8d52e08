"""From a file to checked bids: file -> table -> mapped columns -> values -> bids."""

from bidscreen.intake.options import ReadOptions
from bidscreen.intake.reading import Reading, read

__all__ = ["ReadOptions", "Reading", "read"]

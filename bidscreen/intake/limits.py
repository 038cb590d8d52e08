"""How much is read. Beyond these a file is refused before it can fill the memory."""

from dataclasses import dataclass

from bidscreen.errors import InputError


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str
    remedy: str = "Split it, and import the parts as batches."

    def check(self, amount: int, file: str) -> None:
        if amount > self.most:
            raise self.refusal(file)

    def refusal(self, file: str) -> InputError:
        return InputError(f"{file} has more than {self.most:,} {self.unit}.", self.remedy)


BYTES = Limit(8_000_000_000, "bytes")
UNPACKED_BYTES = Limit(8_000_000_000, "bytes when unpacked")
ROWS = Limit(50_000_000, "rows")
COLUMNS = Limit(5_000, "columns", "Remove the columns that are not needed.")
SHEET_CELLS = Limit(100_000_000, "cells in one sheet", "Delete any far-off cell, or use CSV.")
JSON_DEPTH = Limit(100, "levels of nesting", "Open Contracting data has far fewer.")

"""What counts as a close or a wide finish, and how a finish came out.

A favoured firm is “pursued” if it undercuts the bids so far while an honest rival is still to come.
"""

import numpy as np
import pandas as pd

# Margins, as a share of the runner-up's price. A firm that knew that price would not give
# away more than WIDE, so wins beyond it show how honest winners behave.
VERY_CLOSE = 0.02
CLOSE = 0.03
WIDE = 0.08
LAST_HOUR = 60
_Z_OF_PURSUIT = 2.5


def outcomes(comparisons: pd.DataFrame) -> np.ndarray:
    """Two columns: the cheaper and the dearer bid came later. Lots sent together count once."""
    later = comparisons[["cheaper_later", "dearer_later"]].to_numpy()
    return later * comparisons[["weight"]].to_numpy()


def is_pursued(real: pd.DataFrame) -> bool:
    """Whether winners narrowly undercut too often while some rival is still to come."""
    early = (real["rivals_after"] > 0) & (real["margin"] < VERY_CLOSE)
    won, lost = outcomes(real[early]).sum(axis=0)
    return bool(won - lost > _Z_OF_PURSUIT * np.sqrt(won + lost))


def without_pursuers(real: pd.DataFrame) -> pd.DataFrame:
    """Take out what an honest rival adds to the count by bidding after a favoured firm.

    If it bids lower, it looks like a favourite itself. If it lands between the favourite and
    the price that was undercut, it makes the favourite look early. Both follow a narrow
    undercut, and in honest tenders those are as common as narrow misses, which so stand in.
    """
    won, lost, before = (real[n] for n in ("cheaper_later", "dearer_later", "undercut_before"))
    return real.assign(
        cheaper_later=won * (1 - before) + lost * before, dearer_later=lost * (1 - before)
    )


def undercut_before(levels: pd.DataFrame) -> np.ndarray:
    """Where the winner or the runner-up came after the other two of the lowest three, and those
    lie close together: 1 if the later of them undercut the earlier, and -1 if it just missed."""
    third = np.flatnonzero(levels["place"] == 3)
    price, time, size = (
        levels[name].to_numpy()[[third - 2, third - 1, third]] for name in ("price", "time", "bids")
    )
    earlier = (time[1] < time[0]).astype(int), np.arange(len(third))
    applies = (time[:2].max(axis=0) > time[2]) & (time[0] != time[1]) & (size == 1).all(axis=0)
    close = 1 - price[earlier] / price[2] < CLOSE
    by_level = np.zeros(len(levels))
    by_level[third - 1] = np.sign(time[earlier] - time[2]) * (applies & close)
    return by_level[levels["place"] == 2]

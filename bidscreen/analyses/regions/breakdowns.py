"""A share or a probability per group of tenders, with what the group's size allows to be said."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bidscreen.analyses.indexing import fisher, wilson

# A group with fewer tested tenders is listed, but never ranked, coloured or said to stand out.
FEWEST = 10
# Ranks and colours count each group as if it had this many more tenders of the average kind.
SHRINKAGE = 50
# Half the usual level: related tenders are flagged together, which the test does not know.
_FALSE_ALARMS = 0.025
# Nearly constant probabilities would otherwise make any difference look certain.
_LEAST_DISPERSION = 0.2


def breakdown(
    tenders: pd.DataFrame,
    values: ArrayLike,
    by: str | pd.Series,
    occasions: np.ndarray | None = None,
) -> pd.DataFrame:
    """A row per value of the column `by` (or per "year"), the most conspicuous first.

    `by` can also be the groups' names by the index of `tenders`, where one may be in several.

    `values` has a flag or a probability for each tender, and NaN where it was not tested.
    Columns: `group`, `tenders`, `tested`, `total` (the sum of the values), `mean`, `low` and
    `high` (its 95% interval), `steadied` (a high mean pulled down towards the overall one),
    `too_few`, `p_value` and `stands_out`. Tenders that belong to no group count in the overall
    mean only. A group's tenders of one of the `occasions` count as one in the interval and test.
    """
    numbers = pd.Series(np.asarray(values, dtype=float))
    labels = labels_of(tenders, by)
    codes, groups = pd.factorize(labels, sort=True)
    rows: np.ndarray | slice = slice(None)
    if not isinstance(by, str):
        # The others follow as a group without a name.
        others = np.flatnonzero(~tenders.index.isin(labels.index))
        rows = np.append(tenders.index.get_indexer(labels.index), others)
        codes = np.pad(codes, (0, len(others)), constant_values=-1)
    figures, codes = numbers.to_numpy()[rows], codes.astype(int) + 1
    tested, places = ~np.isnan(figures), len(groups) + 1
    sizes = np.full(tested.sum(), 1 / _dispersion(numbers))
    if occasions is not None:
        together = pd.factorize((occasions[rows] * places + codes)[tested])[0]
        sizes /= np.bincount(together)[together]
    table = pd.DataFrame(
        {
            "group": groups.astype("str"),
            "tenders": np.bincount(codes, minlength=places)[1:],
            "tested": np.bincount(codes[tested], minlength=places)[1:],
            "total": np.bincount(codes[tested], figures[tested], places)[1:],
        }
    )
    size = pd.Series(np.bincount(codes[tested], sizes, places)[1:])
    table["mean"] = table["total"] / table["tested"].where(table["tested"] > 0)
    table["low"], table["high"] = wilson(table["mean"], size)
    table["too_few"] = table["tested"] < FEWEST
    pulled = (table["total"] + SHRINKAGE * numbers.mean()) / (table["tested"] + SHRINKAGE)
    table["steadied"] = np.minimum(pulled, table["mean"]).mask(table["too_few"])
    table["p_value"] = _p_values(table, size, numbers, sizes.sum())
    table["stands_out"] = table["p_value"] < _FALSE_ALARMS
    order = ["stands_out", "steadied", "tenders"]
    return table.sort_values(order, ascending=False, kind="stable", ignore_index=True)


def labels_of(tenders: pd.DataFrame, by: str | pd.Series) -> pd.Series:
    if not isinstance(by, str):
        return by[by.index.isin(tenders.index)]
    return tenders["date"].dt.year.astype("Int64") if by == "year" else tenders[by]


def _dispersion(numbers: pd.Series) -> float:
    """How much the values vary, beside flags with the same mean. For flags it is 1."""
    of_flags = numbers.mean() * (1 - numbers.mean())
    return max(numbers.var(ddof=0) / of_flags, _LEAST_DISPERSION) if of_flags > 0 else 1.0


def _p_values(table: pd.DataFrame, size: pd.Series, numbers: pd.Series, whole: float) -> pd.Series:
    """Fisher's one-sided test against all other tenders, allowing for the number of groups."""
    # Only a group whose interval clears the overall mean is worth the exact test.
    above = ~table["too_few"] & (table["low"] > numbers.mean())
    hits, draws = np.floor((table["mean"] * size)[above] + 1e-6), size[above].round(6).round()
    # The others keep their own share, however their occasions are weighted.
    others = (numbers.sum() - table["total"][above]) / (numbers.count() - table["tested"][above])
    marked = hits + ((round(whole) - draws).clip(lower=0) * others.fillna(0)).round()
    chance = fisher(hits, draws, marked, draws.clip(lower=round(whole)))
    adjusted = pd.Series(chance * (~table["too_few"]).sum(), hits.index)
    return adjusted.reindex(table.index, fill_value=1.0).clip(upper=1)

"""A share or a probability per group of tenders, with what the group's size allows to be said."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bidscreen.analyses.indexing import wilson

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
    tested = numbers.notna().to_numpy()
    rows = pd.DataFrame({"tenders": 1, "tested": tested, "total": numbers})
    if not isinstance(by, str):
        positions = tenders.index.get_indexer(labels.index)
        # The others follow as a group without a name.
        positions = np.append(positions, np.flatnonzero(~tenders.index.isin(labels.index)))
        rows, codes = (
            rows.take(positions),
            np.pad(codes, (0, len(positions) - len(codes)), constant_values=-1),
        )
    rows["size"] = rows["tested"] / _dispersion(numbers)
    if occasions is not None:
        together = pd.factorize(occasions[rows.index] * (len(groups) + 1) + codes.astype(int))[0]
        rows["size"] /= np.bincount(together, rows["tested"]).clip(min=1)[together]
    table = rows.groupby(pd.Categorical.from_codes(codes, range(len(groups))), observed=False).sum()
    table = table.reset_index(drop=True)
    table.insert(0, "group", groups.astype("str"))
    size = table.pop("size")
    table["mean"] = table["total"] / table["tested"].where(table["tested"] > 0)
    table["low"], table["high"] = wilson(table["mean"], size)
    table["too_few"] = table["tested"] < FEWEST
    pulled = (table["total"] + SHRINKAGE * numbers.mean()) / (table["tested"] + SHRINKAGE)
    table["steadied"] = np.minimum(pulled, table["mean"]).mask(table["too_few"])
    table["p_value"] = _p_values(table, size, numbers, rows["size"].sum())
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
    from scipy.stats import hypergeom

    # Only a group whose interval clears the overall mean is worth the exact test.
    above = ~table["too_few"] & (table["low"] > numbers.mean())
    hits, draws = np.floor((table["mean"] * size)[above] + 1e-6), size[above].round(6).round()
    # The others keep their own share, however their occasions are weighted.
    others = (numbers.sum() - table["total"][above]) / (numbers.count() - table["tested"][above])
    chance = hypergeom.sf(
        hits - 1, round(whole), hits + ((round(whole) - draws) * others).round(), draws
    )
    adjusted = pd.Series(chance * (~table["too_few"]).sum(), hits.index)
    return adjusted.reindex(table.index, fill_value=1.0).clip(upper=1)

"""One name for each firm, and one firm for each name. The bids have their text as categoricals."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from bidscreen.bids.schema import MEMBER_SEPARATOR
from bidscreen.text.languages import fold, listed

# What registers write where they have no number.
NO_ID = r"(?i)[\W0]*|9{4,}|x+|n/?a|nan|nil|none|null|unknown"
_AFTER, _BEFORE = (
    re.sub(r"[./]", r"[\g<0>]?", "|".join(listed(f"legal_forms.{at}")))
    for at in ("after", "before")
)
LEGAL_FORM = rf"(?i)(?:^|\PL)(?:{_AFTER})\.?$|^(?:{_BEFORE}) "
# The folded words that do not tell two firms apart.
COMMON_WORDS = frozenset(
    re.sub(r"[./]", "", fold(word)) for words in listed("legal_forms").values() for word in words
)
# With a legal form, or numbered as “B” or “Firm 3”.
PLAINLY_A_FIRM = rf"{LEGAL_FORM}|(?:^|\s)(?:[A-Z]|\pL?\d{{1,3}})$"


def by_id(bids: pd.DataFrame) -> pd.DataFrame:
    """Give each `bidder_id` its commonest name, with the id beside a name that several share.

    A bid without an id joins the firm of its name, if there is just one.
    """
    if bids["bidder_id"].isna().all():
        return bids
    ids, names = (bids[name].cat.codes.to_numpy(int) for name in ("bidder_id", "bidder"))
    pair = pd.factorize(ids * (names.max() + 2) + names)[0]
    first = np.flatnonzero(np.diff(np.maximum.accumulate(pair), prepend=-1))
    pairs = bids[["bidder_id", "bidder"]].take(first).reset_index(drop=True)
    shown, only_firm = of_pairs(pairs.assign(bids=np.bincount(pair)))
    members = renamed_members(bids["members"], only_firm)
    return bids.assign(bidder=_categorical(shown, pair), members=members)


def of_pairs(pairs: pd.DataFrame) -> tuple[pd.Series, dict[str, str]]:
    """The firm of each row of `bidder_id`, `bidder` and `bids`, and of each name without an id."""
    pairs = pairs.astype({"bidder_id": "str", "bidder": "str"})
    ids, spelling = pairs["bidder_id"].str.strip(), pairs["bidder"]
    shared = spelling.groupby(ids).transform("nunique") > 1
    pairs["bidder_id"] = ids.mask(shared & ids.str.fullmatch(NO_ID))
    shown = pairs["bidder_id"].map(_names_of_ids(pairs)).astype("str")
    firms_of_name = shown.dropna().groupby(spelling)
    only_firm = firms_of_name.first()[firms_of_name.nunique() == 1]
    shown = shown.fillna(spelling.map(only_firm).astype("str")).fillna(spelling)
    return shown, only_firm.to_dict()


def _names_of_ids(pairs: pd.DataFrame) -> pd.Series:
    known = pairs.dropna(subset="bidder_id").assign(unnamed=pairs["bidder"].isna())
    known = known.sort_values(["unnamed", "bids", "bidder"], ascending=[True, False, True])
    firms = known.drop_duplicates("bidder_id")
    name = firms["bidder"].fillna(firms["bidder_id"])
    name = name.mask(name.duplicated(keep=False), name + " (" + firms["bidder_id"] + ")")
    return name.set_axis(firms["bidder_id"])


def merged(bids: pd.DataFrame, merges: Mapping[str, str]) -> pd.DataFrame:
    """`merges` maps a spelling to its firm's name."""
    if not merges:
        return bids
    bidder = bids["bidder"].cat
    renamed = [merges.get(name, name) for name in bidder.categories.tolist()]
    members = renamed_members(bids["members"], merges)
    return bids.assign(bidder=_categorical(renamed, bidder.codes), members=members)


def renamed_members(members: pd.Series, names: Mapping[str, str]) -> pd.Categorical:
    joint = [
        MEMBER_SEPARATOR.join(names.get(m, m) for m in firms.split(MEMBER_SEPARATOR))
        for firms in members.cat.categories.tolist()
    ]
    return _categorical(joint, members.cat.codes)


def _categorical(names: Iterable[str], places: np.ndarray | pd.Series) -> pd.Categorical:
    """The name at each place, and none at -1."""
    codes, distinct = pd.factorize(pd.Series(names, dtype="str"), sort=True)
    return pd.Categorical.from_codes(np.append(codes, -1)[places], distinct)

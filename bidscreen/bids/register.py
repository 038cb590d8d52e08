"""A register of firms, worked out once: who is who, and what each firm has, also through owners.

It does not depend on the bids, so it serves every batch, and a check of firms that never bid.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen import parallel
from bidscreen.bids import grouping, identifiers
from bidscreen.bids.firm_names import NO_ID
from bidscreen.bids.identifiers import KIND, KINDS, PEOPLE, Aside
from bidscreen.bids.schema import REGISTERED

# Of the firms below one company, so many are followed. That is enough to tell that they are many.
_MOST_BELOW = 60
_LONGEST_CHAIN = 25
_AN_ID = r"^(?:\pL{0,3}[^\pL])*\pL{0,3}\d(?:\pL{0,3}[^\pL])*\pL{0,3}$"


@dataclass(frozen=True, eq=False)
class Register:
    """A party is a firm or a person, and goes by the key of its id, or else of its name.

    name: its file's. digest: of what it says, in any order of its rows.
    parties: `party`, the keys `id`, `whole` and `core`, and whether it is `listed` with rows.
    ties: a row per `party` and `value` of a `kind`, with its `key`, from `start` to `end`.
        The `holder` is the party itself, or the company above it that is named in `through`.
        `by_name` marks what rests on a name alone. `firms` share it, and `aside` may be an `Aside`.
        Contacts and accounts that only one firm has are left out.
    """

    name: str
    digest: str
    parties: pd.DataFrame
    ties: pd.DataFrame

    def identify(self, names: pd.Series, ids: pd.Series) -> pd.DataFrame:
        """The `party` of each, whether that rests `by_name` alone, and whether it is `listed`."""
        asked = _keys(names, ids)
        same_id = self.parties["id"].isin(asked["id"][asked["id"] != 0])
        # Where no id is in the register, the two use different numbers, and names must do.
        asked["stated"] &= same_id.any()
        found = _identified(asked, self.parties[same_id | self.parties["core"].isin(asked["core"])])
        listed = self.parties["listed"] & self.parties["party"].isin(found["party"])
        return found.assign(listed=found["party"].isin(self.parties["party"][listed]))


def resolve(rows: pd.DataFrame, name: str) -> Register:
    """`rows` has the columns of `schema.REGISTER`, and its index counts them from 0."""
    values = {kind: identifiers.values_of(kind, rows[kind]) for kind in REGISTERED}
    names = pd.concat([rows["bidder"], *(values[kind] for kind in PEOPLE)], ignore_index=True)
    ids = [rows["bidder_id"], *(_ids_of(values[kind], rows[f"{kind}_id"]) for kind in PEOPLE)]
    contacts = [kind for kind in REGISTERED if kind not in PEOPLE]
    with parallel.in_thread(_parties, names, pd.concat(ids, ignore_index=True), len(rows)) as work:
        keys = {kind: identifiers.keys_of(kind, values[kind]) for kind in contacts}
    parties, named = work.result()
    firm = named["party"].to_numpy()[: len(rows)]
    starts = dict(zip(PEOPLE, len(rows) + np.array([0, len(values[PEOPLE[0]])]), strict=True))

    def ties_of(kind: str) -> pd.DataFrame:
        row = values[kind].index.to_numpy()
        people = named.iloc[starts.get(kind, 0) :][: len(row)]
        key = people["party"].to_numpy() if kind in PEOPLE else keys[kind]
        shared = _firms_with(key, firm[row]) > 1
        days = {"start": rows["from"].array[row], "end": rows["until"].array[row]}
        ties = pd.DataFrame({"party": firm[row], "key": key, "value": values[kind].array} | days)
        ties["by_name"] = people["by_name"].array if kind in PEOPLE else False
        # An owner of one firm may still be a company, or its rival.
        ties, aside = (
            ties[shared | (kind in PEOPLE)],
            identifiers.faults_of(kind, ties["value"][shared]),
        )
        return ties.assign(kind=pd.Series(kind, ties.index, KIND), aside=aside)

    ties = pd.concat(parallel.each(ties_of, REGISTERED), ignore_index=True)
    ties = _counted(_with_inherited(ties.assign(holder=ties["party"], through="")))
    said = [ties["party"] * 3 + ties["key"] + ties["kind"].cat.codes, ties["start"], ties["end"]]
    told = pd.concat(said, axis="columns"), parties
    digest = "".join(
        f"{pd.util.hash_pandas_object(one, False, categorize=False).sum():x}" for one in told
    )
    return Register(name, digest, parties, ties)


def _firms_with(key: np.ndarray, firm: np.ndarray, counts: np.ndarray | bool = True) -> np.ndarray:
    """For each row, how many different firms that count have its key."""
    firms, again = np.ones(len(key), int), grouping.recurs(key)
    number = pd.factorize(key[again])[0]
    once = ~pd.Index(firm[again] * 3 + number).duplicated() & (again & counts)[again]
    firms[again] = np.bincount(number, once)[number]
    return firms


def _ids_of(people: pd.Series, ids: pd.Series) -> pd.Series:
    """A cell with several people has no one id."""
    return ids.take(people.index).mask(people.index.duplicated(keep=False))


def _keys(names: pd.Series, ids: pd.Series) -> pd.DataFrame:
    """An id is `stated`, or else a name that looks like one is tried as an id too."""
    code, distinct = pd.factorize(names.fillna(""))
    text = pd.Series(distinct, dtype="str")
    with parallel.in_thread(identifiers.name_keys, text) as by_name:
        ids = ids.mask(ids.str.fullmatch(NO_ID))
        tried = ids.fillna(names.where(text.str.contains(_AN_ID).array[code]))
        id_code, numbers = pd.factorize(tried)
        number = np.append(identifiers.number_keys(pd.Series(numbers, dtype="str")), 0)[id_code]
    whole, core = by_name.result()[code].T
    return pd.DataFrame({"id": number, "whole": whole, "core": core, "stated": ids.notna().array})


def _parties(names: pd.Series, ids: pd.Series, listed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All parties, and that of each name. The first names are those of the `listed` firms."""
    keys = _keys(names, ids)
    which = pd.factorize(keys["id"] * 3 + keys["whole"] + keys["stated"])[0]
    first = np.flatnonzero(np.diff(np.maximum.accumulate(which), prepend=-1))
    parties = keys.take(first).reset_index(drop=True).assign(listed=first < listed)
    parties["party"] = own = parties["id"].where(parties["id"] != 0, parties["whole"])
    parties["by_name"] = parties["id"] == 0
    alike = parties[grouping.recurs(parties["core"].to_numpy())]
    found = _identified(alike[alike["by_name"]], alike)["party"]
    parties.loc[found.index, "party"] = found
    kept = parties.loc[parties["party"] == own, ["party", "id", "whole", "core", "listed"]]
    return kept, parties[["party", "by_name"]].take(which)


def _identified(asked: pd.DataFrame, parties: pd.DataFrame) -> pd.DataFrame:
    """By id, or else by a name that fits just one party. “Alder” fits “Alder AG”, which does not
    fit “Alder GmbH”. Whoever is not found is a party of its own."""
    by_id = (asked["id"] != 0) & asked["id"].isin(parties["id"])
    party = asked["id"].where(asked["id"] != 0, asked["whole"])
    open_ = asked.loc[~by_id & (asked["core"] != 0), ["id", "whole", "core", "stated"]].reset_index(
        names="asked"
    )
    known = parties.loc[parties["core"].isin(open_["core"]), ["party", "id", "whole", "core"]]
    pairs = open_.merge(known, on="core", suffixes=("", "_known"))
    exact, numbered = pairs["whole"] == pairs["whole_known"], pairs["id_known"] != 0
    bare, bare_there = (pairs[name] == pairs["core"] for name in ("whole", "whole_known"))
    fits = (exact | bare | bare_there) & ~(pairs["stated"] & numbered)
    # From the least sure to the surest, each of which overwrites the last.
    for sure in (fits, exact, bare & ~exact, numbered, numbered & exact):
        only = pairs[fits & sure].drop_duplicates(["asked", "party"])
        only = only.drop_duplicates("asked", keep=False)
        party.loc[only["asked"]] = only["party"].to_numpy()
    return pd.DataFrame({"party": party, "by_name": ~by_id & (party != asked["id"])})


def _with_inherited(ties: pd.DataFrame) -> pd.DataFrame:
    """What a company has, the firms that it owns have too, for as long as both hold."""
    owned = (ties["kind"] == "owner") & ties["aside"].isna() & ties["key"].isin(ties["party"])
    same = ["party", "key", "kind", "start", "end"]
    of_companies = ties[ties["party"].isin(ties["key"][owned])].drop_duplicates(same)
    chains = step = _capped(ties[owned].drop_duplicates(same, ignore_index=True))
    for _ in range(_LONGEST_CHAIN):
        step = _passed_down(step, of_companies[owned[of_companies.index]])
        known = len(chains)
        chains = _capped(pd.concat([chains, step], ignore_index=True).drop_duplicates(same))
        if (step := chains.iloc[known:]).empty:
            break
    return pd.concat([ties, _passed_down(chains, of_companies)], ignore_index=True)


def _capped(chains: pd.DataFrame) -> pd.DataFrame:
    """The first firms below each company, and the first periods of each."""
    pair = chains["key"] * 3 + chains["party"]
    place = (~pair.duplicated()).groupby(chains["key"]).cumsum().groupby(pair).transform("first")
    return chains[(place <= _MOST_BELOW) & (pair.groupby(pair).cumcount() < _MOST_BELOW)]


def _passed_down(owners: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    both = owners.merge(theirs, left_on="key", right_on="party", suffixes=("_below", ""))
    both = both.assign(
        party=both["party_below"],
        through=both["value_below"],
        by_name=both["by_name"] | both["by_name_below"],
        start=np.fmax(both["start"], both["start_below"]),
        end=np.fmin(both["end"], both["end_below"]),
    )
    return both.loc[
        ~(both["start"] > both["end"]) & (both["party"] != both["holder"]), theirs.columns
    ]


def _counted(ties: pd.DataFrame) -> pd.DataFrame:
    """Holding companies do not make a crowd of the few firms at the foot of their chains."""
    shared = (ties["key"] + ties["kind"].cat.codes).to_numpy(), ties["party"].to_numpy()
    holds = ties["party"].isin(ties["key"][ties["kind"] == "owner"]).to_numpy()
    firms, at_foot = _firms_with(*shared), _firms_with(*shared, ~holds)
    many = np.array([kind.many for kind in KINDS.values()])[ties["kind"].cat.codes]
    crowded = ties["aside"].isna() & ((at_foot >= many) | (firms >= _MOST_BELOW))
    return ties.assign(firms=firms, aside=ties["aside"].mask(crowded, Aside.MANY))

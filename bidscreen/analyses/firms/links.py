"""Rivals that share an owner, an account or a contact. See docs/methods/links.md."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bidscreen.analyses.causes import Cause, Explanations
from bidscreen.analyses.firms.participation import Participation, participation_of
from bidscreen.analyses.indexing import distinct, spans
from bidscreen.bids import grouping, identifiers
from bidscreen.bids.identifiers import KIND, KINDS, Aside
from bidscreen.bids.market import Market
from bidscreen.bids.schema import SENDER
from bidscreen.text import wording

CAUSES: Explanations = {
    "open_group": "The firms may belong to one group, and have told the buyer so.",
    "agent": "They may use one bidding agent, accountant or office building.",
    "records": "A clerk may have entered their bids.",
}
# The kinds of link that a cause would not bring about.
_BEYOND: dict[Cause, tuple[str, ...]] = {
    "agent": ("owner", "director", "bank_account"),
    "open_group": (),
    "records": ("owner", "director", "bank_account", "address", "phone", "email"),
}
LABELS = {
    "firm_a": "Firm", "firm_b": "Rival", "what": "They share", "shared": "Which is",
    "through": "Through", "known_by": "Known by", "tenders": "Tenders as rivals",
}  # fmt: skip
# Even few firms are many if they are this share of all bidders.
_FEW, _NEARLY_ALL = 5, 0.8
# Many firms are a ring, and no crowd, if on average this share of them bid in the same tender.
_TOGETHER, _LARGEST_RING = 2 / 3, 50
_OPEN = np.datetime64("NaT", "us")
_ROWS = ["tender", "firm_a", "firm_b", "kind", "value", "through", "by_name"]


@dataclass(frozen=True, eq=False)
class Links:
    """rows: a row per `tender`, two rivals `firm_a` and `firm_b`, and the `value` of a `kind` that
        they shared then, `through` companies above them. `by_name` marks what rests on a name.
    known, rivals: per tender, about how many of its rivals anything is known, and of how many.
    doubted: each shared value's `kind`, `key`, `value`, number of `firms` and `Aside`, where it
        has one. It stays without an `aside` if the many who share it bid together.
    matched: how many bidders the register has, in words.
    """

    rows: pd.DataFrame
    known: np.ndarray
    rivals: np.ndarray
    doubted: pd.DataFrame = field(default_factory=pd.DataFrame)
    matched: str = ""

    def among(self, firms: Collection[str] | None, tenders: np.ndarray) -> pd.DataFrame:
        """The rows of these tenders that are between these firms, or with None between any."""
        if self.rows.empty:
            return self.rows
        rows = self.rows.take(spans(*self.rows["tender"].searchsorted([tenders, tenders + 1])))
        return (
            rows if firms is None else rows[rows["firm_a"].isin(firms) & rows["firm_b"].isin(firms)]
        )

    def table(self) -> pd.DataFrame:
        """A row per two `firms` and `kind`, with the number of `tenders` and what is `shared`."""
        pairs = by_pair(self.rows)
        pairs["firms"] = pd.Series(pairs[["firm_a", "firm_b"]].to_numpy().tolist(), dtype=object)
        return pairs.reindex(columns=["firms", "kind", "tenders", "shared", "through", "by_name"])

    @property
    def set_aside(self) -> pd.DataFrame:
        """`kind`, `value`, `firms` and `why`, the most widely shared first."""
        rows = self.doubted.reindex(columns=["kind", "value", "firms", "aside"]).dropna()
        rows["why"] = rows.pop("aside").map(Aside.words_by_code())
        return rows.sort_values("firms", ascending=False, kind="stable", ignore_index=True)

    @property
    def notes(self) -> list[str]:
        """They quote no value."""
        counts = self.set_aside["why"].astype("str").map(wording.uncapitalised).value_counts()
        why = "; ".join(f"{reason}: {count:,}" for reason, count in counts.items())
        aside = f"Set aside: {wording.count(counts.sum(), 'shared value')} ({why})."
        return list(filter(None, [self.matched, why and aside]))


def can_link(market: Market) -> bool:
    return bool(market.register or market.fields.intersection(SENDER))


def find_links(
    market: Market, participation: Participation | None = None, wider: Links | None = None
) -> Links:
    """`wider` are those of a dataset, which knows better than one tender what many share."""
    size = len(market.tenders)
    if not can_link(market):
        nobody = np.zeros(size, np.int8)
        return Links(pd.DataFrame(dict.fromkeys(_ROWS, nobody[:0])), nobody, nobody)
    entrants = participation or participation_of(market, everyone=True)
    firms = identified(market, entrants.names)
    held = pd.concat(
        [*_registered(market, entrants, firms), *_sent(market, entrants, firms)], ignore_index=True
    )
    held = held.assign(tender=entrants.tender[held["entrant"]], side=entrants.side[held["entrant"]])
    doubted = _doubted(held, len(distinct(entrants.firm)))
    if wider and len(wider.doubted):
        doubted = pd.concat([wider.doubted, doubted]).drop_duplicates(["kind", "key"])
    usable = ~_numbered(held).isin(_numbered(doubted.dropna(subset="aside")))
    held = held[usable & ~held["aside"].isin(set(Aside) - {Aside.MANY})]
    known = firms["listed"].to_numpy()[entrants.firm]
    known[held["entrant"][held["of_bid"]]] = True
    bidders = firms.take(distinct(entrants.firm))
    matched = (
        f"The register has {bidders['listed'].sum():,} of {wording.count(len(bidders), 'bidder')}, "
        f"{(bidders['listed'] & bidders['by_name']).sum():,} of them by name alone."
    )
    rows, about = _paired(held, entrants), entrants.sides_with(known)
    return Links(rows, about, entrants.bidders, doubted, matched if market.register else "")


def identified(market: Market, names: pd.Index) -> pd.DataFrame:
    """A row per name, as `Register.identify` gives it for the firm's surest spelling."""
    if market.register is None or market.spellings is None:
        return pd.DataFrame({"party": np.arange(len(names)), "by_name": False, "listed": False})
    spelt = market.spellings[market.spellings["firm"].isin(names)]
    # The members of a joint bid may never have bid alone.
    others = names.difference(spelt["firm"])
    spelt = pd.concat([spelt, pd.DataFrame({"firm": others, "bidder": others})], ignore_index=True)
    found = market.register.identify(spelt["bidder"], spelt["bidder_id"].astype("str"))
    found = found.assign(firm=spelt["firm"], unlisted=~found["listed"])
    # A name must not overrule an id under which the register lacks the firm.
    found = found[spelt["bidder_id"].notna() | ~spelt["firm"].isin(spelt.dropna()["firm"])]
    best = found.sort_values(["unlisted", "by_name", "party"]).drop_duplicates("firm")
    return best.set_index("firm").loc[names].reset_index(drop=True)


def _registered(
    market: Market, entrants: Participation, firms: pd.DataFrame
) -> Iterator[pd.DataFrame]:
    """A row per entrant and what it had that day, if another bidder ever had it too."""
    if market.register is None:
        return
    listed, firms = firms["listed"], firms[["party", "by_name"]].reset_index(names="firm")
    ties = market.register.ties
    ties = ties[ties["party"].isin(firms["party"])].merge(firms, on="party", suffixes=("_tie", ""))
    ties["by_name"] |= ties.pop("by_name_tie")
    # A bidder shares itself with a firm that it owns or runs, and with another of its own names.
    own = firms.assign(key=firms["party"], holder=firms["firm"], value=entrants.names, through="")
    own = own[own["key"].isin(ties["key"]) | (listed & own["key"].duplicated(keep=False))]
    own = own.assign(kind=pd.Series("owner", own.index, KIND), firms=1)
    ties = pd.concat([ties, own]).drop_duplicates(["firm", "kind", "key", "holder", "start", "end"])
    ties = ties[ties.groupby("key")["firm"].transform("nunique") > 1]
    starts, ends = (entrants.firm_start[ties["firm"] + step] for step in (0, 1))
    held = ties.take(np.repeat(np.arange(len(ties)), ends - starts))
    entrant = entrants.by_firm[spans(starts, ends)]
    closing = market.tenders["deadline"].dt.tz_localize(None).dt.normalize()
    day = closing.fillna(market.tenders["date"]).to_numpy()[entrants.tender[entrant]]
    yield held.assign(entrant=entrant, of_bid=False)[~((held["start"] > day) | (held["end"] < day))]


def _sent(market: Market, entrants: Participation, firms: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """A row per entrant and what came with its bid. That counts in its own tender alone, since an
    IP address passes from one customer to the next."""
    for name in (name for name in SENDER if name in market.fields):
        kind = name.removeprefix("bidder_")
        values = identifiers.values_of(kind, entrants.values(market, name))
        firm, key = entrants.firm[values.index], identifiers.keys_of(kind, values)
        held = pd.DataFrame({"entrant": values.index, "firm": firm, "key": key})
        sharing = held.groupby("key")["firm"].transform("nunique")
        many = sharing >= min(KINDS[kind].many, max(_NEARLY_ALL * len(firms), _FEW))
        aside = identifiers.faults_of(kind, values).reset_index(drop=True)
        yield held.assign(
            kind=pd.Series(kind, held.index, KIND),
            value=values.array,
            holder=firms["party"].to_numpy()[firm],
            firms=sharing,
            aside=aside.mask(many & aside.isna(), Aside.MANY),
        ).assign(through="", by_name=False, of_bid=True, start=_OPEN, end=_OPEN)


def _numbered(rows: pd.DataFrame) -> pd.Series:
    """A director of many firms can still be the owner of just two."""
    return rows["key"] + rows["kind"].cat.codes


def _doubted(held: pd.DataFrame, bidders: int) -> pd.DataFrame:
    doubted = held[held["aside"].notna() & (held["firms"] > 1)]
    number = _numbered(doubted)
    present = doubted["firm"].groupby([number, doubted["tender"]]).nunique()
    usual = present[present > 1].groupby(level=0).mean()
    values = doubted.sort_values(["firms", "value"]).drop_duplicates(["kind", "key"], keep="last")
    ring = _numbered(values).map(usual) >= _TOGETHER * values["firms"]
    ring &= (values["aside"] == Aside.MANY) & (values["firms"] < min(bidders / 2, _LARGEST_RING))
    return values[["kind", "key", "value", "firms"]].assign(aside=values["aside"].mask(ring))


def _paired(held: pd.DataFrame, entrants: Participation) -> pd.DataFrame:
    held = held[grouping.recurs((held["key"] * 3 + held["tender"]).to_numpy())]
    both = held.merge(held, on=["tender", "key"], suffixes=("", "_b"))
    # What two firms have from one parent is no further link beside that parent.
    apart = (both["side"] != both["side_b"]) & (both["holder"] != both["holder_b"])
    at_once = ~((both["start"] > both["end_b"]) | (both["start_b"] > both["end"]))
    both = both[apart & at_once & (both["firm"] < both["firm_b"])]
    both = both.assign(
        firm_a=entrants.names[both["firm"]],
        firm_b=entrants.names[both["firm_b"]],
        # The owner of one firm may be a director of the other.
        mixed=both["kind"] != both["kind_b"],
        kind=both["kind"].mask(both["kind"] < both["kind_b"], both["kind_b"]),
        through=(both["through"] + " | " + both["through_b"]).str.strip(" |"),
        by_name=both["by_name"] | both["by_name_b"],
    ).sort_values(["tender", "firm", "mixed", "kind", "by_name", "through"])
    spelling = both.sort_values("value").drop_duplicates("key").set_index("key")["value"]
    both["value"] = spelling.reindex(both["key"]).array
    same = ["tender", "firm_a", "firm_b", "key"]
    again = both.duplicated([*same, "kind"]) | (both["mixed"] & both.duplicated(same))
    return both.loc[~again, _ROWS].reset_index(drop=True)


def by_pair(rows: pd.DataFrame) -> pd.DataFrame:
    """A row per two firms and `kind`, with the columns of `LABELS`, the most tenders first."""
    same = ["firm_a", "firm_b", "kind"]

    def all_of(name: str) -> pd.Series:
        told = rows.loc[rows[name] != "", [*same, name]].drop_duplicates()
        return (told[name] + "; ").groupby([told[one] for one in same]).sum().str[:-2]

    pairs = rows.groupby(same).agg(tenders=("tender", "nunique"), by_name=("by_name", "all"))
    if len(rows):
        pairs = pairs.assign(shared=all_of("value"), through=all_of("through"))
    pairs = pairs.reset_index().sort_values("tenders", ascending=False, kind="stable")
    return pairs.assign(
        what=[wording.sentence(KINDS[kind].words)[:-1] for kind in pairs["kind"]],
        known_by=np.where(pairs["by_name"], "A name alone, which is weaker than an id", ""),
    ).reset_index(drop=True)


def circles(rows: pd.DataFrame) -> dict[tuple[str, ...], int]:
    """The sets of firms that links hold together, each with its number of tenders, most first."""
    if rows.empty:
        return {}
    import networkx as nx

    graph = nx.from_pandas_edgelist(rows.drop_duplicates(["firm_a", "firm_b"]), "firm_a", "firm_b")
    sets = [tuple(sorted(one)) for one in nx.connected_components(graph)]
    number = rows["firm_a"].map({firm: n for n, one in enumerate(sets) for firm in one})
    met = rows["tender"].groupby(number).nunique().sort_values(ascending=False, kind="stable")
    return {sets[n]: tenders for n, tenders in met.items()}


def causes_of(rows: pd.DataFrame, tenders: int) -> Explanations:
    """Those that would account for these links, in half of so many tenders or more."""
    left = {cause: rows["tender"][rows["kind"].isin(kinds)] for cause, kinds in _BEYOND.items()}
    return {cause: CAUSES[cause] for cause in left if 2 * left[cause].nunique() <= tenders}


def in_words(rows: pd.DataFrame, tenders: int) -> str:
    """It counts among so many tenders, and quotes no value."""
    kinds = rows.groupby("kind").agg({"tender": "nunique", "by_name": "all"})
    shared = wording.listing(
        f"{named(kind, weak)} in {n:,}" for kind, n, weak in kinds.itertuples()
    )
    firms = sorted({*rows["firm_a"], *rows["firm_b"]})
    who = wording.listing(firms) if len(firms) == 2 else "rivals among them"
    return f"Linked: {who} shared {shared} of these {wording.count(tenders, 'tender')}."


def named(kind: str, by_name: bool) -> str:
    return KINDS[kind].words + " (matched by name alone)" * by_name

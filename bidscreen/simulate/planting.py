"""How rings, cartels and leaks change honest bids. These functions edit their tables in place."""

import numpy as np
import pandas as pd

from bidscreen.errors import InputError
from bidscreen.simulate.design import Design
from bidscreen.simulate.styles import STYLES
from bidscreen.text.wording import listing

_SECOND = 1 / 60


def choose_ring(
    design: Design, tenders: pd.DataFrame, home: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Pick neighbouring firms, however busy, and tenders in their region as far as it has any."""
    tenders["collusive"] = False
    tenders["ring_bids"] = 0
    if not design.ring_tenders:
        return np.array([], dtype=int)
    in_region = np.bincount(tenders["region"])
    region = rng.choice(np.flatnonzero(in_region >= min(2 * design.ring_tenders, in_region.max())))
    ring = np.sort(_pick(design.ring_size, home == region, rng))
    rigged = _pick(design.ring_tenders, tenders["region"].to_numpy() == region, rng)
    sits_out = (rng.random(len(rigged)) < 0.3) & (design.ring_size > 3)
    incomplete = rng.random(len(rigged)) < design.ring_incomplete
    tenders.loc[rigged, "collusive"] = True
    tenders.loc[rigged, "ring_bids"] = design.ring_size - sits_out
    outsiders = incomplete * rng.integers(1, 4, len(rigged))
    tenders.loc[rigged, "n_bids"] = design.ring_size - sits_out + outsiders
    return ring


def choose_leaks(design: Design, tenders: pd.DataFrame, rng: np.random.Generator) -> None:
    """Leaks come from some buyers only, and never meet the ring."""
    free = np.flatnonzero(~tenders["collusive"])
    buyer = tenders["buyer"].to_numpy()[free]
    readiness = rng.random(tenders["buyer"].max() + 1)[buyer]
    needed = np.sort(readiness)[: design.leak_count].max(initial=0)
    leaked = free[_pick(design.leak_count, readiness <= max(design.leaking_buyers, needed), rng)]
    tenders["leaked"] = np.bincount(leaked, minlength=len(tenders)) > 0
    # A favourite who is not last needs one rival to undercut, and another still to come.
    tenders["followed"] = False
    if design.leak_last < 1:
        tenders["followed"] = tenders["leaked"] & (rng.random(len(tenders)) >= design.leak_last)
        tenders["n_bids"] = tenders["n_bids"].clip(lower=3 * tenders["followed"])


def _pick(count: int, preferred: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.argsort(rng.random(len(preferred)) - preferred)[:count]


def place_ring(
    bids: pd.DataFrame, tenders: pd.DataFrame, ring: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Members take the first places of a rigged tender, and place 0 is each one's in turn."""
    firm = np.full(len(bids), -1)
    if len(ring):
        member = _is_member(bids, tenders)
        turn = tenders["collusive"].cumsum().to_numpy()[bids["tender"]]
        firm[member] = rng.permutation(ring)[(turn + bids["place"])[member] % len(ring)]
    return firm


def _is_member(bids: pd.DataFrame, tenders: pd.DataFrame) -> np.ndarray:
    return bids["place"].to_numpy() < tenders["ring_bids"].to_numpy()[bids["tender"]]


def rig_ring_bids(
    design: Design, bids: pd.DataFrame, tenders: pd.DataFrame, rng: np.random.Generator
) -> None:
    members = bids[_is_member(bids, tenders)]
    tender, in_tender = members["tender"].to_numpy(), members.groupby("tender")
    agreed = _agreed_prices(members, len(tenders), rng)
    if design.ring_way == "identical":
        agreed = agreed.groupby(tender).transform("min")
    bids.loc[members.index, "price"] = agreed
    together = (rng.random(len(tenders)) < design.ring_together)[tender]
    one_sitting = in_tender["minutes"].transform("first") + rng.uniform(0, 8, len(members))
    bids.loc[members.index, "minutes"] = one_sitting.where(together, members["minutes"])


def without_covers(bids: pd.DataFrame, tenders: pd.DataFrame) -> pd.DataFrame:
    return bids[~_is_member(bids, tenders) | (bids["place"] == 0)].reset_index(drop=True)


def _agreed_prices(members: pd.DataFrame, tenders: int, rng: np.random.Generator) -> pd.Series:
    """The chosen winner bids above the members' best honest price, and the rest just above that."""
    tender = members["tender"].to_numpy()
    markup = rng.uniform(1.04, 1.14, tenders)[tender]
    gap = rng.lognormal(np.log(0.035), 0.45, tenders)[tender]
    cover = np.where(members["place"] > 0, gap * (1 + rng.exponential(0.6, len(members))), 0)
    return members.groupby("tender")["price"].transform("min") * markup * (1 + cover)


def rig_the_market(
    design: Design, bids: pd.DataFrame, tenders: pd.DataFrame, rng: np.random.Generator
) -> None:
    """All bidders in a period agree on prices as a ring does. Rings and leaks are left alone."""
    rigged = tenders["elapsed"].between(design.cartel_from, design.cartel_until)
    rigged &= rng.random(len(tenders)) < design.cartel_share
    rigged &= ~tenders["collusive"] & ~tenders["leaked"]
    if design.cartel_category is not None:
        categories = STYLES[design.style].categories
        if design.cartel_category not in categories:
            raise InputError(f"The cartel category must be {listing(categories, 'or')}.")
        rigged &= tenders["category"] == categories.index(design.cartel_category)
    tenders["collusive"] |= rigged
    members = bids[rigged.to_numpy()[bids["tender"]]]
    bids.loc[members.index, "price"] = _agreed_prices(members, len(tenders), rng)
    led = members[(rng.random(len(tenders)) < design.cartel_follows)[members["tender"]]]
    earliest_first = led.sort_values(["tender", "minutes"], ascending=[True, False])
    bids.loc[led.index, "minutes"] = earliest_first["minutes"].to_numpy()


def leak_bids(
    design: Design, bids: pd.DataFrame, tenders: pd.DataFrame, rng: np.random.Generator
) -> None:
    """The buyer's favourite undercuts the best rival slightly, shortly before the deadline."""
    leaked = bids[tenders["leaked"].to_numpy()[bids["tender"]]]
    buyer = pd.Series(tenders["buyer"].to_numpy()[leaked["tender"]], index=leaked.index)
    favourite = leaked["firm"].groupby(buyer).transform("first")
    # It keeps its own place where it was bidding anyway, and otherwise takes the first.
    preference = leaked["place"].where(leaked["firm"] != favourite, -1)
    rows = preference.groupby(leaked["tender"]).idxmin().to_numpy(int)
    others = leaked.drop(rows)
    rivals = others.groupby("tender")[["price", "minutes"]].min()
    best, latest, count = rivals["price"].to_numpy(), rivals["minutes"].to_numpy(), len(rows)
    margin = np.minimum(rng.lognormal(np.log(0.007), 0.9, count), best / 2)
    planned = rng.lognormal(np.log(30), 1.1, count)
    after_all = np.where(planned < latest - _SECOND, planned, latest * rng.uniform(0.1, 0.9, count))
    bids.loc[rows, "firm"] = favourite[rows]
    bids.loc[rows, "price"] = best - margin
    bids.loc[rows, "minutes"] = after_all
    others = others[tenders["followed"].to_numpy()[others["tender"]]]
    dearer = others.drop(others.groupby("tender")["price"].idxmin()).drop_duplicates("tender")
    waited = pd.Series(after_all, rivals.index)[dearer["tender"]].to_numpy()
    bids.loc[dearer.index, "minutes"] = waited * rng.uniform(0.1, 0.9, len(dearer))

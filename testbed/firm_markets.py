"""Simulated markets that are unkind to the search for groups.

They share no code with the product's simulator. Their honest firms have niches, costs and habits
that no field records, and their rings need not rotate, bid together or send together.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.bids.schema import conform

_NICHE_SIZE = 5
_PLACES = 20


@dataclass(frozen=True)
class Plan:
    """
    niches: hidden sets of five specialists, each with 40 tenders that outsiders rarely enter.
    niche_spread: the deviation of the log of a niche's price spread from the market's.
    close_niche: the share of the market's price spread that the first niche has.
    cost_levels: the deviation of firms' lasting cost levels; `noise` is that of a single bid.
    backlog: how much dearer a firm bids just after a win.
    habits: each firm has its own usual hour, or its own usual time before the deadline.
    lots: the most lots of a tender. The same firms bid for all, in one sitting, at like prices.
    covers: the range of a cover bid above the ring's chosen winner.
    attending: how many members bid in a rigged tender; 0 for all.
    places: a field to record, `buyer` or `region`, with 20 values.
    shared: each member bids for half of the tenders at two places, and never at the others'.
    """

    tenders: int = 1_200
    firms: int = 150
    noise: float = 0.08
    niches: int = 0
    niche_spread: float = 0
    close_niche: float = 1
    cost_levels: float = 0
    backlog: float = 0
    habits: bool = False
    lots: int = 1
    ring: int = 0
    ring_tenders: int = 20
    ring_in_niche: bool = False
    ring_of_busiest: bool = False
    covers: tuple[float, float] = (0.01, 0.06)
    winners: str = "random"
    attending: int = 0
    outsiders: int = 1
    together: bool = False
    places: str = ""
    shared: bool = False


def draw(plan: Plan, seed: int) -> tuple[pd.DataFrame, set[str]]:
    """The bids, and the names of the ring."""
    rng = np.random.default_rng(seed)
    activity = np.arange(1, plan.firms + 1) ** -0.9
    cast = rng.permutation(plan.firms)
    niches = cast[: plan.niches * _NICHE_SIZE].reshape(-1, _NICHE_SIZE)
    pool = cast if plan.ring_in_niche else cast[::-1]
    ring = (rng.permutation(8) if plan.ring_of_busiest else pool)[: plan.ring]
    niche = rng.permutation(np.minimum(np.arange(plan.tenders) // 40, plan.niches))
    spread = np.append(rng.lognormal(0, plan.niche_spread, plan.niches), 1) * plan.noise
    spread[0] *= plan.close_niche
    open_to_ring = np.flatnonzero(niche == (0 if plan.ring_in_niche else plan.niches))
    rigged = sorted(rng.choice(open_to_ring, plan.ring_tenders * bool(plan.ring), replace=False))
    cost, busy = rng.normal(0, plan.cost_levels, plan.firms), np.zeros(plan.firms)
    habit = rng.integers(4, size=plan.firms) * plan.habits
    rows = []
    for tender in range(plan.tenders):
        weight = activity.copy()
        if niche[tender] < plan.niches:
            weight[niches[niche[tender]]] = 8
        members = ring[:0]
        if tender in rigged:
            members = _attending(plan, ring, rigged.index(tender), rng)
            weight[ring] = 0
        if plan.shared:
            owner = ring[tender % _PLACES // 2 :][:1]
            members, weight[ring] = owner[: rng.integers(2)], 0
        rigging = len(members) > 1
        count = rng.integers(plan.outsiders + 1) if rigging else 2 + rng.poisson(2.2)
        honest = rng.choice(plan.firms, count, replace=False, p=weight / weight.sum())
        firms = np.concatenate([members, honest])
        price = cost[firms] + busy[firms] + rng.normal(0, spread[niche[tender]], len(firms))
        hour = rng.integers(10, 18)
        minutes = _minutes_early(habit[firms], hour, rng)
        if rigging:
            price[: len(members)] = price[0] + np.r_[0, rng.uniform(*plan.covers, len(members) - 1)]
            if plan.together:
                minutes[: len(members)] = minutes[0] + rng.uniform(0, 12, len(members))
        busy *= 0.97
        busy[firms[price.argmin()]] = plan.backlog
        for lot in range(rng.integers(plan.lots) + 1):
            again = price + rng.normal(0, 0.002, len(firms)) * bool(lot)
            lot_rows = zip(firms, again, minutes + lot, strict=True)
            rows += [(tender, lot, hour, *bid) for bid in lot_rows]
    return _as_bids(plan, rows, rng), {_name(firm) for firm in ring}


def _attending(plan: Plan, ring: np.ndarray, turn: int, rng: np.random.Generator) -> np.ndarray:
    """The chosen winner first."""
    first = {"rotating": turn % len(ring), "random": rng.integers(len(ring)), "one": 0}[
        plan.winners
    ]
    order = np.r_[ring[first], rng.permutation(np.delete(ring, first))]
    return order[: plan.attending or len(ring)]


def _minutes_early(habit: np.ndarray, hour: int, rng: np.random.Generator) -> np.ndarray:
    count = len(habit)
    ways = [
        rng.lognormal(np.log(300), 1.6, count),
        rng.uniform(1, 12, count),
        (hour - 9) * 60 + rng.normal(0, 6, count),
        (hour + 7) * 60 + rng.normal(0, 10, count),
    ]
    return np.choose(habit, ways)


def _name(firm: int) -> str:
    return f"Simulated firm {firm:03}"


def _as_bids(plan: Plan, rows: list[tuple], rng: np.random.Generator) -> pd.DataFrame:
    bids = pd.DataFrame(rows, columns=["tender", "lot", "hour", "firm", "price", "minutes"])
    tender = bids["tender"]
    deadline = pd.Timestamp("2020-01-01") + pd.to_timedelta(tender * 24 + bids["hour"], "h")
    table = {
        "tender_id": "SIM-" + tender.astype("str").str.zfill(6),
        "lot": bids["lot"].astype("str"),
        "bidder": bids["firm"].map(_name),
        "price": (rng.lognormal(12, 1, plan.tenders)[tender] * np.exp(bids["price"])).round(2),
        "deadline": deadline,
        "submitted_at": (deadline - pd.to_timedelta(bids["minutes"], "min")).dt.floor("s"),
    }
    if plan.places:
        table[plan.places] = "Place " + (tender % _PLACES).astype("str")
    return conform(pd.DataFrame(table))

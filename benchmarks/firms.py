"""How often a planted ring comes first, and how often an honest market yields a group.

python -m benchmarks.firms [RUNS] [FIRST_SEED]
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from bidscreen.analyses.firms import find_groups
from bidscreen.bids.market import prepare
from bidscreen.bids.schema import conform
from bidscreen.simulate import simulate_market
from testbed.firm_markets import Plan, draw

Maker = Callable[[int], tuple[pd.DataFrame, set[str]]]
TIMES, PLACES = ("submitted_at",), ("region", "buyer", "category")
BARE = (*TIMES, *PLACES, "deadline", "date", "procedure", "reserve_price")


def ours(style: str = "railway", without: tuple[str, ...] = (), **changes: float) -> Maker:
    def make(seed: int) -> tuple[pd.DataFrame, set[str]]:
        made = simulate_market(style, seed=seed, **changes)
        return conform(made.bids.drop(columns=list(without))), set(made.ring)

    return make


def unkind(**changes: object) -> Maker:
    return partial(draw, Plan(**changes))


RINGS = {
    "Railway, all fields": ours(),
    "Railway, only tender, bidder and price": ours(without=BARE),
    "Covers 1% to 6% above a random winner": unkind(ring=4),
    "The same, one firm always wins": unkind(ring=4, winners="one"),
    "The same, ring among the 8 busiest firms": unkind(ring=4, ring_of_busiest=True),
    "The same, inside a niche": unkind(ring=4, niches=8, ring_in_niche=True),
    "Ring of 6 with 4 bidding each time": unkind(ring=6, attending=4),
    "Covers 5% to 15% above": unkind(ring=4, covers=(0.05, 0.15)),
    "Covers 1% to 25% above": unkind(ring=4, covers=(0.01, 0.25)),
    "Covers 1% to 25% above, sent together": unkind(ring=4, covers=(0.01, 0.25), together=True),
    "Ring of 30, 5 at a time, covers 3% to 5% above": unkind(
        ring=30, attending=5, ring_tenders=120, covers=(0.03, 0.05)
    ),
    "Ring of 110 among 400 firms, 10 at a time, covers under 2% above": unkind(
        ring=110, firms=400, attending=10, ring_tenders=200, covers=(0.002, 0.02)
    ),
    "Five firms share out buyers": unkind(ring=5, ring_tenders=0, shared=True, places="buyer"),
}
HONEST = {
    "Railway, all fields": ours(ring_tenders=0),
    "Railway, only tender, bidder and price": ours(without=BARE, ring_tenders=0),
    "Quotations, 9% leaked": ours("quotations", tenders=3_000),
    "Quotations, 25% leaked, bare": ours("quotations", BARE, tenders=1_200, leak_share=0.25),
    "Niches and lasting cost levels": unkind(niches=12, cost_levels=0.08, noise=0.05),
    "Niches and timing habits": unkind(niches=12, habits=True),
    "Niches and lots sent together": unkind(niches=12, lots=6),
    "Niches and full order books": unkind(niches=12, backlog=0.06),
    "Niches whose price spreads differ by 40%": unkind(niches=12, niche_spread=0.4),
    "One niche with a tenth of the price spread": unkind(niches=4, close_niche=0.1),
}


def with_a_ring(make: Maker, seed: int) -> list[bool]:
    bids, ring = make(seed)
    result = find_groups(prepare(bids))
    first = result.groups[0]
    found = bool(first.grade) and len(ring ^ set(first.members)) <= max(len(ring) // 10, 1)
    named = {firm for group in result.significant for firm in group.members}
    return [found, found and first.significant, bool(named - ring)]


def honest(make: Maker, seed: int) -> list[int]:
    result = find_groups(prepare(make(seed)[0]))
    return [bool(result.significant), len(result.worth_a_look), len(result.losers)]


def main(runs: str = "30", first_seed: str = "2000") -> None:
    tables = [
        ("Honest market | Runs | A significant group | Worth a look | Steady losers",
         HONEST, honest),
        ("Market with a ring | Runs | Listed first | And significant | An honest firm named",
         RINGS, with_a_ring),
    ]  # fmt: skip
    for heading, markets, outcome in tables:
        print(f"\n| {heading} |\n{'|---' * (heading.count('|') + 1)}|")
        for name, make in markets.items():
            outcomes = [outcome(make, int(first_seed) + run) for run in range(int(runs))]
            counts = " | ".join(map(str, np.sum(outcomes, axis=0)))
            print(f"| {name} | {runs} | {counts} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

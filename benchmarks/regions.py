"""How often a group stands out in markets with nothing in them, and whether a ring's region does.

python -m benchmarks.regions
"""

import numpy as np

from bidscreen.analyses.regions import breakdown, measures
from bidscreen.bids.market import prepare
from bidscreen.simulate import simulate_market
from bidscreen.triage.comparison import values_by_measure
from bidscreen.workflows import screened_dataset

SEEDS = range(1_000, 1_060)
SHOWN = ("Cartel prices", "Leakage", "Leakage probability")
GROUPINGS = [by for by in measures.GROUPINGS if by != "place"]
CLEAN = {"railway": 1_200, "quotations": 10_000}


def values_per_measure(market):
    values = values_by_measure(screened_dataset.of_market("", market).screenings)
    return {measure: found for measure, found in values.items() if measure.label in SHOWN}


def false_alarms(style):
    alarms = {}
    for seed in SEEDS:
        made = simulate_market(style, tenders=CLEAN[style], seed=seed, leak_share=0, ring_tenders=0)
        market = prepare(made.bids)
        for measure, values in values_per_measure(market).items():
            tables = (breakdown(market.tenders, values, by, market.occasions) for by in GROUPINGS)
            alarms.setdefault(measure, []).append([table["stands_out"].any() for table in tables])
    for measure, runs in alarms.items():
        cells = " | ".join(f"{share:.0%}" for share in np.mean(runs, axis=0))
        print(f"| {style}, {CLEAN[style]:,} tenders | {measure.label} | {cells} |")


def ring_found():
    first = stands_out = 0
    for seed in SEEDS:
        made = simulate_market("railway", seed=seed)
        market = prepare(made.bids)
        rigged = made.truth.loc[made.truth["collusive"], "tender_id"]
        home = market.tenders.loc[market.tenders["tender_id"].isin(rigged), "region"].mode()[0]
        flags = screened_dataset.of_market("", market).prices.flags
        table = breakdown(market.tenders, flags, "region", market.occasions).set_index("group")
        first += table.index[0] == home
        stands_out += table.loc[home, "stands_out"]
    print(f"\nOf {len(SEEDS)} railway markets, the ring's canton came first in {first}", end="")
    print(f" and stood out in {stands_out}.")


if __name__ == "__main__":
    print(f"| Clean market | Measure | {' | '.join(by.title() for by in GROUPINGS)} |")
    print("|---" * (2 + len(GROUPINGS)) + "|")
    for style in CLEAN:
        false_alarms(style)
    ring_found()

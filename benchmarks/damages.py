"""How often the worksheet's 95% interval covers the truth, for docs/measured/damages.md.

python benchmarks/damages.py [RUNS] [FIRST_SEED]
"""

import sys
from collections import defaultdict

import numpy as np
import pandas as pd

from bidscreen.analyses import damages
from bidscreen.analyses.market.measures import measure
from bidscreen.bids.market import prepare
from bidscreen.simulate import NUISANCES, simulate_market
from bidscreen.workflows import importing
from testbed import labelled_markets

RING = {"ring_tenders": 60}
CARTEL = {"ring_tenders": 0, "cartel_share": 0.9}
SHOCK = {"ring_tenders": 0, "cost_shock": 0.2}


def won_by_the_ring(made, tenders):
    rigged = made.truth["collusive"]
    return rigged & tenders["winner"].isin(made.ring), rigged, made.ring


def in_the_period(made, tenders):
    days = tenders["date"][made.truth["collusive"]]
    during = tenders["date"].between(days.min(), days.max())
    return during, during, ()


def while_estimates_lag(tenders):
    return (tenders["date"] - tenders["date"].mean()).dt.days.between(0, 2.25 * 365)


def won_by_the_busiest(made, tenders):
    firms = tuple(made.bids["bidder"].value_counts().index[:2])
    own = while_estimates_lag(tenders) & tenders["winner"].isin(firms)
    return own, own, firms


def of_one_region(made, tenders):
    own = while_estimates_lag(tenders) & (tenders["region"] == tenders["region"].mode()[0])
    return own, own, ()


SCENARIOS = {
    "A ring in 20 tenders": ({"ring_tenders": 20}, won_by_the_ring),
    "A ring in 60": (RING, won_by_the_ring),
    "A ring in 200": ({"ring_tenders": 200}, won_by_the_ring),
    "In 60, by staying away": (RING | {"ring_way": "away"}, won_by_the_ring),
    "In 60, with a cost shock": (RING | {"cost_shock": 0.2}, won_by_the_ring),
    "In 60, with all honest changes": (RING | NUISANCES["all at once"], won_by_the_ring),
    "A cartel that ends halfway": (CARTEL | {"cartel_until": 0.5}, in_the_period),
    "In the middle third, with yearly shocks": (
        CARTEL | NUISANCES["yearly shocks"] | {"cartel_from": 1 / 3, "cartel_until": 2 / 3},
        in_the_period,
    ),
    "No cartel: two firms' wins in a cost shock": (SHOCK, won_by_the_busiest),
    "No cartel: one region in a cost shock": (SHOCK, of_one_region),
}


def show(name, results, runs):
    for comparison, rows in results.items():
        true, share, low, high = np.transpose(rows)
        cells = [
            f"{len(rows)} of {runs}",
            f"{true.mean():z.1%}, {share.mean():z.1%}",
            f"±{np.median(high - low) / 2:.1%}",
            f"{((low <= true) & (true <= high)).mean():.1%}",
            f"{(low > 0).mean():.0%}",
        ]
        print(f"| {name} | {damages.COMPARISONS[comparison]} | {' | '.join(cells)} |", flush=True)


def add(results, true, market, measures, own, suspect, firms):
    found = damages.compare(market, measures, np.flatnonzero(own), np.flatnonzero(suspect), firms)
    for name, one in found.items():
        if one:
            results[name].append(
                (true, one.overcharge.share, one.overcharge.low, one.overcharge.high)
            )


def simulated(runs, first_seed):
    for name, (design, choose) in SCENARIOS.items():
        results = defaultdict(list)
        for seed in range(first_seed, first_seed + runs):
            made = simulate_market("railway", seed=seed, **design)
            market = prepare(made.bids)
            own, suspect, firms = choose(made, market.tenders)
            true = 1 - made.truth["fair_price"][own].sum() / market.money_awarded[own].sum()
            add(results, round(true, 9), market, measure(market), own, suspect, firms)
        show(name, results, runs)


def real():
    """Each frequent winner in turn, as if it were suspected. The truth is taken to be zero."""
    for name in ("assam", "tsuchiura"):
        market = importing.open_source(labelled_markets.FOLDER.parent / f"{name}_bids.csv").market
        results, measures, winner = defaultdict(list), measure(market), market.tenders["winner"]
        firms = winner.value_counts().loc[lambda wins: wins >= damages.FEWEST].index
        for firm in firms:
            own = pd.Series(winner == firm).to_numpy()
            add(results, 0, market, measures, own, own, (firm,))
        show(name.capitalize(), results, len(firms))


if __name__ == "__main__":
    runs, first_seed = [*map(int, sys.argv[1:]), *(200, 5_000)[len(sys.argv) - 1 :]]
    print("| Market | Comparison | Runs with one | True, estimated | Interval | Covers | Above 0 |")
    simulated(runs, first_seed)
    real()

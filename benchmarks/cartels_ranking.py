"""The default ranking on five real markets and on simulated ones."""

import itertools
from dataclasses import asdict

import numpy as np
import pandas as pd

from bidscreen.analyses.cartels import screen
from bidscreen.analyses.cartels.ranking import Weights
from bidscreen.bids.market import prepare
from bidscreen.simulate import simulate_market
from testbed import labelled_markets
from testbed.labelled_markets import measure

GRID = [
    Weights(*weights)
    for weights in itertools.product((0, 1), (0, 0.25, 0.5), (0, 0.5, 1), (0, 2), (0, 1))
]
# None of these seeds was looked at while the ranking was designed.
SEEDS = range(2000, 2020)


def table(rows: dict[str, dict[str, str]]) -> str:
    columns = list(next(iter(rows.values())))
    lines = [["", *columns], ["---"] * (len(columns) + 1)]
    lines += [[label, *row.values()] for label, row in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n"


def real_markets() -> str:
    bids = {name: labelled_markets.bids(name) for name in labelled_markets.FILES}
    markets = {name: prepare(rows) for name, rows in bids.items()}
    grid = {name: pd.DataFrame(measure(m, w) for w in GRID) for name, m in markets.items()}
    aucs = pd.DataFrame({name: found["auc"] for name, found in grid.items()})
    chosen = {name: aucs.drop(columns=name).mean(axis=1).idxmax() for name in markets}
    for name, best in chosen.items():
        print(f"Chosen without {name}: {asdict(GRID[best])}")
    held_out = pd.DataFrame({name: grid[name].loc[best] for name, best in chosen.items()})
    shipped = pd.DataFrame({name: measure(m, Weights()) for name, m in markets.items()})
    undated = {name: prepare(rows.assign(date=rows["deadline"])) for name, rows in bids.items()}
    without = pd.DataFrame({name: measure(m, Weights()) for name, m in undated.items()})
    rows = {
        "AUC, the CV alone": (shipped.loc["cv"], ".3f"),
        "AUC, weights chosen on the other four": (held_out.loc["auc"], ".3f"),
        "AUC, the shipped weights": (shipped.loc["auc"], ".3f"),
        "AUC, the same without dates": (without.loc["auc"], ".3f"),
        "Honest tenders flagged": (shipped.loc["honest"], ".1%"),
        "Rigged tenders flagged": (shipped.loc["rigged"], ".1%"),
    }
    return table(
        {
            label: {
                name: format(value, form) for name, value in [*row.items(), ("Mean", row.mean())]
            }
            for label, (row, form) in rows.items()
        }
    )


def simulated_rings() -> str:
    rows = {}
    for label, incomplete in (("None", 0), ("A quarter", 0.25), ("All", 1)):
        found = []
        for seed in SEEDS:
            made = simulate_market("railway", seed=seed, ring_incomplete=incomplete)
            label_of = made.truth.set_index("tender_id")["collusive"]
            market = prepare(made.bids.assign(collusive=made.bids["tender_id"].map(label_of)))
            found.append(
                measure(market, Weights())
                | {"plain": measure(market, Weights(majority=0))["rigged"]}
            )
        mean = pd.DataFrame(found).mean()
        rows[f"{label} with outsiders"] = {
            "AUC": f"{mean['auc']:.2f}",
            "AUC, the CV alone": f"{mean['cv']:.2f}",
            "Ring tenders flagged": f"{mean['rigged']:.0%}",
            "Without the closest majority": f"{mean['plain']:.0%}",
        }
    return table(rows)


def honest_markets() -> str:
    """Flags by how busy a tender's bidders are, where nobody colludes."""
    shares = []
    for seed in SEEDS:
        market = prepare(
            simulate_market("railway", seed=seed, ring_tenders=0, activity_skew=1.2).bids
        )
        bids = market.bids
        busy = np.log(bids.groupby("firm")["firm"].transform("size")).groupby(bids["tender"]).mean()
        shares.append(
            screen(market).tenders["flagged"].groupby(pd.qcut(busy, 4, labels=False)).mean()
        )
    quarters = ("Least busy quarter", "Second", "Third", "Busiest quarter")
    mean = pd.DataFrame(shares).mean().map("{:.1%}".format)
    return table({"Flagged": dict(zip(quarters, mean, strict=True))})


if __name__ == "__main__":
    for part in (real_markets, simulated_rings, honest_markets):
        print(part())

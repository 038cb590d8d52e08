"""The leads of the real markets, labels hidden, and how often an honest market has a strong one.

python -m benchmarks.leads real
python -m benchmarks.leads honest [RUNS OF EACH KIND]
"""

import sys

import numpy as np

from bidscreen.bids.market import prepare
from bidscreen.simulate import NUISANCES, simulate_market
from bidscreen.workflows import importing, screened_dataset
from testbed import labelled_markets

FIRST_SEED = 9_000


def members(name):
    rows = labelled_markets.published(name)
    if "Competitors" not in rows:
        return set()
    return set(rows.loc[rows["Collusive_competitor_original"] == 1, "Competitors"].astype("str"))


def show(name, leads, known=frozenset(), rigged=None):
    print(f"\n{name}: {sum(lead.strong for lead in leads)} strong of {len(leads)} leads")
    for number, lead in enumerate(leads, 1):
        truth = (
            f"; {len(known & set(lead.firms))} of {len(lead.firms)} firms known" if known else ""
        )
        if rigged is not None:
            inside = rigged[lead.tenders].sum()
            truth += f"; holds {inside:,} of {rigged.sum():,} rigged tenders"
        print(
            f"{number}. {lead.grade} {lead.kind} {lead.who[-60:]}: {lead.extent} {lead.cost}{truth}"
        )


def real():
    for name in labelled_markets.FILES:
        bids = labelled_markets.bids(name)
        rigged = prepare(bids).tenders["collusive"].to_numpy(bool)
        unlabelled = prepare(bids.assign(collusive=bids["collusive"].where([False] * len(bids))))
        show(name, screened_dataset.of_market(name, unlabelled).leads, members(name), rigged)
    for name in ("assam", "tsuchiura"):
        source = labelled_markets.FOLDER.parent / f"{name}_bids.csv"
        show(name.title(), importing.open_source(source).leads)


def honest(runs=10):
    kinds = {name: ("railway", changes) for name, changes in NUISANCES.items()}
    kinds["Requests for quotation"] = ("quotations", {"tenders": 3_000})
    print(
        "| Honest market | Runs | With a strong lead | Leads, mean | Most |\n|---|---|---|---|---|"
    )
    for nth, (name, (style, changes)) in enumerate(kinds.items()):
        found = []
        for seed in range(FIRST_SEED + nth * runs, FIRST_SEED + (nth + 1) * runs):
            made = simulate_market(style, seed=seed, leak_share=0, ring_tenders=0, **changes)
            found.append(screened_dataset.of_market(name, prepare(made.bids)).leads)
        strong, counts = sum(any(x.strong for x in one) for one in found), [*map(len, found)]
        print(f"| {name} | {runs} | {strong} | {np.mean(counts):.1f} | {max(counts)} |", flush=True)


if __name__ == "__main__":
    real() if sys.argv[1] == "real" else honest(*map(int, sys.argv[2:]))

"""The leads and the review list, on real markets with labels hidden and on simulated ones.

python -m benchmarks.leads real|order|steady
python -m benchmarks.leads honest|look_alikes|rings [RUNS OF EACH KIND]
"""

import sys

import numpy as np

from bidscreen.analyses.cartels.learning.evaluation import auc
from bidscreen.bids.market import prepare
from bidscreen.simulate import LOOK_ALIKES, NUISANCES, SAMPLES, simulate_market
from bidscreen.triage.leads import counterpart
from bidscreen.workflows import importing, screened_dataset
from testbed import labelled_markets
from testbed.firm_markets import Plan, draw

FIRST_SEED = 9_000
ASSAM = labelled_markets.FOLDER.parent / "assam_bids.csv"
SMALL_MARKET = {"tenders": 1_500, "firms": 70}
NICHES = {
    "Niches whose price spreads differ by 40%": Plan(niches=12, niche_spread=0.4),
    "One niche with a tenth of the price spread": Plan(niches=4, close_niche=0.1),
    "Niches with cost levels, habits and full order books": Plan(
        niches=12, cost_levels=0.05, habits=True, backlog=0.06
    ),
}
RINGS = {
    "Covers": {"ring_tenders": 60},
    "Covers, never sent together": {"ring_tenders": 60, "ring_together": 0},
    "The same, during the cost shock": {"ring_tenders": 60, "ring_together": 0, "cost_shock": 0.2},
    "Identical prices": {"ring_tenders": 60, "ring_together": 0, "ring_way": "identical"},
    "Staying away, in 60 tenders": {"ring_tenders": 60, "ring_way": "away"},
    "Staying away, in 200": {"ring_tenders": 200, "ring_way": "away"},
    "The same, always against outsiders": {
        "ring_tenders": 200, "ring_way": "away", "ring_incomplete": 1,
    },
}  # fmt: skip


def members(name):
    rows = labelled_markets.published(name)
    if "Competitors" not in rows:
        return set()
    return set(rows.loc[rows["Collusive_competitor_original"] == 1, "Competitors"].astype("str"))


def screened(bids):
    """With the labels hidden."""
    hidden = bids.assign(collusive=bids["collusive"].where([False] * len(bids)))
    return screened_dataset.of_market("", prepare(hidden))


def rigged_in(bids):
    return prepare(bids).tenders["collusive"].to_numpy(bool)


def show(name, leads, known=frozenset(), rigged=None):
    print(f"\n{name}: {sum(lead.strong for lead in leads)} strong of {len(leads)} leads")
    for number, lead in enumerate(leads, 1):
        truth = f" {len(known & set(lead.firms))} of {len(lead.firms)} firms known." * bool(known)
        if rigged is not None:
            truth += f" Holds {rigged[lead.tenders].sum():,} of {rigged.sum():,} rigged tenders."
        print(f"{number}. {lead.grade} {lead.kind} {lead.who[-60:]}: {lead.stakes}{truth}")


def real():
    markets = {name: labelled_markets.bids(name, whole=True) for name in labelled_markets.FILES}
    markets["Graubünden, convicted bidders only"] = labelled_markets.bids("Graubünden")
    for name, bids in markets.items():
        known = members(name) if name in labelled_markets.FILES else set()
        show(name, screened(bids).leads, known, rigged_in(bids))
    for source in (ASSAM, ASSAM.with_stem("tsuchiura_bids")):
        show(source.stem, importing.open_source(source).leads)


def order():
    print("| Market | AUC of the price score | Of the order | On all tenders |\n|---|---|---|---|")
    rows = []
    for name in labelled_markets.FILES:
        bids = labelled_markets.bids(name)
        view, rigged = screened(bids), rigged_in(bids)
        score, priority = view.cartels.tenders["score"], view.review_list.column("priority")
        tested = score.notna().to_numpy()
        of_tested = [auc(rigged[tested], one[tested].to_numpy()) for one in (score, priority)]
        rows.append([*of_tested, auc(rigged, priority.to_numpy())])
        print(f"| {name} | {' | '.join(f'{one:.3f}' for one in rows[-1])} |")
    print(f"| Mean | {' | '.join(f'{one:.3f}' for one in np.mean(rows, axis=0))} |")
    print(f"Assam: {importing.open_source(ASSAM).review_list.column('listed').mean():.1%} listed")
    for style, changes in SAMPLES.items():
        made = simulate_market(style, **changes)
        listed = screened(made.bids).review_list.column("listed").to_numpy()
        of_ring = made.bids["bidder"].isin(made.ring).groupby(made.bids["tender_id"]).sum() >= 3
        planted = made.truth["leaked"] | (made.truth["collusive"] & of_ring.to_numpy())
        print(
            f"{style}: {listed.mean():.1%} listed, with {listed[planted].mean():.0%} of the planted"
        )


def steady(runs=20):
    bids = importing.bids_of(ASSAM)
    first, ids, stayed = screened(bids).leads[:10], bids["tender_id"].unique(), []
    for seed in range(FIRST_SEED, FIRST_SEED + runs):
        kept = ids[np.random.default_rng(seed).random(len(ids)) >= 0.05]
        again = screened(bids[bids["tender_id"].isin(kept)]).leads[:10]
        stayed.append(sum(bool(counterpart(one.key, one.firms, again)) for one in first))
    print(f"Of Assam's first ten, so many stay among them without 5% of the tenders: {stayed}")


def _seeds(kinds, runs, first):
    for nth, name in enumerate(kinds):
        yield name, range(first + nth * runs, first + (nth + 1) * runs)


def _print_honest(makers, runs, first):
    print("| Honest market | Runs | With a strong lead | With an overcharge | Leads, mean |")
    print("|---" * 5 + "|")
    for name, seeds in _seeds(makers, runs, first):
        found = [screened(makers[name](seed)).leads for seed in seeds]
        strong = sum(any(lead.strong for lead in one) for one in found)
        priced = sum(any(lead.overcharge for lead in one) for one in found)
        leads = np.mean([*map(len, found)])
        print(f"| {name} | {runs} | {strong} | {priced} | {leads:.1f} |", flush=True)


def _honest(style="railway", **changes):
    return lambda seed: (
        simulate_market(style, seed=seed, leak_share=0, ring_tenders=0, **changes).bids
    )


def honest(runs=12):
    makers = {name: _honest(**changes) for name, changes in NUISANCES.items()}
    makers["Requests for quotation"] = _honest("quotations", tenders=3_000)
    makers |= {name: lambda seed, plan=plan: draw(plan, seed)[0] for name, plan in NICHES.items()}
    _print_honest(makers, runs, FIRST_SEED)


def look_alikes(runs=20):
    makers = {name: _honest(**SMALL_MARKET, **changes) for name, changes in LOOK_ALIKES.items()}
    _print_honest(makers, runs, FIRST_SEED + 3_000)


def rings(runs=12):
    print("| Ring of four | Runs | A member is named | First, and exact | And strong |")
    print("|---" * 5 + "|")
    for name, seeds in _seeds(RINGS, runs, FIRST_SEED + 2_000):
        outcomes = []
        for seed in seeds:
            made = simulate_market("railway", seed=seed, **SMALL_MARKET, **RINGS[name])
            leads = screened(made.bids).leads
            exact = bool(leads) and set(leads[0].named) == set(made.ring)
            named = any(set(lead.firms) & set(made.ring) for lead in leads)
            outcomes.append([named, exact, exact and leads[0].strong])
        print(f"| {name} | {runs} | {' | '.join(map(str, np.sum(outcomes, axis=0)))} |", flush=True)


if __name__ == "__main__":
    tables = {one.__name__: one for one in (real, order, steady, honest, look_alikes, rings)}
    tables[sys.argv[1]](*map(int, sys.argv[2:]))

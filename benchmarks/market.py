"""The tests of a whole market: python -m benchmarks.market [real|honest|harder|rigged] [RUNS]"""

import sys
import time

import numpy as np
import pandas as pd

from bidscreen.analyses.market import MarketSettings, screen_market
from bidscreen.bids.market import prepare
from bidscreen.bids.schema import conform
from bidscreen.simulate import NUISANCES, simulate_market
from bidscreen.workflows import importing
from testbed import labelled_markets

FIRST_SEED = 3_000
SIZES = (300, 1_200, 5_000)
COSTS = ("normal", "uniform", "skewed", "normal", "normal")
STYLES = ("railway", "quotations")
ENDS = {"cartel_share": 0.9, "cartel_until": 0.5}
RIGGED = {
    "Wholly rigged": {"cartel_share": 1},
    "Wholly rigged, winner first in half": {"cartel_share": 1, "cartel_follows": 0.5},
    "90% rigged, ends halfway": ENDS,
    "50% rigged, ends halfway": ENDS | {"cartel_share": 0.5},
    "90% rigged for two middle years": ENDS | {"cartel_from": 0.33, "cartel_until": 0.67},
    "90% rigged, ends halfway, all nuisances": ENDS | NUISANCES["all at once"],
}


def simulated(run, style=None, **changes):
    return simulate_market(
        style or STYLES[run % 2],
        tenders=SIZES[run % 3],
        costs=COSTS[run % 5],
        seed=FIRST_SEED + run,
        leak_share=0,
        ring_tenders=0,
        **changes,
    )


def by_hand(run, kind):
    """Honest markets of ten years that owe nothing to the simulator."""
    rng, count = np.random.default_rng(FIRST_SEED + run), SIZES[run % 3]
    years = np.sort(rng.uniform(0, 10, count))
    year, late = years.astype(int), years > 5
    bidders, size = rng.integers(3, 8, count), rng.lognormal(13, 1, count)
    spread, level = 0.07 * rng.lognormal(0, 0.3, count), rng.normal(0.97, 0.04, count)
    if kind == "shocks of 20% and 8%":
        spread *= rng.lognormal(0, 0.2, 10)[year]
        level *= rng.lognormal(0, 0.08, 10)[year]
    elif kind == "random walks of 10% and 3% a year":
        spread *= np.exp(rng.normal(0, 0.1, 10).cumsum())[year]
        level *= np.exp(rng.normal(0, 0.03, 10).cumsum())[year]
    elif kind == "spread trebles steadily":
        spread *= 3 ** (years / 10 - 0.5)
    elif kind == "2 or 3 bids, then 7 to 10":
        bidders = np.where(late, rng.integers(7, 11, count), rng.integers(2, 4, count))
    elif kind == "tenders ten times as large, and closer":
        size *= np.where(late, 10, 1)
        spread *= (size / 1e6) ** -0.25
    elif kind == PRICES_FALL:
        level *= np.where(late, 0.92, 1)
    tender = np.repeat(np.arange(count), bidders)
    noise = rng.standard_t(4 if kind == "heavy tails" else 100, len(tender))
    share = np.maximum(level[tender] * (1 + spread[tender] * noise), 0.2)
    floored = late[tender] & (share < 0.95)
    if kind == "bids crowd just above a new floor":
        share[floored] = 0.95 + rng.exponential(0.002, floored.sum())
    elif kind == "whole percentages off":
        share = share.round(2)
    bids = pd.DataFrame(
        {
            "tender_id": tender,
            "price": (share * size.round(-3)[tender]).round(2),
            "reserve_price": size.round(-3)[tender],
            "date": pd.Timestamp("2010") + pd.to_timedelta((years * 365).astype(int)[tender], "D"),
        }
    )
    if kind == "bids under a new floor are void":
        bids["status"] = np.where(floored, "disqualified", "valid")
    return conform(bids)


PRICES_FALL = "not honest: prices alone fall 8%"
HARDER = (
    "shocks of 20% and 8%",
    "random walks of 10% and 3% a year",
    "spread trebles steadily",
    "2 or 3 bids, then 7 to 10",
    "tenders ten times as large, and closer",
    "heavy tails",
    "whole percentages off",
    "bids crowd just above a new floor",
    "bids under a new floor are void",
)


def _verdicts(result):
    found = [test.verdict == "evidence" for test in result.whole.tests.values()]
    return [*found, any(found)]


def _print_alarms(markets, runs):
    print(
        f"\n| {runs} runs | Spread | Price level | Missing bids | Order | Identical | Any | A part "
        "| p ≤ 0.05 |"
    )
    print("|---" * 9 + "|")
    for name, make in markets.items():
        results = [screen_market(prepare(make(run))) for run in range(runs)]
        rows = [[*_verdicts(r), bool(r.standing_out), r.whole.p_value <= 0.05] for r in results]
        print(f"| {name} | {' | '.join(f'{x:.0%}' for x in np.mean(rows, 0))} |", flush=True)


def honest(runs=60):
    makers = {name: lambda n, k=kind: simulated(n, **k).bids for name, kind in NUISANCES.items()}
    _print_alarms(makers, runs)


def harder(runs=45):
    _print_alarms(
        {kind: lambda run, kind=kind: by_hand(run, kind) for kind in (*HARDER, PRICES_FALL)}, runs
    )


def rigged(runs=30):
    print(
        f"\n| {runs} runs | Spread | Price level | Missing bids | Order | Identical | Any |", end=""
    )
    print(" Tenders placed right | Overcharge: true, estimated, covered |\n" + "|---" * 9 + "|")
    for name, changes in RIGGED.items():
        verdicts, placed, costs = [], [], []
        for run in range(runs):
            made = simulated(run, "railway", **changes)
            market = prepare(made.bids)
            result = screen_market(market, MarketSettings(parts=()))
            verdicts.append(_verdicts(result))
            if (found := result.whole.suspicion) and found.dated:
                placed.append(_placed_right(made, found.tenders))
            if found and (cost := found.overcharge):
                paid = market.tenders["winning_price"][found.tenders].sum()
                true = 1 - made.truth["fair_price"][found.tenders].sum() / paid
                costs.append([true, cost.share, cost.low <= true <= cost.high])
        cells = [f"{share:.0%}" for share in np.mean(verdicts, 0)]
        cells.append(f"{np.mean(placed):.1%}" if placed else "")
        cells.append("{:.1%}, {:.1%}, {:.0%}".format(*np.mean(costs, 0)) if costs else "")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def _placed_right(made, suspects):
    """Simulated tenders are numbered in order of date."""
    rigged, numbers = np.flatnonzero(made.truth["collusive"]), made.truth.index
    return np.mean(numbers.isin(suspects) == ((numbers >= rigged[0]) & (numbers <= rigged[-1])))


def _real_markets():
    markets = {name: labelled_markets.bids(name, whole=True) for name in labelled_markets.FILES}
    markets["Graubünden, convicted bidders only"] = labelled_markets.bids("Graubünden")
    rows = pd.read_csv(labelled_markets.FOLDER.parent / "tsuchiura_bids.csv")
    names = {"pid": "tender_id", "bid": "price", "reserveprice": "reserve_price"}
    rows = rows.rename(columns=names | {"minprice": "floor_price"})
    markets["Tsuchiura"] = conform(rows.assign(date=pd.to_datetime(rows["date"].astype(str))))
    return markets | {"Assam": importing.bids_of(labelled_markets.FOLDER.parent / "assam_bids.csv")}


def real():
    if not labelled_markets.FOLDER.exists():
        print("Skipped the real markets: the public bid data is not in ../shared/data.")
        return
    for name, bids in _real_markets().items():
        result = screen_market(prepare(bids))
        print(f"\n{name}: {result.headline}")
        for test in result.whole.tests.values():
            if test.p_value is not None:
                print(f"  p = {test.p_value:.1g}: {test.sentence}")
        for change in result.whole.breaks + result.whole.explained:
            print(f"  {change.date}: {change.sentence}")
        for part in result.standing_out:
            print(f"  p = {part.p_value:.1g} in {part.label}: {part.headline}")


def speed(tenders=600_000):
    market = prepare(simulate_market(tenders=tenders).bids)
    start = time.process_time()
    parts = len(screen_market(market).parts)
    print(f"{tenders:,} tenders, {parts:,} parts: {time.process_time() - start:.0f} CPU seconds")


if __name__ == "__main__":
    tables = {table.__name__: table for table in (real, honest, harder, rigged, speed)}
    if sys.argv[1:]:
        tables[sys.argv[1]](*map(int, sys.argv[2:]))
    else:
        for table in tables.values():
            table()

"""Whether the real markets' main findings survive changes that should not matter.

python -m benchmarks.robustness [RUNS OF EACH RANDOM CHANGE] [MARKET ...]
"""

import sys
from collections import Counter

import numpy as np
import pandas as pd

from benchmarks.leads import members
from bidscreen.bids.market import prepare
from bidscreen.workflows import importing, screened_dataset
from testbed import labelled_markets

FIRST_SEED = 500
ASSAM_PAIR = {"Contractor 2126", "Contractor 2696"}


def sampled(share):
    def change(bids, rng):
        tenders = bids["tender_id"].unique()
        return bids[bids["tender_id"].isin(tenders[rng.random(len(tenders)) < share])]

    return change


def renamed(bids, rng):
    """A random prefix changes the order of tenders and firms, and keeps the old name readable."""
    for field in ("tender_id", "bidder"):
        codes, names = pd.factorize(bids[field])
        prefix = pd.Series(rng.permutation(len(names) + 1)[codes], bids.index).astype("str")
        bids = bids.assign(**{field: prefix + "~" + bids[field].astype("str")})
    return bids.sample(frac=1, random_state=rng)


def coarsened(unit):
    def change(bids, rng):
        date = bids["date"].fillna(bids["deadline"].dt.tz_localize(None))
        return bids.assign(date=date.dt.to_period(unit).dt.start_time.astype(bids["date"].dtype))

    return change


def without(field):
    return lambda bids, rng: bids.assign(**{field: bids[field].where([False] * len(bids))})


def joint_bids_once(bids, rng):
    """Without names, rows with one price may be the partners of one bid."""
    return bids[~bids.duplicated(["tender_id", "price"]) | bids["bidder"].notna()]


def cut_after_the_end(bids, rng):
    end = bids.loc[~bids["collusive"].astype(bool), "date"].min()
    return bids[bids["date"] < end + pd.DateOffset(months=6)]


def backwards(bids, rng):
    """So that the cartel begins midway."""
    date = bids["date"]
    mirrored = date.min() + (date.max() - date)
    bare_years = (date.dt.day_of_year == 1).all()
    return bids.assign(
        date=mirrored + pd.Timedelta(days=2) - pd.offsets.YearBegin() if bare_years else mirrored
    )


RANDOM = {
    "80% of tenders": sampled(0.8),
    "50% of tenders": sampled(0.5),
    "Shuffled and renamed": renamed,
}
FIXED = {
    "As it is": lambda bids, rng: bids,
    "Joint bids once": joint_bids_once,
    "Dates to the month": coarsened("M"),
    "Dates to the year": coarsened("Y"),
    "No estimate": without("reserve_price"),
}
OF_A_MARKET = {"No names": without("bidder")}
OF_A_PERIOD = {"Cut six months after the end": cut_after_the_end, "Time reversed": backwards}


def period(leads, rigged):
    """Found: the first lead is strong, with 90% of the rigged tenders and under half the rest."""
    if not leads or not leads[0].strong:
        return "weak" if leads else "lost"
    inside = np.isin(np.arange(len(rigged)), leads[0].tenders)
    if inside.all():
        return "undated"
    if inside[~rigged].mean() >= 0.5:
        return "too long"
    held = inside[rigged].mean()
    return "found" if held >= 0.9 else "too short" if held >= 0.5 else "WRONG"


def whole_market(leads, rigged):
    wide = [lead for lead in leads if lead.kind == "market"]
    return "lost" if not wide else "found" if len(wide[0].tenders) == len(rigged) else "dated"


def firms_of(lead):
    return {name.split("~")[-1] for name in lead.firms}


def ring(known, first=3, least=3):
    def outcome(leads, rigged):
        if any(lead.strong and lead.firms and not firms_of(lead) & known for lead in leads[:first]):
            return "WRONG"
        for firms in map(firms_of, leads[:first]):
            if len(firms & known) >= least and len(firms & known) > len(firms) / 2:
                return "found"
        return "lost"

    return outcome


def pair(leads, rigged):
    return "found" if any(firms_of(lead) >= ASSAM_PAIR for lead in leads) else "lost"


def bids_of(name):
    if name in labelled_markets.FILES:
        return labelled_markets.bids(name)
    return importing.bids_of(labelled_markets.FOLDER.parent / f"{name.lower()}_bids.csv")


def main(runs=10, *names):
    findings = {
        "Graubünden": period,
        "Ticino": period,
        "Tsuchiura": whole_market,
        "USA": ring(members("USA")),
        "Brazil": ring(members("Brazil")),
        "Assam": pair,
    }
    for name in names or findings:
        bids, finding = bids_of(name), findings[name]
        print(f"\n{name}")
        more = {period: OF_A_PERIOD, whole_market: OF_A_MARKET}.get(finding, {})
        for label, change in (FIXED | RANDOM | more).items():
            outcomes = Counter()
            for run in range(int(runs) if label in RANDOM else 1):
                changed = change(bids, np.random.default_rng(FIRST_SEED + run))
                if changed.equals(bids) and label != "As it is":
                    continue
                rigged = prepare(changed).tenders["collusive"].fillna(False).to_numpy(bool)
                market = prepare(without("collusive")(changed, None))
                outcomes[finding(screened_dataset.of_market(name, market).leads, rigged)] += 1
            if outcomes:
                told = ", ".join(f"{outcome} {times}" for outcome, times in outcomes.most_common())
                print(f"  {label}: {told}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

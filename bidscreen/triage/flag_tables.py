"""The flags as tables: per tender, per indicator, and summed by buyer or winner."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bidscreen import parallel
from bidscreen.analyses.regions import FEWEST, breakdown
from bidscreen.bids.market import Market
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.indicators import LEAKAGE, Screening
from bidscreen.text import wording
from bidscreen.triage.queue import Queue

# Whose conduct the flags of a tender are put down to.
PARTIES = {"parent_buyer": "parent_buyer", "buyer": "buyer", "firm": "winner"}
TABS = {"buyer": "By buyer", "parent_buyer": "By parent body", "firm": "By firm"}
_COLUMNS = [
    "name", "indicator", "label", "flagged", "tested", "share", "low", "high", "others", "value",
    "p_value", "stands_out",
]  # fmt: skip


def finding(queue: Queue) -> wording.Finding:
    flagged, several = queue.column("flagged").sum(), (queue.column("signs") > 1).sum()
    tenders = wording.count(len(queue), "tender")
    if len(queue) and not any(queue.tested_by(one).any() for one in queue.screenings):
        return wording.Finding(f"Nothing could be tested in {tenders}.", tone="untested")
    if not flagged:
        return wording.Finding(f"No flag on {tenders}.", "Not everything could be tested.")
    met = f", {several:,} of them with several kinds of flag" if several else ""
    return wording.Finding(
        f"Flagged: {flagged:,} of {tenders}{met}.",
        "One flag alone usually has an innocent cause. Start where there are several.",
        "caution" if several else "plain",
    )


def per_tender(queue: Queue) -> pd.DataFrame:
    """A column per indicator: 1, 0, or missing where the tender could not be tested."""
    flags = {
        screening.indicator.name: pd.array(screening.flags[queue.numbers], "Int8")
        for screening in queue.screenings
    }
    return pd.DataFrame({name: queue.column(name) for name in TENDER_KEY} | flags)


def priorities(review_list: Queue) -> pd.DataFrame:
    """Every tender, the highest `priority` first. `lead` is the number of its first lead."""
    rows = review_list.in_order()
    table = pd.DataFrame({name: rows.column(name) for name in (*TENDER_KEY, "priority")})
    lead = rows.column("lead").replace(0, None).astype("Int64")
    more = {"listed": rows.column("listed").astype(int), "lead": lead, "flags": rows.signals}
    return table.assign(**more, value=rows.column("value")).reset_index(drop=True)


def per_indicator(queue: Queue) -> pd.DataFrame:
    """Indexed by the indicators' names. `value` was awarded in the flagged tenders."""
    rows = {
        screening.indicator.name: {
            "label": screening.indicator.label,
            "flagged": queue.flagged_by(screening).sum(),
            "tested": queue.tested_by(screening).sum(),
            "value": screening.market.value_of(queue.numbers[queue.flagged_by(screening)]),
            "cut_off": screening.indicator.cut_off,
            "obstacle": queue.commonest_obstacle(screening)[0],
        }
        for screening in queue.screenings
    }
    return pd.DataFrame.from_dict(rows, orient="index")


def by_party(
    market: Market, screenings: Sequence[Screening], party: str, selected: np.ndarray
) -> pd.DataFrame:
    """A row per party and flag that it has, the most striking first.

    `low` and `high` are the share's 95% interval, and `others` is the share among all other
    tenders. `value` was awarded in the flagged tenders, in `currency`. `p_value` allows for the
    number of parties, and `stands_out` is as on the maps.
    """
    codes, names = pd.factorize(market.tenders[PARTIES[party]][selected], sort=True)
    # Most winners have too few tenders to be listed, and need no row on the way.
    busy = np.bincount(codes + 1)[codes + 1] >= FEWEST
    parties = pd.DataFrame({party: pd.Categorical.from_codes(np.where(busy, codes, -1), names)})
    money, currency = market.money_in_one_currency(selected)
    occasions = market.occasions[selected]

    def rows_of(screening: Screening) -> pd.DataFrame:
        flags = screening.flags[selected]
        rows = breakdown(parties, flags, party, occasions)
        rows = rows[(rows["total"] > 0) & ~rows["too_few"]]
        flagged, rest = flags == 1, np.count_nonzero(~np.isnan(flags)) - rows["tested"]
        value = money[flagged].groupby(codes[flagged]).sum()
        return rows.rename(columns={"group": "name", "total": "flagged", "mean": "share"}).assign(
            indicator=screening.indicator.name,
            label=screening.indicator.label,
            others=(flagged.sum() - rows["total"]) / rest.where(rest > 0),
            value=value[names.get_indexer(rows["group"])].to_numpy(),
        )

    # A leak's probability leans on its buyer's record, so buyers have a test of their own there.
    raised = [one for one in screenings if one.indicator.name != LEAKAGE.name and one.flagged.any()]
    rows = pd.concat(parallel.each(rows_of, raised) or [pd.DataFrame(columns=_COLUMNS)])[_COLUMNS]
    rows = rows.astype({"flagged": int, "stands_out": bool, "p_value": float}).assign(
        currency=currency
    )
    return rows.sort_values(["p_value", "share"], ascending=[True, False], ignore_index=True)

"""Simulated markets unlike the simulator's, and leaks to plant in any."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from bidscreen.bids.market import Market, prepare
from bidscreen.bids.schema import conform

_FIELD_SIZES = np.array([56.7, 21.8, 10.1, 5.3, 2.9, 1.6, 1.0, 0.6]) / 100
_FIRMS = 59

Draw = Callable[[int, np.random.Generator], pd.DataFrame]


def _seats(count: int, rng: np.random.Generator, n_bids: int | None = None) -> pd.DataFrame:
    """A row per bid, with a standard normal `cost` and `noise`."""
    sizes = np.full(count, n_bids) if n_bids else 2 + rng.choice(8, count, p=_FIELD_SIZES)
    bids = pd.DataFrame({"tender": np.repeat(np.arange(count), sizes)})
    first, stride = rng.integers(_FIRMS, size=count), rng.integers(1, _FIRMS, count)
    seat = bids.groupby("tender").cumcount()
    return bids.assign(
        n=sizes[bids["tender"]],
        firm=(first[bids["tender"]] + seat * stride[bids["tender"]]) % _FIRMS,
        cost=rng.standard_normal(len(bids)),
        noise=rng.standard_normal(len(bids)),
    )


def _table(
    bids: pd.DataFrame, lateness: pd.Series, rng: np.random.Generator, spread: object = 0.1
) -> pd.DataFrame:
    """Bids with a price from `cost`, unless they have one, and times in the order of `lateness`."""
    tender, count = bids["tender"].to_numpy(), bids["tender"].max() + 1
    reserve = np.round(rng.lognormal(12, 1, count), -2)[tender]
    level = rng.uniform(0.65, 0.95, count)[tender]
    price = bids["price"] if "price" in bids else level * np.exp(spread * bids["cost"])
    quantile = 1 - (lateness.rank() - 0.5) / len(bids)
    minutes = np.exp(np.interp(quantile, [0, 0.15, 0.5, 1], np.log([2, 60, 1140, 10_000])))
    hours = rng.integers(1400, size=count) * 24 + rng.integers(9, 18, count)
    deadline = pd.Timestamp("2020-01-01") + pd.to_timedelta(hours[tender], "h")
    columns = {
        "tender_id": "T" + bids["tender"].astype("str").str.zfill(7),
        "bidder": "Firm " + bids["firm"].astype("str"),
        "buyer": "Buyer "
        + pd.Series(rng.integers(count // 100 + 1, size=count)[tender], dtype="str"),
        "price": np.round(price * reserve, 2),
        "reserve_price": reserve,
        "deadline": deadline,
        "submitted_at": deadline - pd.to_timedelta(np.round(minutes * 60), "s"),
    }
    return conform(pd.DataFrame(columns))


def confounded(
    count: int,
    rng: np.random.Generator,
    strength: float = 0.12,
    n_bids: int | None = None,
    spread: float = 0.1,
) -> pd.DataFrame:
    bids = _seats(count, rng, n_bids)
    lateness = -strength * bids["cost"] + np.sqrt(1 - strength**2) * bids["noise"]
    return _table(bids, lateness, rng, spread)


def game(count: int, rng: np.random.Generator, noise: float = 0.0) -> pd.DataFrame:
    """The paper's section 2.3: uniform values, equilibrium bids, and a delay that grows with the
    expected profit v**n / n. `noise` blurs the times, in deviations of that profit."""
    bids = _seats(count, rng)
    value, n = ndtr(-bids["cost"]), bids["n"]
    profit = value**n / n
    lateness = profit / profit.groupby(n).transform("std") + noise * bids["noise"]
    return _table(bids.assign(price=1 - value * (n - 1) / n), lateness, rng)


def only_cheapest_late(count: int, rng: np.random.Generator) -> pd.DataFrame:
    bids = _seats(count, rng)
    return _table(bids, 1.5 * (bids["cost"] < ndtri(0.12)) + bids["noise"], rng)


def late_by_rank(count: int, rng: np.random.Generator) -> pd.DataFrame:
    bids = _seats(count, rng)
    score = ndtri(bids.groupby("tender")["cost"].rank() / (bids["n"] + 1))
    return _table(bids, -0.35 * score + bids["noise"], rng)


def winners_corrected(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """One winner in ten carries the time of a correction, sent after every other bid."""
    bids = _seats(count, rng)
    wins = bids.groupby("tender")["cost"].rank() == 1
    after_all = bids.groupby("tender")["noise"].transform("max") + rng.exponential(0.7, len(bids))
    return _table(bids, bids["noise"].mask(wins & (rng.random(len(bids)) < 0.1), after_all), rng)


def only_winners_late(count: int, rng: np.random.Generator, lead: float = 0.15) -> pd.DataFrame:
    bids = _seats(count, rng)
    wins = bids.groupby("tender")["cost"].rank() == 1
    return _table(bids, lead * wins + bids["noise"], rng)


def uneven_spreads(count: int, rng: np.random.Generator) -> pd.DataFrame:
    bids = _seats(count, rng)
    spread = rng.lognormal(np.log(0.05), 0.9, count)[bids["tender"]]
    return _table(bids, -0.35 * bids["cost"] + bids["noise"], rng, spread)


def habits(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """One firm in five is always cheap and always late."""
    bids = _seats(count, rng)
    keen = bids["firm"] % 5 == 0
    return _table(bids.assign(cost=bids["cost"] - 1.5 * keen), 2 * keen + bids["noise"], rng)


def rounded(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Prices in whole percents of the reserve, and times to the quarter hour."""
    bids = confounded(count, rng)
    step = bids["reserve_price"] / 100
    return bids.assign(
        price=(bids["price"] / step).round() * step,
        submitted_at=bids["submitted_at"].dt.floor("15min"),
    )


def patchy(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Losers lack times more often than winners, and late bids are often disqualified."""
    bids = confounded(count, rng)
    lost = bids["price"] > bids.groupby("tender_id")["price"].transform("min")
    late = bids["deadline"] - bids["submitted_at"] < pd.Timedelta(hours=1)
    return bids.assign(
        submitted_at=bids["submitted_at"].mask(rng.random(len(bids)) < 0.03 + 0.1 * lost),
        status=bids["status"].mask(late & (rng.random(len(bids)) < 0.4), "disqualified"),
    )


def awards_on_merit(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Late bids are better prepared, and win close finishes on quality."""
    bids = confounded(count, rng)
    merit = bids.groupby("tender_id")["submitted_at"].rank(pct=True)
    score = np.log(bids["price"]) - 0.06 * merit
    return conform(bids.assign(won=score == score.groupby(bids["tender_id"]).transform("min")))


def lots(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Five lots a tender, with one submission time per firm and nearly the same prices."""
    bids = confounded(count // 5, rng)
    table = pd.concat([bids.assign(lot=str(lot)) for lot in range(5)])
    return conform(table.assign(price=table["price"] * rng.lognormal(0, 0.003, len(table))))


CLEAN: dict[str, Draw] = {
    "Confounding 0.6": lambda count, rng: confounded(count, rng, 0.6),
    "Winners bid first": lambda count, rng: confounded(count, rng, -0.3),
    "Two bids only, confounding 0.3": lambda count, rng: confounded(count, rng, 0.3, 2),
    "The same, prices within 2%": lambda count, rng: confounded(count, rng, 0.3, 2, 0.02),
    "The paper's game": game,
    "The game, times blurred a little": lambda count, rng: game(count, rng, 0.5),
    "The game, times blurred much": lambda count, rng: game(count, rng, 3),
    "Only the cheapest eighth is late": only_cheapest_late,
    "Lateness follows the price rank": late_by_rank,
    "Very uneven price spreads": uneven_spreads,
    "Firms always cheap and late": habits,
    "Tied prices and times": rounded,
    "Missing times, late bids disqualified": patchy,
    "Awards on merit": awards_on_merit,
    "Lots that share their times": lots,
    "Only winners are late, at any margin": only_winners_late,
    "Only winners are late, and by much": lambda count, rng: only_winners_late(count, rng, 0.4),
    "A tenth of winners carry a correction's time": winners_corrected,
}


def plant_leaks(
    bids: pd.DataFrame,
    share: float,
    rng: np.random.Generator,
    undercut: float = 0.008,
    last: float = 1.0,
    buyer: str | None = None,
) -> tuple[Market, np.ndarray]:
    """In some tenders a random bidder sees the bids so far and undercuts them, by a median of
    `undercut`. It waits for every rival in the share `last` of them. In the others one rival is
    still to come and may beat it, and with two bids there is nothing to see. Any buyer leaks, or
    only `buyer`, to any firm. Returns the market and which tenders were won through a leak."""
    market = prepare(bids)
    tenders, valid = market.tenders, market.bids.copy()
    to_come = (rng.random(len(tenders)) >= last).astype(int)
    able = (tenders["n_bids"] > 1 + to_come) & (buyer is None or tenders["buyer"] == buyer)
    leaks = (rng.random(len(tenders)) < share) & able.to_numpy(bool)
    entrants = valid[leaks[valid["tender"]]]
    chosen = entrants.sample(frac=1, random_state=rng).drop_duplicates("tender").sort_index().index
    rivals = entrants.drop(chosen).sample(frac=1, random_state=rng).sort_values("submitted_at")
    unseen = rivals.groupby("tender").cumcount(ascending=False) < to_come[rivals["tender"]]
    seen = rivals[~unseen].groupby("tender").agg({"price": "min", "submitted_at": "max"})
    until = rivals[unseen].set_index("tender")["submitted_at"].reindex(seen.index)
    until = until.fillna(tenders["deadline"])
    left = (until - seen["submitted_at"]).dt.total_seconds()
    planned = rng.lognormal(np.log(1500), 1, len(left))
    seconds = np.minimum(planned, left * rng.random(len(left))).round()
    cut = rng.lognormal(np.log(undercut), 0.7, len(left)).clip(max=0.5)
    valid.loc[chosen, "price"] = (seen["price"] * (1 - cut)).to_numpy()
    valid.loc[chosen, "submitted_at"] = (until - pd.to_timedelta(seconds, "s")).to_numpy()
    winners = valid.loc[entrants.index].groupby("tender")["price"].idxmin()
    valid.loc[entrants.index, "won"] = entrants.index.isin(winners)
    terms = tenders[["tender_id", "lot", "buyer", "deadline", "reserve_price"]]
    planted = prepare(conform(valid.join(terms, on="tender")))
    won = tenders.index.isin(winners.index[winners.isin(chosen)])
    return planted, won[tenders["n_bids"] > 0]


def assam(path: Path) -> pd.DataFrame:
    """Real tenders of the Indian state of Assam (CivicDataLab, ODbL 1.0)."""
    rows = pd.read_csv(path, parse_dates=["deadline", "submitted_at"])
    out = rows["status"].str.match("Rejected-Technical|Not Admitted")
    rows = rows.rename(columns={"bid_value": "price", "estimate": "reserve_price"})
    return conform(rows.assign(won=rows["awarded"] == 1, status=out.map({True: "disqualified"})))


def with_two_bids(bids: pd.DataFrame) -> pd.DataFrame:
    tenders = prepare(bids).tenders
    return conform(bids[bids["tender_id"].isin(tenders["tender_id"][tenders["n_bids"] == 2])])

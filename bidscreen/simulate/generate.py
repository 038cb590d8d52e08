"""Draw an honest market, then plant a ring, a cartel and leaks in it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from bidscreen.bids import bills
from bidscreen.bids.schema import SIMULATED_FIRM, conform
from bidscreen.simulate import links, nuisances, planting, unit_prices
from bidscreen.simulate.design import Design, design_for
from bidscreen.simulate.styles import STYLES, draw_terms

# Share of honest bids that arrive within so many minutes of the deadline: 15% in the last
# hour, and the median and mean of the leakage paper's Table 1.
_ARRIVALS = {0: 1, 0.03: 8, 0.15: 60, 0.3: 240, 0.5: 1170, 0.7: 2300, 0.87: 6000, 1: 13_000}
_LOCAL_SHARE = 0.7
_LOWEST_PRICE = 0.02


@dataclass(frozen=True, eq=False)
class Simulation:
    """`bids` holds no hint of `truth`: per tender `leaked`, `collusive` and `fair_price`,
    the lowest price had everyone bid honestly."""

    bids: pd.DataFrame
    truth: pd.DataFrame
    ring: tuple[str, ...]
    design: Design
    register: pd.DataFrame | None = None

    @property
    def rows(self) -> pd.DataFrame:
        """As a file has them: the bids, or with unit prices a row per pay item."""
        bids = self.bids.dropna(axis="columns", how="all").drop(columns="lot")
        if "bill" not in bids:
            return bids
        items = bills.items_of(bids["bill"])
        whose = bids.drop(columns=["price", "bill"]).take(items.pop("bill"))
        return whose.reset_index(drop=True).join(items.astype({"item": "str"}))


def simulate_market(style: str = "quotations", **changes: Any) -> Simulation:
    """Make up a market of "quotations" or "railway" works. `Design` lists what can be changed."""
    design = design_for(style, **changes)
    rng = np.random.default_rng(design.seed)
    # A stream of its own, so that the same seed gives the same market apart from these changes.
    changes_rng = np.random.default_rng([design.seed, 1])
    tenders = _draw_tenders(design, rng)
    nuisances.move_with_time(design, tenders, changes_rng)
    nuisances.shift_the_mix(design, tenders, len(STYLES[design.style].categories), changes_rng)
    activity = rng.permutation(np.arange(1, design.firm_count + 1) ** -float(design.activity_skew))
    home = _draw_regions(design, design.firm_count, rng)
    ring = planting.choose_ring(design, tenders, home, rng)
    planting.choose_leaks(design, tenders, rng)
    bids = _draw_honest_bids(design, tenders, rng)
    bids["firm"] = planting.place_ring(bids, tenders, ring, rng)
    bids["firm"] = _draw_bidders(bids, tenders, activity, home, ring, rng)
    fair_price = bids.groupby("tender")["price"].min()
    planting.rig_ring_bids(design, bids, tenders, rng)
    if design.ring_way == "away":
        bids = planting.without_covers(bids, tenders)
    planting.leak_bids(design, bids, tenders, rng)
    planting.rig_the_market(design, bids, tenders, changes_rng)
    local_activity = activity * (home == tenders["region"].mode()[0])
    busiest = np.argsort(-local_activity, kind="stable")
    if design.unit_prices:
        clients = busiest[: design.estimator_clients]
        unit_prices.choose_copies(design, bids, tenders, clients, changes_rng)
    nuisances.record_the_times(design, bids, tenders, busiest[: design.agent_clients])
    tenders["tender_id"] = _names("SIM-", design.tenders)
    firms = _names(SIMULATED_FIRM, design.firm_count)
    truth = tenders[["tender_id", "leaked", "collusive"]].assign(
        fair_price=nuisances.quoted(design, fair_price, tenders)
    )
    table, register = _as_table(design, bids, tenders, firms), None
    if design.links:
        rng, clients = np.random.default_rng([design.seed, 2]), busiest[: design.agent_clients]
        rigged = tenders["tender_id"][tenders["ring_bids"] > 0]
        table["ip_address"] = links.ip_addresses(table, firms, rigged, ring, clients, rng)
        table["bidder_id"] = links.ids_of(table["bidder"])
        register = links.register_of(firms, ring, np.argsort(-activity), rng)
    return Simulation(table, truth, tuple(firms[ring]), design, register)


def _draw_regions(design: Design, count: int, rng: np.random.Generator) -> np.ndarray:
    sizes = np.array(list(STYLES[design.style].regions.values()))
    return rng.choice(len(sizes), count, p=sizes / sizes.sum())


def _draw_tenders(design: Design, rng: np.random.Generator) -> pd.DataFrame:
    style = STYLES[design.style]
    tenders = draw_terms(design, rng)
    tenders["region"] = _draw_regions(design, design.tenders, rng)
    in_region = np.bincount(tenders["region"], minlength=len(style.regions))
    buyers = np.maximum(in_region // style.tenders_per_buyer, 1)
    # Squaring makes a region's first buyers busier than its last.
    within = (rng.random(design.tenders) ** 2 * buyers[tenders["region"]]).astype(int)
    tenders["buyer"] = (np.cumsum(buyers) - buyers)[tenders["region"]] + within
    tenders["category"] = rng.integers(len(style.categories), size=design.tenders)
    hours = np.sort(rng.integers(style.days, size=design.tenders)) * 24
    tenders["elapsed"] = hours / 24 / style.days
    hours += rng.integers(9, 18, design.tenders)
    tenders["deadline"] = pd.Timestamp(style.first_day) + pd.to_timedelta(hours, "h")
    return tenders


def _draw_honest_bids(
    design: Design, tenders: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    """Prices are shares of the reserve price, and times are minutes before the deadline."""
    tender = np.repeat(np.arange(design.tenders), tenders["n_bids"])
    cost = rng.standard_normal(len(tender))
    noise = rng.standard_normal(len(tender))
    earliness = design.confounding * cost + np.sqrt(1 - design.confounding**2) * noise
    level, spread = (tenders[name].to_numpy()[tender] for name in ("level", "spread"))
    minutes = np.interp(ndtr(earliness), list(_ARRIVALS), np.log(list(_ARRIVALS.values())))
    bids = pd.DataFrame(
        {
            "tender": tender,
            "price": np.maximum(level + spread * _shaped(cost, design.costs), _LOWEST_PRICE),
            "minutes": np.exp(minutes),
        }
    )
    bids["place"] = bids.groupby("tender").cumcount()
    bids["price"] *= 1 - design.nearest_plant * (bids["place"] == 0)
    return bids


def _shaped(normal: np.ndarray, shape: str) -> np.ndarray:
    """The same order, mean 0 and deviation 1, in another shape."""
    if shape == "uniform":
        return (ndtr(normal) - 0.5) * np.sqrt(12)
    if shape == "skewed":
        sigma = 0.6
        return (np.exp(sigma * normal - sigma**2 / 2) - 1) / np.sqrt(np.exp(sigma**2) - 1)
    return normal


def _draw_bidders(
    bids: pd.DataFrame,
    tenders: pd.DataFrame,
    activity: np.ndarray,
    home: np.ndarray,
    ring: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Fill the free places with mostly local firms, no firm twice in a tender."""
    by_home = np.argsort(home, kind="stable")
    edges = np.concatenate([[0], np.cumsum(activity[by_home])])
    tender, firm = bids["tender"].to_numpy(), bids["firm"].to_numpy(copy=True)
    region, rigged = (tenders[name].to_numpy()[tender] for name in ("region", "collusive"))
    region_start = np.searchsorted(home[by_home], np.arange(region.max() + 2))
    of_ring = firm >= 0
    while (free := np.flatnonzero(firm < 0)).size:
        low, high = edges[region_start[region[free]]], edges[region_start[region[free] + 1]]
        local = (rng.random(len(free)) < _LOCAL_SHARE) & (high > low)
        point = rng.uniform(np.where(local, low, 0), np.where(local, high, edges[-1]))
        firm[free] = by_home[np.searchsorted(edges[1:-1], point, side="right")]
        rows = np.flatnonzero(np.isin(tender, tender[free], kind="table"))
        twice = pd.Series(tender[rows] * len(home) + firm[rows]).duplicated().to_numpy()
        not_outsider = rigged[rows] & ~of_ring[rows] & np.isin(firm[rows], ring)
        firm[rows[twice | not_outsider]] = -1
    return firm


def _names(prefix: str, count: int) -> pd.Series:
    return prefix + pd.Series(np.arange(1, count + 1)).astype("str").str.zfill(len(str(count)))


def _as_table(
    design: Design, bids: pd.DataFrame, tenders: pd.DataFrame, firms: pd.Series
) -> pd.DataFrame:
    style = STYLES[design.style]
    categories = pd.array([*style.categories, nuisances.NEW_CATEGORY], dtype="str")
    named = tenders[["tender_id", "deadline", "elapsed", "reserve_price", "procedure"]].assign(
        buyer=_names("Simulated buyer ", tenders["buyer"].max() + 1).array.take(tenders["buyer"]),
        region=pd.array(list(style.regions), dtype="str").take(tenders["region"]),
        category=categories.take(tenders["category"]),
        currency=style.currency,
    )
    # In order of name, so that a bid's row gives nothing away.
    bids = bids.take(np.argsort(bids["tender"] * len(firms) + bids["firm"])).reset_index(drop=True)
    table = named.take(bids["tender"]).reset_index(drop=True)
    table["bidder"] = firms.array.take(bids["firm"])
    table["price"] = nuisances.quoted(design, bids["price"], table)
    if design.unit_prices:
        rng = np.random.default_rng([design.seed, 24])
        table["bill"] = unit_prices.bills_of(bids, table["price"], rng)
    seconds = (bids["minutes"] * 60).round().astype(int)
    table["submitted_at"] = table["deadline"] - pd.to_timedelta(seconds, "s")
    return conform(table)

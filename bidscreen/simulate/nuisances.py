"""What changes honest markets. These functions edit their tables in place."""

import numpy as np
import pandas as pd

from bidscreen.simulate.design import Design

NEW_CATEGORY = "Maintenance"
_BESIDE_A_PLANT = 0.03
_MINUTES_PER_ENTRY = 2


def move_with_time(design: Design, tenders: pd.DataFrame, rng: np.random.Generator) -> None:
    """Drift, shocks and reforms. A change in the price level leaves the relative spread alone."""
    years = (tenders["deadline"] - tenders["deadline"].mean()).dt.days / 365.25
    year = pd.factorize(tenders["deadline"].dt.year)[0]
    of_spread, of_price = rng.standard_normal((2, year.max() + 1))[:, year]
    dearer = np.exp(design.price_drift * years + design.price_shocks * of_price)
    costs, estimates = (
        1 + design.cost_shock * ((years - lag) / 0.75).clip(0, 1) for lag in (0, 1.5)
    )
    later = tenders["elapsed"] >= 0.5
    estimates *= 1 + design.contingency * later
    dearer *= costs / estimates
    tenders["reserve_price"] *= estimates
    if design.nearest_plant:
        tenders["spread"] = _BESIDE_A_PLANT * tenders["level"]
    if design.reform:
        tenders["n_bids"] += 2 * later
        tenders["spread"] *= np.where(later, 1, 0.5)
    tenders["level"] *= dearer
    tenders["spread"] *= dearer * np.exp(design.drift * years + design.shocks * of_spread)


def shift_the_mix(
    design: Design, tenders: pd.DataFrame, category: int, rng: np.random.Generator
) -> None:
    """A kind of tender, with the given category, becomes common halfway through."""
    chance = design.mix_shift * np.where(tenders["elapsed"] < 0.5, 0.1, 1)
    new = rng.random(len(tenders)) < chance
    tenders.loc[new, "category"] = category
    tenders.loc[new, "reserve_price"] *= 3
    tenders.loc[new, "n_bids"] += 2
    tenders.loc[new, "level"] *= 1.1
    tenders.loc[new, "spread"] *= 0.4


def record_the_times(
    design: Design, bids: pd.DataFrame, tenders: pd.DataFrame, clients: np.ndarray
) -> None:
    """As an agent, a migration and a clerk leave them. The clerk also sets the estimate."""
    tender = bids["tender"].to_numpy()
    of_clerk = (tenders["buyer"] == tenders["buyer"].mode()[0]) & design.clerk
    for together in (bids["firm"].isin(clients), of_clerk.to_numpy()[tender]):
        sitting = bids[together].groupby("tender")["minutes"]
        entered = sitting.transform("first") + _MINUTES_PER_ENTRY * sitting.cumcount()
        bids.loc[together, "minutes"] = entered
    if design.clerk:
        best = bids.groupby("tender")["price"].min().where(of_clerk, 1)
        bids["price"] /= best.to_numpy()[tender]
        tenders["reserve_price"] = (tenders["reserve_price"] * best).round(2)
    old = bids[(tenders["elapsed"] < design.migrated).to_numpy()[tender]]
    earliest_first = old.sort_values(["tender", "minutes"], ascending=[True, False])["minutes"]
    bids.loc[old.sort_values(["tender", "price"]).index, "minutes"] = earliest_first.to_numpy()


def quoted(design: Design, share: pd.Series, tenders: pd.DataFrame) -> pd.Series:
    """The price in money, rounded and held to the floor. `tenders` has a row for each price."""
    price = share * tenders["reserve_price"]
    if design.round_digits < Design.round_digits:
        step = 10 ** (np.floor(np.log10(price)) + 1 - design.round_digits)
        price = (price / step).round() * step
    floor = design.floor * tenders["reserve_price"] * (tenders["elapsed"] >= design.floor_from)
    return price.clip(lower=floor).round(2)

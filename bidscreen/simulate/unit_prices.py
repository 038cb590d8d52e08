"""Bills that add up to the simulated bids: honest ones, with quotes passed on, and copies."""

import numpy as np
import pandas as pd

from bidscreen.bids import bills
from bidscreen.simulate.design import Design

# A usual rate for each. The first is a lump sum, and the buyer fixes the second.
_RATES = {
    "Site installation": np.inf, "Provisional sum": np.inf, "Overhead line": 180, "Masts": 5200,
    "Cable duct": 95, "Signal cable": 28, "Earthing": 340, "Lighting": 1450, "Fencing": 120,
    "Lookouts": 110, "Excavation": 42, "Spoil removal": 36, "Sub-base": 68, "Ballast": 85,
    "Sleepers": 160, "Rails": 210, "Rail welds": 480, "Tamping": 24, "Drainage": 140,
    "Concrete": 310, "Formwork": 75, "Reinforcement": 2100, "Platform edge": 520, "Asphalt": 190,
}  # fmt: skip
# Standard deviations of a log unit price: between honest rivals, and from a bill to its copy.
_HONEST, _COPIED = 0.45, 0.025
# One subcontractor quotes up to so many items, and this share of the firms pass the quote on.
_MOST_QUOTED, _PASS_IT_ON = 12, 0.6
_ONE_ESTIMATORS_TOTALS = 0.015


def choose_copies(
    design: Design,
    bids: pd.DataFrame,
    tenders: pd.DataFrame,
    clients: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Bids of one `source` have one bill. An estimator's `clients` get close totals too."""
    tender = bids["tender"].to_numpy()
    copying = tenders["ring_bids"] * (rng.random(len(tenders)) < design.ring_copies)
    covers = bids["place"] < copying.clip(upper=2).to_numpy()[tender]
    shared = bids["firm"].isin(clients) & ~tenders["collusive"].to_numpy()[tender]
    first = bids["price"][shared].groupby(tender[shared]).transform("first")
    bids.loc[shared, "price"] = first * rng.normal(1, _ONE_ESTIMATORS_TOTALS, len(first))
    bids["source"] = pd.factorize(np.where(covers | shared, -1 - tender, np.arange(len(bids))))[0]


def bills_of(bids: pd.DataFrame, price: pd.Series, rng: np.random.Generator) -> pd.Series:
    tender, source, total = (one.to_numpy() for one in (bids["tender"], bids["source"], price))
    items, place = len(_RATES), np.arange(len(_RATES))
    lowest = price.groupby(tender).transform("min").to_numpy()[:, None]
    usual = rng.dirichlet(np.full(items, 3), tender.max() + 1)[tender] * lowest
    quantity = np.maximum((usual / list(_RATES.values())).round(), 1)
    quoted = (place > 1) & (
        place < 2 + rng.integers(_MOST_QUOTED + 1, size=len(bids))[tender, None]
    )
    given = (place == 1) | (quoted & (rng.random(len(bids)) < _PASS_IT_ON)[source, None])
    noise = rng.normal(0, _HONEST, usual.shape)[source] + rng.normal(0, _COPIED, usual.shape)
    own = usual * np.exp(noise) * ~given
    own *= ((total - (usual * given).sum(axis=1)) / own.sum(axis=1))[:, None]
    unit_price = (np.where(given, usual, own) / quantity).round(2)
    unit_price[:, 0] = (total - (unit_price * quantity)[:, 1:].sum(axis=1)).round(2)
    rows = {"quantity": quantity.ravel(), "unit_price": unit_price.ravel()}
    names = pd.array(list(_RATES), "str").take(np.tile(place, len(bids)))
    return bills.from_rows(
        pd.DataFrame(rows).assign(item=names), pd.Series(bids.index.repeat(items))
    )

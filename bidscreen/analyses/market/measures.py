"""What the tests need to know of each tender, worked out once for the whole dataset."""

from functools import partial
from operator import call

import numpy as np
import pandas as pd

from bidscreen import parallel
from bidscreen.analyses.market import bid_order, missing_bids, mix
from bidscreen.bids.award_rules import AUCTION, HIGHEST, LOWEST
from bidscreen.bids.market import Market

Columns = dict[str, np.ndarray]

# Bids closer than this count as this close, or their logarithm would swamp the rest.
_LEAST_SPREAD = 0.001


def measure(market: Market) -> pd.DataFrame:
    """A row per tender, blank where a measure does not apply.

    day: days since 1970.
    spread, price_level: the bids' coefficient of variation; the winning over the reserve price.
    spread_mix, price_level_mix: how much of its logarithm is due to the kind of tender.
    floor: the share of the reserve price below which bids could not go.
    runner_up_place: see `missing_bids.places`. winner_first: see `bid_order.winner_first`.
    """
    tenders, bids = market.tenders, market.bids
    rule = tenders["award_rule"]
    table = pd.DataFrame(
        {
            "day": (tenders["date"] - pd.Timestamp(0)).dt.days.astype(float),
            "spread": spread(bids["tender"].to_numpy(), bids["price"].to_numpy(), len(tenders)),
            "price_level": tenders["winning_price"] / tenders["reserve_price"],
            "floor": tenders["floor_price"] / tenders["reserve_price"],
        }
    )
    # Bids in an open auction answer each other, and in a sale a high price is a good one.
    table.loc[rule == AUCTION, "spread"] = np.nan
    table.loc[rule == HIGHEST, ["price_level", "floor"]] = np.nan
    clear = tenders["n_at_floor"] == 0
    free = (rule.isin([LOWEST, HIGHEST]) & clear).to_numpy()
    kinds = mix.kinds(market)

    def due_to_mix(name: str) -> np.ndarray:
        # A floor hides the differences between kinds, so they are learnt from the other tenders.
        return mix.effects(
            logarithm(table[name].where(clear).to_numpy()), table["day"], kinds[name]
        )

    added = {f"{name}_mix": partial(due_to_mix, name) for name in kinds} | {
        "runner_up_place": partial(missing_bids.places, market, free),
        "winner_first": partial(bid_order.winner_first, market, free),
    }
    return table.assign(**dict(zip(added, parallel.each(call, added.values()), strict=True)))


def logarithm(values: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(values, _LEAST_SPREAD))


def spread(tender: np.ndarray, price: np.ndarray, tenders: int) -> np.ndarray:
    count = np.bincount(tender, minlength=tenders)
    mean = np.bincount(tender, price, tenders) / np.maximum(count, 1)
    squares = np.bincount(tender, (price / mean[tender] - 1) ** 2, tenders)
    return np.sqrt(squares / np.where(count > 1, count - 1, np.nan))

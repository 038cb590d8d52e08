"""What the tests need to know of each tender, worked out once for the whole dataset."""

from functools import partial
from operator import call

import numpy as np
import pandas as pd
from scipy import sparse

from bidscreen import parallel
from bidscreen.analyses.indexing import dummies
from bidscreen.analyses.market import bid_order, identical_bids, missing_bids
from bidscreen.bids.award_rules import AUCTION, HIGHEST, LOWEST
from bidscreen.bids.market import Market

Columns = dict[str, np.ndarray]

# Bids closer than this count as this close, or their logarithm would swamp the rest.
_LEAST_SPREAD = 0.001
_SIZES, _SIZES_DIFFER = 8, 2
_QUARTER = 365.25 / 4
# An effect is shrunk as if its kind had so many more tenders that were just average.
_SHRINKAGE = 10.0
# The same for the change from one quarter to the next.
_STEADINESS = 60.0
# More bids lower the winning price. They widen the measured spread only while they are few.
_BIDS_FOR_PRICE = [2, 3, 4, 5, 6, 8, 11, 16]
_BIDS_FOR_SPREAD = [3, 4, 5]


def measure(market: Market) -> pd.DataFrame:
    """A row per tender, blank where a measure does not apply.

    day: days since 1970.
    spread, price_level: the bids' coefficient of variation; the winning over the reserve price.
    spread_mix, price_level_mix: how much of its logarithm is due to the kind of tender.
    floor: the share of the reserve price below which bids could not go.
    runner_up_place: see `missing_bids.places`. winner_first: see `bid_order.winner_first`.
    all_identical: see `identical_bids.all_identical`.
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
    kinds = _kinds(market)

    def due_to_mix(name: str) -> np.ndarray:
        # A floor hides the differences between kinds, so they are learnt from the other tenders.
        return _mix_effects(
            logarithm(table[name].where(clear).to_numpy()), table["day"], kinds[name]
        )

    added = {f"{name}_mix": partial(due_to_mix, name) for name in kinds} | {
        "runner_up_place": partial(missing_bids.places, market, free),
        "winner_first": partial(bid_order.winner_first, market, free),
        "all_identical": partial(
            identical_bids.all_identical, market, (clear & (rule != AUCTION)).to_numpy()
        ),
    }
    return table.assign(**dict(zip(added, parallel.each(call, added.values()), strict=True)))


def logarithm(values: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(values, _LEAST_SPREAD))


def spread(tender: np.ndarray, price: np.ndarray, tenders: int) -> np.ndarray:
    count = np.bincount(tender, minlength=tenders)
    mean = np.bincount(tender, price, tenders) / np.maximum(count, 1)
    squares = np.bincount(tender, (price / mean[tender] - 1) ** 2, tenders)
    return np.sqrt(squares / np.where(count > 1, count - 1, np.nan))


def _kinds(market: Market) -> dict[str, list[np.ndarray]]:
    """For each measure, the ways in which tenders differ, each as a code per tender."""
    tenders = market.tenders
    names = ("category", "procedure", "region", "buyer", "currency", "award_rule")
    shared = [pd.factorize(tenders[name], use_na_sentinel=False)[0] for name in names]
    size = tenders["reserve_price"].fillna(tenders["lowest_price"])
    # Amounts that are all much alike are prices per unit, which a cartel moves, and no sizes.
    if size.quantile(0.9) > _SIZES_DIFFER * size.quantile(0.1):
        shared.append(np.ceil(size.rank(pct=True).fillna(0).to_numpy() * _SIZES).astype(int))
    return {
        "spread": [*shared, np.digitize(tenders["n_bids"], _BIDS_FOR_SPREAD)],
        "price_level": [*shared, np.digitize(tenders["n_bids"], _BIDS_FOR_PRICE)],
    }


def _mix_effects(values: np.ndarray, day: pd.Series, kinds: list[np.ndarray]) -> np.ndarray:
    """The sum of each tender's effects in a ridge regression on its kinds and its quarter.

    Tenders without a value get theirs from the others.

    With the quarter in the fit, kinds are compared at the same time, and a true break is not
    taken for a difference between them. Where one kind wholly replaces another the two cannot be
    told apart, and the penalties give the change on that date to the kinds.
    """
    # It takes a tenth of a second, which commands that test no market are spared.
    from scipy.sparse.linalg import cg

    known = np.isfinite(values) & day.notna().to_numpy()
    varying = [code for code in kinds if known.any() and np.ptp(code[known])]
    if not varying:
        return np.zeros(len(values))
    quarter, quarters = pd.factorize((day // _QUARTER).where(known), sort=True)
    design = dummies(*varying, quarter.clip(min=0))
    fitted, of_kinds = design if known.all() else design[known], design.shape[1] - len(quarters)
    target = np.clip(values[known], *np.quantile(values[known], [0.01, 0.99]))
    normal = fitted.T @ fitted + _penalties(of_kinds, len(quarters))
    scaling = sparse.diags_array(1 / normal.diagonal())
    solution, unfinished = cg(normal, fitted.T @ (target - target.mean()), M=scaling, atol=1e-9)
    if unfinished:
        raise ArithmeticError("The fit of the mix of tenders did not converge.")
    solution[of_kinds:] = 0
    return design @ solution


def _penalties(kinds: int, quarters: int) -> sparse.sparray:
    each = sparse.eye_array(quarters, format="csr")
    change = each[1:] - each[:-1]
    return sparse.block_diag(
        [_SHRINKAGE * sparse.eye_array(kinds), _STEADINESS * change.T @ change]
    )

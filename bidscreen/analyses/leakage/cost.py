"""What leakage costs: how much less prices fall below the reserve price where bids leaked."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.analyses.indexing import Z_95
from bidscreen.analyses.leakage import characteristics, share
from bidscreen.analyses.leakage.finishes import CLOSE
from bidscreen.analyses.leakage.result import Fit
from bidscreen.bids.market import Market
from bidscreen.bids.schema import OF_BASE

FEWEST_TENDERS = 100
_LARGEST_FIELD = 8
_ROWS_FOR_VIF = 20_000
_MOST_STOOD_FOR = 2
_AMOUNTS = ["excess", "low", "high"]

AS_SHARE = "Price fall as a share of the reserve"
WITH_REGION = "The same, within each region"
IN_MONEY = "Price fall in money"


@dataclass(frozen=True, eq=False)
class Cost:
    """regression: `term`, `coefficient`, `low`, `high` and `vif`; the probability comes first.
    by_comparison: a row per `currency`, with sales (`highest_wins`) apart: `tenders`, `spend`, and
        the `excess` with `low` and `high`, also as shares of the spend (`excess_share` and so on).
        In sales, the excess is revenue lost. Bids that are percentages have only the shares.
        It needs no probabilities; see `_by_comparison`.
    by_regression: the same for each `variant` of the regression, with its `coefficient`.
    """

    tenders: int
    regression: pd.DataFrame
    by_regression: pd.DataFrame
    by_comparison: pd.DataFrame


def assess(market: Market, probability: pd.Series, fit: Fit, selected: np.ndarray) -> Cost | None:
    """For the currencies in which enough tested tenders have a reserve price; None if none."""
    columns = ["currency", "highest_wins", "region", "reserve_price", "winning_price", "n_bids"]
    table = market.tenders[columns].assign(
        fall=characteristics.price_fall(market), probability=probability
    )
    table = table[selected].dropna(subset=["fall", "probability"]).fillna({"currency": ""})
    # Amounts add up only within an account. A seller gains what is bid above the reserve.
    accounts = table.groupby(["currency", "highest_wins"])
    gain = table["winning_price"] / table["reserve_price"] - 1
    table = table.assign(
        account=accounts.ngroup(),
        level=1 - table["fall"],
        fall=table["fall"].mask(table["highest_wins"], gain),
    )[accounts["fall"].transform("size") >= FEWEST_TENDERS]
    if table["probability"].nunique() < 2:
        return None
    controls = _controls(table)
    regression = _regress(table, controls)
    return Cost(
        tenders=len(table),
        regression=regression,
        by_regression=_with_shares(_by_regression(table, controls)),
        by_comparison=_with_shares(_by_comparison(table, controls, fit)),
    )


def _controls(table: pd.DataFrame) -> pd.DataFrame:
    """The reserve price is taken against its account's usual one."""
    size = np.log(table["reserve_price"])
    size -= size.groupby(table["account"]).transform("mean")
    fields = pd.get_dummies(
        table["n_bids"].clip(upper=_LARGEST_FIELD), drop_first=True, dtype=float
    )
    fields.columns = [f"{n} or more bids" if n == _LARGEST_FIELD else f"{n} bids" for n in fields]
    varying = {"Log of the reserve price": size} if size.std() > 1e-6 else {}
    kind = table["highest_wins"].map({True: "Sales ", False: "Purchases "})
    accounts = pd.get_dummies(kind + table["currency"], drop_first=True, dtype=float)
    return pd.DataFrame(varying, index=table.index).join([fields, accounts]).assign(Constant=1.0)


def _regress(table: pd.DataFrame, controls: pd.DataFrame) -> pd.DataFrame:
    from statsmodels.regression.linear_model import OLS
    from statsmodels.stats.outliers_influence import variance_inflation_factor

    terms = pd.concat([table["probability"].rename("Probability of a leak"), controls], axis=1)
    fitted = OLS(table["fall"], terms).fit(cov_type="HC1")
    sample = (terms / terms.abs().max()).to_numpy()[:: len(terms) // _ROWS_FOR_VIF + 1]
    factors = [variance_inflation_factor(sample, k) for k in range(sample.shape[1] - 1)]
    low, high = fitted.conf_int().to_numpy().T
    columns = {"term": list(terms), "coefficient": fitted.params.to_numpy(), "low": low}
    return pd.DataFrame(columns | {"high": high, "vif": [*factors, np.nan]})


def _spend(table: pd.DataFrame) -> pd.DataFrame:
    return table.groupby("account").agg(
        currency=("currency", "first"),
        highest_wins=("highest_wins", "first"),
        tenders=("winning_price", "size"),
        spend=("winning_price", "sum"),
    )


def _with_shares(found: pd.DataFrame) -> pd.DataFrame:
    shares = found[_AMOUNTS].div(found["spend"], axis=0).add_suffix("_share")
    found.loc[found["currency"] == OF_BASE, ["spend", *_AMOUNTS]] = np.nan
    return found.join(shares)


def _by_regression(table: pd.DataFrame, controls: pd.DataFrame) -> pd.DataFrame:
    """The paper's figures: predicted prices, less those with every probability set to zero."""
    exposed = (table["probability"] * table["reserve_price"]).groupby(table["account"]).sum()
    variants = {AS_SHARE: _effect(table, controls)}
    if table["region"].nunique() > 1:
        variants[WITH_REGION] = _effect(table, controls, within="region")
    spend = _spend(table)
    found = [_excess(spend, name, effect, exposed) for name, effect in variants.items()]
    money = table.assign(fall=table["fall"] * table["reserve_price"])
    for account, own in money[money["currency"] != OF_BASE].groupby("account"):
        effect = _effect(own, controls.loc[own.index])
        found.append(_excess(spend.loc[[account]], IN_MONEY, effect, own["probability"].sum()))
    return pd.concat(found, ignore_index=True)


def _excess(
    spend: pd.DataFrame, variant: str, effect: tuple[float, float], exposed: pd.Series | float
) -> pd.DataFrame:
    coefficient, error = effect
    excess, reach = -coefficient * exposed, Z_95 * error * exposed
    limits = {"excess": excess, "low": excess - reach, "high": excess + reach}
    return spend.assign(variant=variant, coefficient=coefficient, **limits)


def _effect(
    table: pd.DataFrame, controls: pd.DataFrame, within: str | None = None
) -> tuple[float, float]:
    """The probability's coefficient and its robust error. Taking off each group's means gives
    what a term per group would, however many there are (Frisch, Waugh and Lovell)."""
    columns = pd.concat([table[["fall", "probability"]], controls], axis=1)
    if within:
        columns -= columns.groupby(table[within], dropna=False).transform("mean")
    own, others = np.hsplit(columns.to_numpy(), [2])
    fall, probability = (own - others @ np.linalg.lstsq(others, own)[0]).T
    variation = probability @ probability or np.nan
    slope = probability @ fall / variation
    return slope, np.linalg.norm(probability * (fall - slope * probability)) / variation


def _by_comparison(table: pd.DataFrame, controls: pd.DataFrame, fit: Fit) -> pd.DataFrame:
    """Honest close wins are dear too, and the probability is built from the margin, so the
    regression charges their prices to leakage. Here the close wins in which the runner-up came
    later stand in for the honest ones, and their prices are taken off."""
    slopes = np.linalg.lstsq(controls.T @ controls, controls.T @ table["fall"])[0]
    comparisons = fit.fair.counted(fit.comparisons[fit.comparisons["tender"].isin(table.index)])
    rows = table.assign(dearer=controls @ slopes - table["fall"]).loc[comparisons["tender"]]
    spend, model = _spend(table), fit.fair.likely
    in_account = rows["account"].to_numpy() == spend.index.to_numpy()[:, None]
    # Beside the reserve and not the price, or the cheapest leaks would drop out.
    level = table["level"]
    level = (level / level.groupby(table["account"]).transform("median")).loc[rows.index]
    gap, odds = comparisons["margin"].to_numpy() * level.to_numpy(), model.odds(comparisons)
    windows = [in_account * (gap < limit) for limit in (max(model.wide / 2, CLOSE), model.wide)]
    (closest, error), (narrow, _) = (
        share.weighted_count(comparisons, model, odds, window * rows["dearer"].to_numpy())
        for window in windows
    )
    closest_leaks, leaks = (window @ share.excess(comparisons, odds) for window in windows)
    # Honest lateness tilts the prices more as the gap grows. So only the closest wins are priced
    # and stand for all leaks, and the interval allows for what the wider ones would change.
    noise = np.sqrt(spend["tenders"].to_numpy())
    stand_for = ((leaks + noise) / (closest_leaks.clip(0) + noise)).clip(1, _MOST_STOOD_FOR)
    total = closest * stand_for
    error = np.hypot(error * stand_for, (narrow - total) / 2)
    # Leaked tenders are part of the average that they are compared with.
    scale = table.groupby("account")["reserve_price"].sum() / (spend["tenders"] - leaks).clip(1)
    excess, reach = total * scale, Z_95 * error * scale
    found = spend.assign(excess=excess, low=excess - reach, high=excess + reach)
    return found.reset_index(drop=True)

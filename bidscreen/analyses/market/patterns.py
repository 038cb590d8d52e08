"""The tables behind the pictures of a market."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bidscreen.analyses.market import steps
from bidscreen.analyses.market.result import Assessment, MarketResult, MeasureName
from bidscreen.analyses.market.sentences import TESTS
from bidscreen.bids.market import Market

SUSPECT, OTHER, ALL = "Suspect period", "Other times", "All tenders"
_FEWEST_IN_A_PERIOD = 5
_MOST_PERIODS = 40


def sides(result: MarketResult, selected: np.ndarray) -> dict[str, np.ndarray]:
    """Masks of the selected tenders: in the suspect period and outside it, or else all."""
    suspicion = result.whole.suspicion
    if suspicion is None or not suspicion.dated:
        return {ALL: selected}
    inside = np.bincount(suspicion.tenders, minlength=len(selected)) > 0
    return {SUSPECT: inside, OTHER: selected & ~inside & result.measures["day"].notna().to_numpy()}


def over_time(result: MarketResult, selected: np.ndarray, measure: MeasureName) -> pd.DataFrame:
    """The quartiles of a measure by month, quarter, half-year or year, at each one's mean date."""
    known = result.measures.loc[selected, ["day", measure]].dropna()
    months = known["day"].to_numpy().astype("datetime64[D]").astype("datetime64[M]").astype(int)
    most = min(len(known) / steps.FEWEST, _MOST_PERIODS)
    step = next((step for step in (1, 3, 6) if len(np.unique(months // step)) <= most), 12)
    periods = known.groupby(months // step)
    table = pd.DataFrame(
        {
            "date": pd.to_datetime(periods["day"].mean().round(), unit="D"),
            "tenders": periods.size(),
            "low": periods[measure].quantile(0.25),
            "median": periods[measure].median(),
            "high": periods[measure].quantile(0.75),
        }
    )
    return table[table["tenders"] >= _FEWEST_IN_A_PERIOD]


def runner_up_places(result: MarketResult, selected: np.ndarray) -> pd.DataFrame:
    place = result.measures["runner_up_place"].to_numpy()
    values = {name: place[side] for name, side in sides(result, selected).items()}
    # Just past each fifth, since a place on an edge belongs to the fifth below.
    return _shares(values, np.append(0, np.linspace(0.2, 1, 5) + 1e-9))


def distances(market: Market, result: MarketResult, selected: np.ndarray) -> pd.DataFrame:
    """How far each bid lay from its best rival, in the tenders tested for missing bids."""
    tender, price = (market.bids[name].to_numpy() for name in ("tender", "price"))
    lowest = market.tenders["lowest_price"].to_numpy()
    above = price > lowest[tender]
    runner_up = np.full(len(lowest), np.nan)
    np.fmin.at(runner_up, tender[above], price[above])
    tested = selected & (result.measures["runner_up_place"] > 0).to_numpy()
    if not tested.any():
        return pd.DataFrame()
    winning, losing = lowest / runner_up - 1, price / lowest[tender] - 1
    values = {
        name: np.append(winning[side & tested], losing[(side & tested)[tender] & above])
        for name, side in sides(result, selected).items()
    }
    reach = -3 * np.median(winning[tested])
    return _shares(values, np.linspace(-reach, reach, 26))


def against_the_estimate(
    market: Market, result: MarketResult, selected: np.ndarray
) -> pd.DataFrame:
    tender = market.bids["tender"].to_numpy()
    share = market.bids["amount"].to_numpy() / market.tenders["reserve_price"].to_numpy()[tender]
    known = share[selected[tender] & np.isfinite(share)]
    if not len(known):
        return pd.DataFrame()
    low, high = np.clip(np.quantile(known, [0.01, 0.99]), 0, 3)
    low, high = min(low, 0.98), max(high, 1.02)
    width = next((step for step in (0.005, 0.01, 0.02) if (high - low) / step <= 60), 0.05)
    # Centred on round shares, where floors and bids at the estimate lie.
    edges = (np.arange(round(low / width), round(high / width) + 2) - 0.5) * width
    return _shares(
        {name: share[side[tender]] for name, side in sides(result, selected).items()}, edges
    )


def of_parts(parts: Sequence[Assessment], standing_out: Sequence[Assessment] = ()) -> pd.DataFrame:
    def row(part: Assessment) -> dict[str, object]:
        found = part.suspicion
        signs = [
            TESTS[name].sign for name, test in part.tests.items() if test.verdict == "evidence"
        ]
        result = (
            "Evidence" if part in standing_out else "Could be chance" if found else "No evidence"
        )
        return {
            "field": part.field,
            "kind": part.kind_of_part.capitalize(),
            "name": part.name,
            "tenders": part.tenders,
            "result": result,
            "signs": ", ".join(signs),
            "period": found.when if found and found.dated else "",
            "p_value": part.p_value,
        } | {f"{name}_p_value": test.p_value for name, test in part.tests.items()}

    return pd.DataFrame(map(row, parts))


def _shares(values: dict[str, np.ndarray], edges: np.ndarray) -> pd.DataFrame:
    """A row per bin, named by its centre, and a column for each side that has any value."""
    known = {name: one[np.isfinite(one)] for name, one in values.items()}
    shares = {
        name: np.histogram(one, edges)[0] / len(one) for name, one in known.items() if len(one)
    }
    return pd.DataFrame(shares, index=(edges[1:] + edges[:-1]) / 2)

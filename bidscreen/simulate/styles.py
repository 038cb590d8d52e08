"""The two kinds of market, set to resemble the papers' descriptive tables."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.simulate.design import Design

# Relative numbers of tenders. Zurich, Vaud and Ticino lead, as in the cartel paper.
CANTONS = {
    "Zürich": 261, "Vaud": 132, "Ticino": 125, "Bern": 105, "Aargau": 95, "Luzern": 62,
    "St. Gallen": 58, "Genève": 45, "Solothurn": 42, "Valais": 40, "Fribourg": 36, "Thurgau": 32,
    "Basel-Landschaft": 30, "Neuchâtel": 28, "Schwyz": 24, "Zug": 20, "Uri": 18,
    "Basel-Stadt": 16, "Graubünden": 12, "Jura": 10, "Glarus": 8, "Schaffhausen": 7,
}  # fmt: skip
OBLASTS = {
    "Moscow Oblast": 14, "Sverdlovsk Oblast": 9, "Krasnodar Krai": 9, "Tatarstan": 8,
    "Bashkortostan": 8, "Rostov Oblast": 7, "Chelyabinsk Oblast": 6, "Samara Oblast": 6,
    "Novosibirsk Oblast": 6, "Krasnoyarsk Krai": 6, "Perm Krai": 5, "Irkutsk Oblast": 5,
    "Omsk Oblast": 4, "Saratov Oblast": 4, "Voronezh Oblast": 4, "Tyumen Oblast": 3,
    "Khabarovsk Krai": 3, "Arkhangelsk Oblast": 3, "Komi Republic": 2, "Sakha Republic": 2,
}  # fmt: skip
# Tenders with 2 to 9 bidders in the leakage paper's Table 2.
QUOTATION_BIDDERS = np.array([359_588, 137_945, 64_297, 33_404, 18_362, 10_405, 6_122, 3_898])


@dataclass(frozen=True)
class Style:
    currency: str
    regions: dict[str, int]
    categories: tuple[str, ...]
    first_day: str
    days: int
    tenders_per_buyer: int


STYLES = {
    "quotations": Style(
        "RUB", OBLASTS, ("Food", "Medical supplies", "Repairs", "Office", "Fuel"),
        "2014-01-13", 1530, 100,
    ),
    "railway": Style(
        "CHF", CANTONS, ("Track", "Stations", "Civil engineering"), "2016-01-11", 2170, 50
    ),
}  # fmt: skip


def draw_terms(design: Design, rng: np.random.Generator) -> pd.DataFrame:
    """Per tender: its size and procedure, and where bids lie as a share of the reserve price."""
    draw = _quotations if design.style == "quotations" else _railway
    return draw(design.tenders, rng)


def _quotations(count: int, rng: np.random.Generator) -> pd.DataFrame:
    level = 0.42 + 0.56 * rng.beta(1.5, 1.2, count)
    return pd.DataFrame(
        {
            "n_bids": 2 + rng.choice(8, count, p=QUOTATION_BIDDERS / QUOTATION_BIDDERS.sum()),
            "procedure": "Request for quotations",
            "reserve_price": np.round(5_000 + 495_000 * rng.beta(0.65, 1.05, count), -2),
            "level": level,
            "spread": 0.09,
        }
    )


def _railway(count: int, rng: np.random.Generator) -> pd.DataFrame:
    is_open = rng.random(count) < 310 / 1206
    median = np.where(is_open, 3_000_000, 410_000)
    level = rng.normal(1.0, 0.08, count).clip(0.7, 1.3)
    return pd.DataFrame(
        {
            "n_bids": 3 + rng.negative_binomial(1.5, 1.5 / (1.5 + np.where(is_open, 1.68, 0.73))),
            "procedure": np.where(is_open, "Open", "On invitation"),
            "reserve_price": np.round(median * rng.lognormal(0, 1.15, count) + 5_000, -3),
            "level": level,
            "spread": level * (0.14 * rng.lognormal(0, 0.35, count)).clip(max=0.3),
        }
    )

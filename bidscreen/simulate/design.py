"""What can be set about a made-up market."""

from dataclasses import dataclass
from typing import Any, Literal

from bidscreen.errors import InputError

MOST_TENDERS = 10_000_000
_SHARES = (
    "leak_share", "leak_last", "leaking_buyers", "ring_incomplete", "ring_together",
    "cartel_share", "cartel_from", "cartel_follows", "shocks", "price_shocks", "mix_shift",
    "floor", "floor_from", "cost_shock", "contingency", "migrated", "nearest_plant",
    "ring_copies",
)  # fmt: skip

# What honest markets do that can pass for rigging, as changes to a design.
NUISANCES: dict[str, dict[str, Any]] = {
    "steady": {},
    "drift": {"drift": 0.08, "price_drift": -0.015},
    "yearly shocks": {"shocks": 0.1, "price_shocks": 0.03},
    "changing mix": {"mix_shift": 0.8},
    "round prices": {"round_digits": 2},
    "floor": {"floor": 0.9},
    "new floor": {"floor": 0.95, "floor_from": 0.5},
    "all at once": {
        "drift": 0.04, "price_drift": -0.01, "shocks": 0.1, "price_shocks": 0.03,
        "mix_shift": 0.6, "round_digits": 3, "floor": 0.85, "floor_from": 0.3,
    },
}  # fmt: skip
# Honest markets that pass a test against chance, each for one ordinary cause.
LOOK_ALIKES: dict[str, dict[str, Any]] = {
    "cost shock": {"cost_shock": 0.2},
    "contingency": {"contingency": 0.1},
    "clerk": {"clerk": True},
    "bidding agent": {"agent_clients": 5},
    "migration": {"migrated": 0.4},
    "reform": {"reform": True},
    "nearest plant": {"nearest_plant": 0.08},
    "shared estimator": {"unit_prices": True, "estimator_clients": 3},
}
# The samples that a newcomer opens, as changes to each style's design.
SAMPLES: dict[str, dict[str, Any]] = {
    "railway": {"cartel_share": 0.9, "cartel_until": 0.3, "ring_tenders": 50}
    | {"unit_prices": True, "links": True},
    "quotations": {},
}


@dataclass(frozen=True)
class Design:
    """The defaults are those of the quotations style.

    leak_share: share of tenders won by a firm that saw its rivals' bids.
    leak_last: share of those in which it also bid after every rival.
    leaking_buyers: share of buyers that the leaks come from; raised if they hold too few tenders.
    confounding: correlation of low cost and late submission among honest bidders.
    firms: how many; by default one for every eight tenders.
    activity_skew: the k-th busiest firm bids in proportion to 1 / k ** activity_skew.
    ring_tenders: tenders rigged by a ring of `ring_size` firms.
    ring_incomplete: share of those in which honest outsiders bid too.
    ring_together: share of those in which the members send their bids within minutes.
    ring_way: the members bid "covers" above the chosen winner, all bid an "identical" price, or
        leave the tender to the chosen winner and stay "away".
    cartel_share: share of tenders in which all bidders collude, whoever they are. It holds from
        `cartel_from` to `cartel_until` (shares of the market's time), in `cartel_category` if set.
    cartel_follows: share of those in which the chosen winner sends its bid first.
    drift, price_drift: yearly change in the logarithm of the spread, and of the price level.
    shocks, price_shocks: standard deviation of each calendar year's own effect on the same.
    mix_shift: share of the second half's tenders that are of a new kind: larger, dearer, with
        more bidders and closer bids. The first half has a tenth as many.
    round_digits: prices are rounded to so many significant digits.
    floor: the lowest share of the reserve price that can be bid, from `floor_from` on.
    cost_shock: halfway, costs rise by this share in nine months. Estimates follow 18 months later.
    contingency: from halfway, estimates are raised by this share.
    clerk: the busiest buyer enters the best bid as its estimate, and keys all bids in together.
    agent_clients: so many busy firms of one region have an agent send their bids together.
    migrated: share of the time, from the start, in which the bids' times follow their rank.
    reform: from halfway, tenders have two more bids and twice the spread.
    nearest_plant: bids vary by 3%, and in each tender another firm is cheaper by this share.
    unit_prices: bids have pay items, and many rivals pass on one subcontractor's quote.
    ring_copies: share of the ring's tenders in which a cover copies the chosen winner's bill.
    estimator_clients: one estimator prices the bills of so many busy firms of one region.
    links: firms have a register and bids an IP address. They link a ring, and some honest firms.
    """

    style: Literal["quotations", "railway"] = "quotations"
    tenders: int = 10_000
    seed: int = 0
    leak_share: float = 0.09
    leak_last: float = 1.0
    leaking_buyers: float = 0.3
    costs: Literal["normal", "uniform", "skewed"] = "normal"
    confounding: float = 0.12
    firms: int | None = None
    activity_skew: float = 0.9
    ring_size: int = 4
    ring_tenders: int = 0
    ring_incomplete: float = 0.25
    ring_together: float = 0.5
    ring_way: Literal["covers", "identical", "away"] = "covers"
    cartel_share: float = 0.0
    cartel_from: float = 0.0
    cartel_until: float = 1.0
    cartel_category: str | None = None
    cartel_follows: float = 0.0
    drift: float = 0.0
    price_drift: float = 0.0
    shocks: float = 0.0
    price_shocks: float = 0.0
    mix_shift: float = 0.0
    round_digits: int = 15
    floor: float = 0.0
    floor_from: float = 0.0
    cost_shock: float = 0.0
    contingency: float = 0.0
    clerk: bool = False
    agent_clients: int = 0
    migrated: float = 0.0
    reform: bool = False
    nearest_plant: float = 0.0
    unit_prices: bool = False
    ring_copies: float = 0.4
    estimator_clients: int = 0
    links: bool = False

    def __post_init__(self) -> None:
        limits = dict.fromkeys(_SHARES, (0, 1)) | {
            "cartel_until": (self.cartel_from, 1),
            "drift": (-0.3, 0.3),
            "price_drift": (-0.3, 0.3),
            "round_digits": (2, 15),
            "tenders": (1, MOST_TENDERS),
            "seed": (0, 2**32),
            "confounding": (-1, 1),
            "firm_count": (30, MOST_TENDERS),
            "activity_skew": (0, 2),
            "ring_size": (2, 12),
            "agent_clients": (0, 12),
            "estimator_clients": (0, 12 * self.unit_prices),
            "ring_tenders": (0, self.tenders),
        }
        for name, (low, high) in limits.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"The {name.replace('_', ' ')} must be from {low} to {high:,}.")
        if self.costs not in ("normal", "uniform", "skewed"):
            raise InputError("Costs must be normal, uniform or skewed.")
        if self.ring_way not in ("covers", "identical", "away"):
            raise InputError("The ring's way must be covers, identical or away.")
        if self.leak_count + self.ring_tenders > self.tenders:
            raise InputError("Leaked and ring tenders together exceed the number of tenders.")

    @property
    def firm_count(self) -> int:
        return self.firms or max(40, self.tenders // 8)

    @property
    def leak_count(self) -> int:
        return round(self.leak_share * self.tenders)


def design_for(style: str, **changes: Any) -> Design:
    """Quotations have leaks and no ring. Railway works have a ring and no leaks."""
    if style == "quotations":
        return Design(**changes)
    if style != "railway":
        raise InputError("The style must be quotations or railway.")
    tenders = changes.get("tenders", 1_200)
    defaults = {"tenders": tenders, "leak_share": 0.0, "ring_tenders": tenders // 60}
    return Design("railway", **defaults | changes)

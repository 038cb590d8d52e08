"""A register and IP addresses for made-up firms: a ring's links, honest ones, and look-alikes."""

import numpy as np
import pandas as pd

from bidscreen.bids.schema import SIMULATED_FIRM

_GATEWAY = "192.0.2.1"
# Shares of the bids that pass through the gateway, and of a ring's tenders sent from one desk.
_THROUGH_IT, _ONE_DESK = 0.15, 0.3
# What crowds of unrelated firms have in common, and how many firms do.
_CROWDS = [
    ("address", "Simulated Business Centre, Station Road 1", 16),
    ("owner", "Simulated State Holding", 12),
    ("director", "Simulated Accountant", 10),
    ("phone", "044 *** ** 00", 6),
    ("email", "n/a", 9),
]


def ids_of(firms: pd.Series) -> pd.Series:
    return firms.str.replace(SIMULATED_FIRM, "SIM-F")


def register_of(
    firms: pd.Series, ring: np.ndarray, busiest: np.ndarray, rng: np.random.Generator
) -> pd.DataFrame:
    """The honest links are among the `busiest` firms, so that they meet."""
    number = pd.Series(np.arange(len(firms)) + 1).astype("str")
    rows = pd.DataFrame(
        {
            "bidder": firms,
            "bidder_id": ids_of(firms),
            "owner": "Simulated Owner " + number,
            "director": "Simulated Director " + number,
            "address": "Simulated Street " + number + ", Simulated Town",
            "phone": "+41 44 " + number.str.zfill(7),
            "email": "office" + number + "@example.org",
            "bank_account": "SIM 4000 " + number.str.zfill(8),
        }
    )
    honest = np.setdiff1d(np.arange(len(firms)), ring)
    for column, value, count in _CROWDS:
        rows.loc[rng.choice(honest, count, replace=False), column] = value
    sisters, neighbours, (sold, kept) = np.split(
        rng.permutation(busiest[~np.isin(busiest, ring)][:20])[:7], [2, 5]
    )
    rows.loc[sisters, "owner"] = "Simulated Family Trust"
    rows.loc[neighbours, "address"] = "Simulated Yard 7, Simulated Town"
    more = [
        {"bidder": firms[sold], "owner": rows["owner"][kept], "until": "2012-06-30"},
    ]
    if len(ring):
        first, second, last = ring[[0, 1, -1]]
        rows.loc[[first, second], "owner"] = ["Simulated Holding North", "Simulated Holding South"]
        more += [
            {"bidder": one, "owner": "Simulated Principal"}
            for one in rows["owner"][[first, second]]
        ]
        rows.loc[ring[2:], "bank_account"] = rows["bank_account"][second].replace(" ", "")
        rows.loc[last, "phone"] = rows["phone"][first].replace("+41 ", "0")
    return pd.concat([rows, pd.DataFrame(more)], ignore_index=True)


def ip_addresses(
    bids: pd.DataFrame,
    firms: pd.Series,
    rigged: pd.Series,
    ring: np.ndarray,
    clients: np.ndarray,
    rng: np.random.Generator,
) -> pd.Series:
    """All are from the ranges for documentation. `rigged` marks the ids of the ring's tenders."""
    firm = pd.Index(firms).get_indexer(bids["bidder"])
    own = pd.Series([f"2001:db8:{n >> 16:x}:{n & 0xFFFF:x}::1" for n in range(len(firms))])
    sent = own.take(firm).set_axis(bids.index).mask(rng.random(len(bids)) < _THROUGH_IT, _GATEWAY)
    one_desk = bids["tender_id"].isin(rigged[rng.random(len(rigged)) < _ONE_DESK])
    sent = sent.mask(np.isin(firm, clients), "198.51.100.7")
    return sent.mask(one_desk & np.isin(firm, ring), "203.0.113.24")

"""The fields of a bid, declared once, and the typed table that holds them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

# The store's tables follow from the fields, and a quick check must not wait for pandas.
if TYPE_CHECKING:
    import pandas as pd

Kind = Literal["text", "number", "degrees", "moment", "day", "flag"]


@dataclass(frozen=True)
class Field:
    """`since` is the store format that brought it. New fields go last, as exports list them."""

    name: str
    label: str
    kind: Kind
    meaning: str
    of_tender: bool = False
    since: int = 1


FIELDS = {
    field.name: field
    for field in (
        Field("tender_id", "Tender", "text", "Bids with the same tender and lot compete"),
        Field("lot", "Lot", "text", "The part of a tender that is awarded on its own"),
        Field("price", "Price", "number", "The bid's total"),
        Field("bidder", "Bidder", "text", "The firm's name or id"),
        Field("buyer", "Buyer", "text", "The buyer's name or id", True),
        Field("submitted_at", "Submission time", "moment", "When the bid arrived"),
        Field("deadline", "Deadline", "moment", "When bidding closed", True),
        Field("date", "Date", "day", "The tender's date; the deadline where absent", True),
        Field("reserve_price", "Reserve price", "number", "The buyer's ceiling or estimate", True),
        Field("currency", "Currency", "text", "The currency of the price"),
        Field("region", "Region", "text", "Where the work is, as a name or ISO code", True),
        Field("category", "Category", "text", "What is bought", True),
        Field("procedure", "Procedure", "text", "How it is bought, such as open or invited", True),
        Field("status", "Status", "text", "Valid (the default), withdrawn or disqualified"),
        Field("won", "Awarded", "flag", "Whether this bid won; otherwise the lowest valid one did"),
        Field("collusive", "Known cartel", "flag", "A label for training, never for scoring", True),
        Field("members", "Joint bid members", "text", "The firms of a joint bid, separated by |"),
        Field("title", "Title", "text", "What the tender is called", True, since=2),
        Field("published_at", "Publication time", "moment", "When bidding opened", True, since=2),
        Field("floor_price", "Floor price", "number", "The lowest price accepted", True, since=2),
        Field("bidder_id", "Bidder id", "text", "The firm's registration number", since=2),
        Field(
            "award_rule",
            "Award rule",
            "text",
            "Lowest (the default), highest, scored or auction",
            True,
            since=2,
        ),
        Field("cancelled", "Cancelled", "flag", "Whether the tender was called off", True, since=2),
        Field("parent_buyer", "Parent body", "text", "What the buyer belongs to", True, since=4),
        Field("ip_address", "IP address", "text", "Where the bid was sent from", since=4),
        Field("submitted_by", "Sent by", "text", "The account or person that sent it", since=4),
        Field("latitude", "Latitude", "degrees", "How far north the tender is", True, since=4),
        Field("longitude", "Longitude", "degrees", "How far east the tender is", True, since=4),
        Field("bidder_address", "Bidder's address", "text", "As given with the bid", since=4),
        Field("bidder_phone", "Bidder's phone", "text", "As given with the bid", since=4),
        Field("bidder_email", "Bidder's e-mail", "text", "As given with the bid", since=4),
    )
}
# All that is kept of a bid. Its bill is no column of a file, but is made from rows: see bills.py.
KEPT = FIELDS | {"bill": Field("bill", "Pay items", "text", "With their unit prices", since=4)}


def of_kind(*kinds: Kind) -> list[str]:
    return [name for name, field in FIELDS.items() if field.kind in kinds]


MOMENTS = of_kind("moment")
REQUIRED = ("tender_id", "price")
# What a portal records of a bid's sender. Each may hold several values, separated by |.
SENDER = ("ip_address", "submitted_by", "bidder_address", "bidder_phone", "bidder_email")
# What a register says of a firm, and all of its columns with their types.
REGISTERED = ("owner", "director", "address", "phone", "email", "bank_account")
REGISTER = {
    **dict.fromkeys(["bidder", "bidder_id", *REGISTERED, "owner_id", "director_id"], "str"),
    **dict.fromkeys(["from", "until"], "datetime64[us]"),
}
TENDER_KEY = ["tender_id", "lot"]
RULED_OUT = ("withdrawn", "disqualified")
STATUSES = ("valid", *RULED_OUT)
AWARD_RULES = ("lowest", "highest", "scored", "auction")
MEMBER_SEPARATOR = "|"
SIMULATED_FIRM = "Simulated firm "

# The currency of a price that is a percentage of an unknown base.
OF_BASE = "%"

# Beside its fields, a bid remembers where it was read, so that it can be traced.
ORIGIN = {"file": "str", "row": "Int64"}
# Its id in the file is kept only so that a later file can be joined to it.
_TRACES = ORIGIN | {"bid_id": "str"}
COLUMNS = [*KEPT, *_TRACES]
# Rows that are in no bid. The reason is the code of a `Rejection`.
REJECTED = {**ORIGIN, "text": "str", "reason": "str", "detail": "str"}

_DTYPES = {
    "text": "str",
    "number": "float64",
    "degrees": "float64",
    "moment": "datetime64[us]",
    "day": "datetime64[us]",
    "flag": "boolean",
}


def conform(frame: pd.DataFrame) -> pd.DataFrame:
    """Give already parsed values every column and its type.

    Blanks are missing values, except that no lot is "" and no status is "valid".
    Times either all carry the dataset's time zone, or are all clock times without one.
    """
    import pandas as pd

    frame = frame.reset_index(drop=True)
    zone = time_zone(frame)
    dtypes: dict[str, object] = {name: _DTYPES[field.kind] for name, field in KEPT.items()}
    if zone:
        dtypes |= dict.fromkeys(MOMENTS, pd.DatetimeTZDtype("us", zone))
        # A column without any time is on no clock.
        frame = frame.drop(columns=[n for n in MOMENTS if n in frame and frame[n].isna().all()])
    table = pd.DataFrame(
        {
            name: frame[name].astype(dtype) if name in frame else _blank(len(frame), dtype)
            for name, dtype in (dtypes | _TRACES).items()
        },
        copy=False,
    )
    return table.fillna({"lot": "", "status": "valid"})


def _blank(rows: int, dtype: object) -> pd.Series:
    import pandas as pd

    return pd.Series(None, pd.RangeIndex(rows), dtype)


def time_zone(bids: pd.DataFrame) -> str | None:
    zones = (getattr(bids.dtypes.get(name), "tz", None) for name in MOMENTS)
    return next((str(zone) for zone in zones if zone is not None), None)


def is_export(header: Iterable[object]) -> bool:
    """Whether these are the columns that bidscreen exports, or that an earlier version did."""
    formats = {field.since for field in FIELDS.values()}
    exports = [[n for n, field in FIELDS.items() if field.since <= last] for last in formats]
    return list(header) in exports


def no_rejected_rows() -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(columns=list(REJECTED)).astype(REJECTED)

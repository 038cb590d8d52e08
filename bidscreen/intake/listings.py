"""What was read, as tables to hand on: the bids, and the rows that do not count."""

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from bidscreen.bids import bills, exclusions, rejections, schema
from bidscreen.bids.market import Market
from bidscreen.intake.table import RawTable, files_of
from bidscreen.intake.values import cells
from bidscreen.text import wording

TEMPLATE = [name for name in schema.FIELDS if name not in ("collusive", "members")]


def exported(bids: pd.DataFrame) -> pd.DataFrame:
    """Every field, in a form that reads back the same. Midnight must not become a bare day."""
    table = bids[list(schema.FIELDS)].astype(dict.fromkeys(schema.of_kind("flag"), "Int8"))
    moments = {name: moments_as_text(table[name]) for name in schema.MOMENTS}
    days = pa.array(table["date"]).cast(pa.date32(), safe=False)
    return table.assign(**moments, date=cells.of_arrow(days, table))


def pay_items(bids: pd.DataFrame) -> pd.DataFrame:
    items = bills.items_of(bids["bill"]).astype({"item": "str"})
    whose = bids[[*schema.TENDER_KEY, "bidder"]].take(items.pop("bill"))
    return whose.reset_index(drop=True).join(items)


def moments_as_text(moments: pd.Series) -> pd.Series:
    """Such as 2024-03-05 12:00:00+01:00. Through Arrow, since pandas writes them one by one."""
    clock = moments.dt.tz_localize(None).dt.as_unit("us")
    whole = (clock.dropna().dt.microsecond == 0).all()
    text = cells.of_arrow(pa.array(clock).cast(pa.timestamp("s" if whole else "us")), moments)
    if moments.dt.tz is None:
        return text
    minutes = (clock - moments.dt.tz_convert(None)) // pd.Timedelta(minutes=1)
    return text + cells.mapped(minutes, _offset)


def _offset(minutes: float) -> str:
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02.0f}:{abs(minutes) % 60:02.0f}"


def left_out(
    rejected: pd.DataFrame, market: Market, tables: Sequence[RawTable] = ()
) -> pd.DataFrame:
    """Rows that are no bid, and bids that do not count.

    Without their `tables`, the latter have their tender, lot, bidder and price as their text.
    """
    bids = market.excluded.join(market.tenders[schema.TENDER_KEY], on="tender")
    shown = bids[[*schema.TENDER_KEY, "bidder", "amount"]].astype("str").fillna("")
    text = cells.concatenated((shown[name] for name in shown), " | ")
    for table in files_of(tables):
        own = bids["file"] == table.name
        text[own] = table.original(bids["row"][own].to_numpy("int64")).to_numpy()
    bids = bids.assign(text=text, reason=exclusions.in_words(bids["reason"]))
    listed = pd.concat(
        [worded(rejected).assign(outcome="not a bid"), bids.assign(outcome="does not count")]
    )
    columns = [*schema.ORIGIN, "text", "reason", "outcome", *schema.TENDER_KEY, "bidder"]
    return listed[columns].sort_values(["file", "row"], kind="stable", ignore_index=True)


def worded(rejected: pd.DataFrame) -> pd.DataFrame:
    return rejected.assign(reason=rejections.in_words(rejected)).drop(columns="detail")


def not_counted(market: Market) -> str:
    reasons = exclusions.in_words(market.excluded["reason"]).value_counts()
    why = "; ".join(f"{reason}: {count:,}" for reason, count in reasons.items())
    return f"Kept, but not counted: {wording.count(reasons.sum(), 'bid')} ({why})." if why else ""

"""What kind of table this is: bids, a column per bidder, or details to be joined to bids."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from bidscreen.intake import mapping, unused
from bidscreen.intake.options import LABELS, Question, ReadOptions
from bidscreen.intake.shapes import bidder_columns
from bidscreen.intake.shapes.bidder_columns import Block
from bidscreen.intake.table import RawTable
from bidscreen.intake.values import cells, moments
from bidscreen.text import wording


@dataclass(frozen=True, eq=False)
class Layout:
    """wide: the columns of bidders' prices, if there is one per bidder.
    tender: the id of the one tender, in a table with no column for it.
    stated: the fields whose column the user named.
    blocks: each bidder's columns, in a tabulation of pay items.
    questions: what is open about the columns. The rest is then only a guess.
    """

    table: RawTable
    columns: mapping.Columns
    stated: frozenset[str]
    wide: list[str] | None = None
    tender: str | None = None
    blocks: list[Block] = field(default_factory=list)
    questions: tuple[Question, ...] = ()

    @property
    def of_bidders(self) -> list[str]:
        return self.wide or [name for block in self.blocks for name in block.columns.values()]

    def asking(self, *questions: Question) -> "Layout":
        return replace(self, questions=(*self.questions, *questions))

    @property
    def has_prices(self) -> bool:
        return self.wide is not None or bool(self.blocks) or _priced(self.columns)

    @property
    def unused(self) -> list[str]:
        taken = [*self.columns.values(), *self.of_bidders]
        return [column for column in self.table.header if column not in taken]

    def describe(self) -> list[str]:
        """Nothing to say where every column is named like its field."""
        used = [f"{LABELS[f]} from “{c}”" for f, c in self.columns.items() if f != c]
        return [
            *([f"Columns: {'; '.join(used)}."] if used else []),
            *([f"Not used: {wording.quoted(self.unused, 12)}."] if self.unused else []),
            *([f"Read as one tender, “{self.tender}”."] if self.tender else []),
        ]


def _priced(columns: mapping.Columns) -> bool:
    return "price" in columns or {"quantity", "unit_price"} <= set(columns)


def plan(tables: Sequence[RawTable], options: ReadOptions, needs_prices: bool) -> list[Layout]:
    mapping.check_stated(tables, options)
    mapped = [mapping.columns_of(table, options) for table in tables]
    named_bids = any(_priced(columns) and "bidder" in columns for columns in mapped)
    layouts = [
        _layout(table, columns, options, beside_bids=named_bids and "bidder" not in columns)
        for table, columns in zip(tables, mapped, strict=True)
    ]
    prices_elsewhere = not needs_prices or any(layout.has_prices for layout in layouts)
    return [_with_doubts(layout, prices_elsewhere) for layout in layouts]


def _with_doubts(layout: Layout, prices_elsewhere: bool) -> Layout:
    table, columns = layout.table, layout.columns
    adds = set(columns) - {"tender_id", "lot", "bidder", "bidder_id", "bid_id"}
    if not (layout.has_prices or (prices_elsewhere and adds)):
        aside = " If it only adds details to bids, import it with their file or to their dataset."
        joins = adds and not layout.questions
        timed = prices_elsewhere and "submitted_at" not in layout.stated and _has_times(layout)
        missing = "submitted_at" if timed else "price"
        layout = layout.asking(_which_column(table, missing, aside=aside if joins else ""))
    if layout.blocks or layout.wide is not None:
        return layout
    return layout.asking(*unused.questions(table, columns, layout.stated))


def _has_times(layout: Layout) -> bool:
    """In a column that is not used, with no other that could hold prices."""
    sample = [layout.table.cells[name].head(100) for name in layout.unused]
    timed = [moments.parse(column)["timed"].any() for column in sample]
    others = (column for column, is_timed in zip(sample, timed, strict=True) if not is_timed)
    return any(timed) and not any(map(mapping.is_numeric, others))


def _layout(
    table: RawTable, columns: mapping.Columns, options: ReadOptions, beside_bids: bool
) -> Layout:
    stated = frozenset(mapping.stated(table, options.columns))
    # The id for a table that has no column for it.
    tender = options.tender or table.name.rsplit(".", 1)[0]
    by_hand = stated & {"price", "bidder"} or options.bidder_columns
    if not by_hand and "bidder" not in columns and (found := bidder_columns.find_blocks(table)):
        own = {name for block in found for name in block.columns.values()}
        shared = {
            f: c
            for f, c in columns.items()
            if c not in own and f not in bidder_columns.BLOCK_FIELDS
        }
        layout = Layout(table, shared, stated, blocks=found)
        return layout if "tender_id" in shared else replace(layout, tender=tender)
    guessed = "price" not in stated and columns.get("price", "").casefold() != "price"
    per_tender = "bidder" not in columns and bidder_columns.one_row_per_tender(table, columns)
    prices = None
    asked: tuple[Question, ...] = ()
    items_by_bidder = options.shape == "items" and not (_priced(columns) or "bidder" in columns)
    if options.shape == "wide" or options.bidder_columns or (items_by_bidder and not beside_bids):
        prices = bidder_columns.price_columns(table, columns, options)
    elif per_tender and guessed and beside_bids:
        # In a list of tenders, an "amount" is the contract's and no bid.
        columns = {field: column for field, column in columns.items() if field != "price"}
    elif per_tender and guessed and not options.shape:
        prices, asked = _prices_by_bidder(table, columns, options)
    layout = Layout(table, columns, stated, prices, questions=asked)
    if "tender_id" in columns or ("bid_id" in columns and not layout.has_prices):
        return layout
    layout = replace(layout, tender=tender)
    if options.tender or _is_one_tender(table, columns):
        return layout
    flag = "--map tender_id=COLUMN, or --one-tender ID if all rows are bids in one tender"
    return layout.asking(_which_column(table, "tender_id", flag))


def _prices_by_bidder(
    table: RawTable, columns: mapping.Columns, options: ReadOptions
) -> tuple[list[str] | None, tuple[Question, ...]]:
    prices = bidder_columns.price_columns(table, columns, options)
    if len(prices) < 2:
        return None, ()
    comparable = bidder_columns.are_of_like_size(table, prices)
    if (
        comparable
        and "price" not in columns
        and not any(map(bidder_columns.names_an_amount, prices))
    ):
        return prices, ()
    if not comparable and "price" in columns:
        return None, ()
    text = (
        f"{table.name} has a row per tender. Are {wording.quoted(prices, 8)} "
        "the prices of one bidder each?"
    )
    flag = "--shape wide or --bidder-column COLUMN if so, and with --map price=COLUMN if not"
    return prices, (Question("shape", text, flag, ("wide", "bids")),)


def _is_one_tender(table: RawTable, columns: mapping.Columns) -> bool:
    """Only a bare list of different firms and their prices cannot be several tenders."""
    others = (table.cells[name] for name in table.header if name not in columns.values())
    short = {"bidder", "price"} <= set(columns) and len(table.cells) <= 50
    if not (short and all(_ranks_one_tender(column) for column in others)):
        return False
    names = cells.as_text(table.cells[columns["bidder"]]).dropna()
    return names.is_unique and not {"buyer", "date", "deadline"} & set(columns)


def _ranks_one_tender(column: pd.Series) -> bool:
    """Ranks that start again, as in 1, 2, 3, 1, 2, are those of several tenders."""
    return mapping.is_ranking(column) and column.nunique() > 0.75 * column.count()


def _which_column(table: RawTable, name: str, flag: str = "", aside: str = "") -> Question:
    what = LABELS[name].lower()
    text = f"Which column of {table.name} holds the {what}? It has {wording.quoted(table.header)}."
    return Question("columns", text + aside, flag or f"--map {name}=COLUMN", (name,), table.name)

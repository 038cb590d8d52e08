"""What kind of table this is: bids, a column per bidder, or details to be joined to bids."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bidscreen.intake import deduction, mapping, unused
from bidscreen.intake.options import LABELS, Question, ReadOptions
from bidscreen.intake.sample import Columns, Sample, is_ranking
from bidscreen.intake.shapes import bidder_columns
from bidscreen.intake.table import RawTable
from bidscreen.intake.values import cells, moments
from bidscreen.text import wording


@dataclass(frozen=True, eq=False)
class Layout:
    """stated: the fields whose column the user named.
    wide: the columns of bidders' prices, if there is one per bidder.
    tenders: for each file the id of its one tender, in a table with no column for it.
    blocks: each bidder's columns, in a tabulation of pay items.
    questions: what is open about the columns. The rest is then only a guess.
    """

    sample: Sample
    stated: frozenset[str]
    wide: list[str] | None = None
    tenders: list[str] = field(default_factory=list)
    blocks: bidder_columns.Blocks = field(default_factory=dict)
    questions: tuple[Question, ...] = ()

    @property
    def table(self) -> RawTable:
        return self.sample.table

    @property
    def columns(self) -> Columns:
        return self.sample.found

    def asking(self, *questions: Question) -> "Layout":
        return replace(self, questions=(*self.questions, *questions))

    @property
    def has_prices(self) -> bool:
        return self.wide is not None or bool(self.blocks) or _priced(self.columns)

    @property
    def priced(self) -> list[str]:
        """The columns of bids' amounts."""
        in_blocks = [name for block in self.blocks.values() for name in block.values()]
        single = self.columns.get("price", self.columns.get("unit_price", ""))
        return self.wide or in_blocks or self.sample.rounds or [single]

    @property
    def unused(self) -> list[str]:
        return [column for column in self.sample.free if column not in self.priced]

    def describe(self) -> list[str]:
        """Nothing to say where every column is named like its field."""
        used = [f"{LABELS[f]} from “{c}”" for f, c in self.columns.items() if f != c]
        ids = list(dict.fromkeys(self.tenders))
        each = " for each file" if ids[1:] else ""
        told = {
            f"Columns: {'; '.join(used)}.": used,
            f"Not used: {wording.quoted(self.unused, 12)}.": self.unused,
            f"Read as one tender{each}, {wording.quoted(ids, 2)}.": ids,
        }
        return [note for note, applies in told.items() if applies]


def _priced(columns: Columns) -> bool:
    return "price" in columns or {"quantity", "unit_price"} <= set(columns)


def plan(tables: Sequence[RawTable], options: ReadOptions, needs_prices: bool) -> list[Layout]:
    mapping.check_stated(tables, options.columns, *options.bidder_columns)
    samples = [deduction.sampled(table, options) for table in tables]
    named_bids = any(_priced(one.found) and "bidder" in one.found for one in samples)
    layouts = [_layout(one, options, named_bids and "bidder" not in one.found) for one in samples]
    prices_elsewhere = not needs_prices or any(layout.has_prices for layout in layouts)
    return [_with_doubts(layout, prices_elsewhere) for layout in layouts]


def _with_doubts(layout: Layout, prices_elsewhere: bool) -> Layout:
    adds = set(layout.columns) - {"tender_id", "lot", "bidder", "bidder_id", "bid_id"}
    if not (layout.has_prices or (prices_elsewhere and adds)):
        aside = " If it only adds details to bids, import it with their file or to their dataset."
        aside = aside if adds and not layout.questions else ""
        timed = prices_elsewhere and "submitted_at" not in layout.stated and _has_times(layout)
        missing = "submitted_at" if timed else "price"
        layout = layout.asking(_which_column(layout.table, missing, aside=aside))
    if layout.blocks or layout.wide is not None:
        return layout
    return layout.asking(*unused.questions(layout.sample, layout.stated))


def _has_times(layout: Layout) -> bool:
    """In a column that is not used, with no other that could hold prices."""
    sample = layout.sample
    timed = {name for name in layout.unused if moments.parse(sample.rows[name])["timed"].any()}
    return bool(timed) and not any(map(sample.is_numeric, set(layout.unused) - timed))


def _layout(sample: Sample, options: ReadOptions, beside_bids: bool) -> Layout:
    table, columns = sample.table, sample.found
    stated = frozenset(mapping.stated(table, options.columns))
    layout = Layout(sample, stated)
    # The sheet's name stays, as in “lettings (May)”.
    names = [options.tender or re.sub(r"\.\w+(?=(?: \(.*\))?$)", "", f.name) for f in table.files]
    by_hand = stated & {"price", "bidder"} or options.bidder_columns
    if not by_hand and "bidder" not in columns and (blocks := bidder_columns.find_blocks(table)):
        own = {name for block in blocks.values() for name in block.values()}
        of_firms = bidder_columns.BLOCK_FIELDS
        sample.found = {f: c for f, c in columns.items() if c not in own and f not in of_firms}
        return replace(layout, blocks=blocks, tenders=[] if "tender_id" in sample.found else names)
    guessed = "price" not in stated and columns.get("price", "").casefold() != "price"
    per_tender = "bidder" not in columns and bidder_columns.one_row_per_tender(sample)
    items_by_bidder = options.shape == "items" and not (_priced(columns) or "bidder" in columns)
    if options.shape == "wide" or options.bidder_columns or (items_by_bidder and not beside_bids):
        layout = replace(layout, wide=bidder_columns.price_columns(sample, options))
    elif per_tender and guessed and beside_bids:
        # In a list of tenders, an "amount" is the contract's and no bid.
        columns.pop("price", None)
    elif per_tender and guessed and not options.shape:
        layout = _with_prices_by_bidder(layout, options)
    if "tender_id" in columns or ("bid_id" in columns and not layout.has_prices):
        return layout
    layout = replace(layout, tenders=names)
    if options.tender or _is_one_tender(layout):
        return layout
    flag = (
        "--map tender_id=COLUMN, --map tender_id=COLUMN+COLUMN if several name it together, or "
        "--one-tender ID if all rows are bids in one tender"
    )
    return layout.asking(_which_column(table, "tender_id", flag))


def _with_prices_by_bidder(layout: Layout, options: ReadOptions) -> Layout:
    prices, priced = bidder_columns.price_columns(layout.sample, options), "price" in layout.columns
    if len(prices) < 2:
        return layout
    comparable = bidder_columns.are_of_like_size(layout.sample, prices)
    if comparable and not priced and not any(map(bidder_columns.names_an_amount, prices)):
        return replace(layout, wide=prices)
    if not comparable and priced:
        return layout
    text = (
        f"{layout.table.name} has a row per tender. Are {wording.quoted(prices, 8)} "
        "the prices of one bidder each?"
    )
    flag = "--shape wide or --bidder-column COLUMN if so, and with --map price=COLUMN if not"
    return replace(layout, wide=prices).asking(Question("shape", text, flag, ("wide", "bids")))


def _is_one_tender(layout: Layout) -> bool:
    """Only a bare list of different firms and their prices cannot be several tenders."""
    columns, table = layout.columns, layout.table
    if not {"bidder", "price"} <= set(columns) or {"buyer", "date", "deadline"} & set(columns):
        return False
    for rows in (one.cells for one in table.files):
        others = (rows[name].dropna() for name in layout.unused if name in rows)
        # Ranks that start again, as in 1, 2, 3, 1, 2, are those of several tenders.
        ranked = all(is_ranking(one) and one.nunique() > 0.75 * len(one) for one in others)
        names = cells.as_text(cells.joined(rows, columns["bidder"])).dropna()
        if not (len(rows) <= 50 and ranked and names.is_unique):
            return False
    return True


def _which_column(table: RawTable, name: str, flag: str = "", aside: str = "") -> Question:
    what = LABELS[name].lower()
    text = f"Which column of {table.name} holds the {what}? It has {mapping.in_full(table.header)}."
    return Question("columns", text + aside, flag or f"--map {name}=COLUMN", (name,), table.name)

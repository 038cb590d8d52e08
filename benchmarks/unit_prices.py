"""How often copied prices are flagged in Indiana's lettings, and how many planted copies are found.

python -m benchmarks.unit_prices ../shared/data [--design | --honest | --speed]

The method's constants were chosen on the lettings before 2025 (--design), and the default is the
later ones. --honest counts strong leads in simulated markets, and --speed times large files.
"""

import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from benchmarks import scale
from bidscreen.analyses import copies
from bidscreen.bids import bills
from bidscreen.bids.market import prepare
from bidscreen.bids.schema import conform
from bidscreen.simulate import simulate_market
from bidscreen.workflows import screened_dataset

SEEDS = range(3)
HONEST = {
    "Subcontractors' quotes and a fixed item": {},
    "Also one estimator for two firms": {"estimator_clients": 2},
    "Also one estimator for five firms": {"estimator_clients": 5},
    "Also one agent who prices and sends for three": {"estimator_clients": 3, "agent_clients": 3},
}
NAMES = {"Pay Item": "item", "Quantity": "quantity", "Unit Price": "unit_price"}


def indiana(folder, design):
    raw = pd.read_parquet(folder / "tabulations" / "indiana_2022-2026.parquet")
    day = pd.to_datetime(raw["Bid Date"], format="%m/%d/%Y")
    rows = raw.rename(columns=NAMES)[list(NAMES.values())].assign(
        letting=day,
        tender=raw.groupby(["ProjectID", "Bid Date"]).ngroup(),
        bid=raw.groupby(["ProjectID", "Bid Date", "Bidder Name"]).ngroup(),
    )
    nth = rows.groupby(["bid", "item", "quantity"]).cumcount()
    rows["line"] = rows.groupby(["tender", "item", "quantity", nth]).ngroup()
    rivals = rows.groupby("tender")["bid"].transform("nunique") > 1
    return rows[rivals & ((day.dt.year < 2025) == design)].reset_index(drop=True)


def towards(rows, centre, factor):
    """Each price keeps `factor` of its log distance from `centre`. Token prices stay."""
    real = (rows["unit_price"].groupby(rows["line"]).transform("min") > 1) & centre.notna()
    moved = np.exp(centre + factor * (np.log(rows["unit_price"].where(real)) - centre)).round(2)
    return rows.assign(unit_price=moved.fillna(rows["unit_price"]))


def shrunk(rows, factor):
    logs = np.log(rows["unit_price"].clip(lower=1))
    return towards(rows, logs.groupby(rows["line"]).transform("mean"), factor)


def per(rows, name, values):
    return values(rows[name].max() + 1)[rows[name]]


def by_tender(rows, rng):
    return shrunk(rows, per(rows, "tender", lambda n: rng.lognormal(-0.15, 0.6, n)).clip(max=1.2))


def by_pair(rows, rng):
    """Each bid moves towards one rival's, so that the tender's other pairs say little."""
    logs = np.log(rows["unit_price"].clip(lower=1))
    factor = per(rows, "bid", lambda n: rng.lognormal(0.15, 0.68, n)).clip(max=1)
    return towards(rows, logs.groupby(rows["line"]).transform("first"), factor)


def short(rows, rng):
    order = pd.Series(per(rows, "line", rng.random)).groupby(rows["tender"]).rank(method="dense")
    return rows[order <= per(rows, "tender", lambda n: rng.integers(6, 21, n))]


def fixed(rows, rng):
    """The buyer fixes the price of half of the items."""
    first = rows["unit_price"].groupby(rows["line"]).transform("first")
    chosen = per(rows, "line", rng.random) < 0.5
    return rows.assign(unit_price=first.where(chosen, rows["unit_price"]), fixed=chosen)


MARKETS = {
    "As it is": lambda rows, rng: rows,
    "All spreads halved": lambda rows, rng: shrunk(rows, 1 / 2),
    "All spreads cut to a third": lambda rows, rng: shrunk(rows, 1 / 3),
    "Some tenders much closer": by_tender,
    "Some pairs much closer": by_pair,
    "Bills of 6 to 20 items": short,
    "Short bills, and some tenders much closer": lambda rows, rng: short(by_tender(rows, rng), rng),
    "Half of the items fixed": fixed,
}
COPIES = {
    "±5%, cents": {},
    "±5%, whole dollars": {"digits": 0},
    "SD 5%": {"noise": lambda rng, n: rng.normal(0, 0.05, n)},
    "SD 10%": {"noise": lambda rng, n: rng.normal(0, 0.1, n)},
    "±5%, by all rivals": {"everyone": True},
    "±5%, in 40% of tenders": {"share": 0.4},
}


def planted(rows, rng, share=0.1, digits=2, everyone=False, noise=None):
    """In tenders with ten items over $1, one bid becomes another's with a mark-up of 2% to 20%."""
    bids = rows.drop_duplicates("bid").sample(frac=1, random_state=rng)
    source = rows["bid"].isin(bids.drop_duplicates("tender")["bid"])
    free = ~rows.get("fixed", pd.Series(False, rows.index))
    size = (source & free & (rows["unit_price"] > 1)).groupby(rows["tender"]).sum()
    chosen = size.index[(size >= 10) & (rng.random(len(size)) < share)]
    place = bids.groupby("tender").cumcount()
    copier = rows["bid"].isin(bids["bid"][(place > 0) if everyone else (place == 1)])
    price = rows["unit_price"].where(source).groupby(rows["line"]).transform("first")
    error = noise(rng, len(rows)) if noise else rng.uniform(-0.05, 0.05, len(rows))
    price = (price * per(rows, "bid", lambda n: rng.uniform(1.02, 1.2, n)) * (1 + error)).round(
        digits
    )
    changed = copier & free & rows["tender"].isin(chosen) & price.notna()
    return rows.assign(unit_price=price.where(changed, rows["unit_price"])), chosen


def flags(rows, by=None):
    """Per tested tender. With `by`, each letting or tender is judged as a market of its own."""
    bids = rows.groupby("bid")[["tender", "letting"]].first().assign(price=1e6)
    bids["bill"] = bills.from_rows(rows, rows["bid"])
    market = prepare(conform(bids.assign(tender_id=bids["tender"], bidder=bids.index)))
    pairs = copies.compared(market)
    named = market.tenders["tender_id"].astype(int).to_numpy()[pairs["tender"]]
    own = bids.groupby(bids["tender"].to_numpy())[by].first()[named] if by else named * 0
    parts = [part for _, part in pairs.groupby(np.asarray(own))]
    judged = pd.concat(copies.judged(part, copies.standard_of(part)) for part in parts)
    return judged["copied"].sort_index().groupby(named).any()


def closest(rows):
    """Per tender, the least standard deviation of log price ratios, over ten items or more."""
    real = rows[rows["unit_price"].groupby(rows["line"]).transform("min") > 1]
    pairs = real.merge(real, on=["tender", "line"]).query("bid_x < bid_y")
    ratio = np.log(pairs["unit_price_x"] / pairs["unit_price_y"])
    each = ratio.groupby([pairs["tender"], pairs["bid_x"], pairs["bid_y"]]).agg(["std", "size"])
    return each["std"][each["size"] >= 10].groupby("tender").min()


def measure(name, rows, change, by=None):
    honest, close, found = [], [], {kind: [] for kind in COPIES}
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        market = change(rows, rng)
        honest.append(flags(market, by))
        close.append(closest(market))
        for kind, how in COPIES.items():
            copied, chosen = planted(market, rng, **how)
            found[kind].append(flags(copied, by).reindex(chosen, fill_value=False))
    tested, close = pd.concat(honest), pd.concat(close)
    cells = [f"{(close < 0.25).mean():.1%}, {(close < 0.14).mean():.1%}"]
    cells += [f"{len(tested) / len(SEEDS):,.0f}", f"{tested.mean():.1%}"]
    cells += [f"{pd.concat(one).mean():.0%}" for one in found.values()]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def accuracy(folder):
    rows = indiana(folder, "--design" in sys.argv)
    print(f"{rows['letting'].nunique()} lettings, {rows['tender'].nunique()} tenders with rivals")
    print(f"| Market | A pair under 0.25, 0.14 | Tested | Flagged | {' | '.join(COPIES)} |")
    for name, change in MARKETS.items():
        measure(name, rows, change)
    for by in ("letting", "tender"):
        for name in ("As it is", "Some tenders much closer"):
            measure(f"Each {by} alone. {name}", rows, MARKETS[name], by)


def honest():
    print("| Honest market | A strong lead | A lead for copied prices | Tenders flagged |")
    for name, changes in HONEST.items():
        runs = []
        for seed in range(500, 540):
            made = simulate_market(
                "railway", ring_tenders=0, unit_prices=True, seed=seed, **changes
            )
            view = screened_dataset.of_market("", prepare(made.bids))
            signs = {one.name for lead in view.leads for one in lead.grounds}
            strong = any(lead.strong for lead in view.leads)
            runs.append((strong, "copied_prices" in signs, view.screening("copied_prices").flagged))
        strong, copied, flagged = zip(*runs, strict=True)
        print(
            f"| {name} | {sum(strong)} of 40 | {sum(copied)} | {np.mean(flagged):.2%} |", flush=True
        )


def write(folder, file, size, columns):
    """Indiana's rows again and again, under other tender ids and with prices moved by up to 1%."""
    source = Path(folder) / "tabulations" / "indiana_2022-2026.parquet"
    moved = 'round("Unit Price" * (1 + (hash(copy, "Pay Item") % 100) / 1e4), 2)'
    query = f"""
        SELECT * EXCLUDE (copy, file_row_number) REPLACE (ProjectID || '-' || copy AS ProjectID,
            {moved} AS "Unit Price", round(Quantity * {moved}, 2) AS Extension)
        FROM read_parquet($1, file_row_number = true), range(7) AS copies(copy)
        ORDER BY copy, file_row_number LIMIT {size}
    """
    duckdb.execute("SET enable_progress_bar = false")
    duckdb.sql(query, params=[str(source)]).select(columns).write_csv(file)


def speed(folder):
    print("| Pay items | DuckDB's load | Import and `flags` | Memory | Loads | Then `leads` |")
    five = 'ProjectID, "Bidder Name", "Pay Item", Quantity, "Unit Price"'
    for size, columns in ((250_000, "*"), (2_500_000, "*"), (2_500_000, five)):
        with tempfile.TemporaryDirectory() as scratch:
            file = scale.use(Path(scratch) / "workspace").with_name("items.csv")
            scale.made("unit_prices", "write", str(folder), str(file), size, columns)
            load = scale.loaded(file)[0]
            work = scale.commands(
                ("import", file, "--dataset", "items", "--shape", "items"),
                ("flags", "items", "--out", file.with_name("flags.csv")),
            )
            cells = [*scale.cells(work, load), f"{scale.commands(('leads', 'items'))[0]:.1f} s"]
            name = f"{size:,}, in {14 if columns == '*' else 5} columns"
            print(f"| {name} | {load:.1f} s | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    if "--honest" in sys.argv:
        honest()
    else:
        (speed if "--speed" in sys.argv else accuracy)(Path(sys.argv[1]))

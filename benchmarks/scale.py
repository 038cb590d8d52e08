"""Time and memory of every feature on simulated markets, small and large.

python -m benchmarks.scale [--huge]
"""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from benchmarks import pages
from bidscreen import import_bids
from bidscreen.paths import PACKAGE
from bidscreen.simulate import simulate_market

SIZES, NEXT_MONTH, BATCHES = (6_000, 600_000), 200, 48
LOAD = "import duckdb, sys; duckdb.connect(sys.argv[2]).read_csv(sys.argv[1]).create('bids')"


Measured = tuple[float, float]


def measure(*commands: Sequence[object]) -> Measured:
    """Seconds in all, and the highest peak memory in GB."""
    start, peak = time.perf_counter(), 0
    for command in commands:
        words = [sys.executable, *map(str, command)]
        process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"{words} failed")
        peak = max(peak, usage.ru_maxrss)
    return time.perf_counter() - start, peak * 1024 / 1e9


def bidscreen(*words: object) -> list[object]:
    return ["-m", "bidscreen", *words]


def loaded(file: Path) -> Measured:
    """The median of three, since everything is measured against it."""
    runs = (measure(["-c", LOAD, file, file.with_suffix(f".{run}.duckdb")]) for run in range(3))
    return sorted(runs)[1]


def screening(file: Path, name: str) -> Measured:
    out = file.with_name("out.csv")
    return measure(
        bidscreen("import", file, "--dataset", name),
        bidscreen("leakage", name, "--out", out),
        bidscreen("cartels", name, "--out", out),
    )


def awkward(bids: pd.DataFrame) -> pd.DataFrame:
    """One buyer, a firm in every twelfth tender, and a tender with up to 1,000 bids."""
    bids = bids.assign(buyer="Simulated buyer")
    bids.loc[bids.drop_duplicates("tender_id").index[::12], "bidder"] = "Simulated firm A"
    firms = bids["bidder"].unique()[:1_000]
    crowd = bids.iloc[[0] * len(firms)].assign(tender_id="SIM-crowd", bidder=firms)
    crowd["price"] *= np.linspace(1, 1.5, len(crowd))
    return pd.concat([bids, crowd])


def filled(bids: pd.DataFrame) -> pd.DataFrame:
    """Every field but the label: some bids are joint or disqualified, some tenders cancelled."""
    number = pd.factorize(bids["tender_id"])[0]
    draw = np.random.default_rng(0).random(len(bids))
    return bids.assign(
        lot=(number % 2 + 1).astype(str),
        date=bids["deadline"].dt.normalize(),
        status=np.where(draw < 0.04, "disqualified", "valid"),
        won=bids["price"] == bids["price"].where(draw >= 0.04).groupby(number).transform("min"),
        members=(bids["bidder"] + "|" + bids["bidder"].shift()).where(draw > 0.99),
        floor_price=(0.3 * bids["reserve_price"]).round(2),
        bidder_id="XX-" + pd.Series(pd.factorize(bids["bidder"])[0], bids.index, "str"),
        award_rule=np.where(number % 10 == 0, "scored", "lowest"),
        cancelled=number % 50 == 1,
    )


def write(file: str, tenders: int, shape: str = "usual") -> None:
    """Shuffled, with long accented names and titles. The next month goes to a file beside it."""
    made = simulate_market(tenders=tenders + NEXT_MONTH, firms=tenders // 6, ring_tenders=40)
    bids = awkward(made.bids) if shape == "awkward" else made.bids
    bids = bids.dropna(axis="columns", how="all").drop(columns="lot")
    bids = bids.assign(
        bidder=bids["bidder"] + " Société générale de bâtiment",
        title="Réfection de la chaussée " + bids["tender_id"],
        published_at=bids["deadline"] - pd.Timedelta(days=14),
    )
    bids = (filled(bids) if shape == "filled" else bids).sample(frac=1, random_state=0)
    later = bids["tender_id"].isin(made.truth["tender_id"].tail(NEXT_MONTH))
    duckdb.from_df(bids[~later]).write_csv(file)
    duckdb.from_df(bids[later]).write_csv(f"{file}.next")


def made(module: str, function: str, *arguments: object) -> None:
    """In another process: a child's peak memory starts from its parent's."""
    names = f"from pathlib import *; from benchmarks.{module} import {function}"
    measure(["-c", f"{names}; {function}(*{arguments!r})"])


def market_file(folder: Path, tenders: int, shape: str = "usual") -> Path:
    file = folder / f"{shape}-{tenders}.csv"
    made("scale", "write", str(file), tenders, shape)
    return file


def in_batches(file: str, name: str) -> None:
    bids = pd.read_csv(file)
    for _, batch in bids.groupby(pd.factorize(bids["tender_id"])[0] % BATCHES):
        import_bids(batch, name)


def use(workspace: Path) -> Path:
    os.environ["BIDSCREEN_WORKSPACE"] = str(workspace)
    return workspace


def commands(*lines: Sequence[object]) -> Measured:
    return measure(*(bidscreen(*words) for words in lines))


def of_size(folder: Path, tenders: int) -> dict[str, Measured | list[float]]:
    workspace = use(folder / f"workspace-{tenders}")
    file, out = market_file(folder, tenders), folder / "out.csv"
    python = f"import bidscreen as b; b.estimate_leakage({str(file)!r})"
    rows: dict[str, Measured | list[float]] = {
        "DuckDB loads the CSV": loaded(file),
        "Import, then `leakage --out` and `cartels --out`": screening(file, "usual"),
        "Then `flags --out`, `market`, `firms` and `leads`": commands(
            ("flags", "usual", "--out", out),
            *((command, "usual") for command in ("market", "firms", "leads")),
        ),
        "`check` against the dataset": commands(("check", 100, 102, 104, "--benchmark", "usual")),
        "`export` to CSV": commands(("export", "usual", "--out", out)),
        "`report`": commands(("report", "usual", "--out", folder / "report.html")),
        "`queue --out`": commands(("queue", "usual", "--out", out)),
        "`referral --lead 1`": commands(
            ("referral", "usual", "--lead", 1, "--out", folder / "referral.docx")
        ),
        "`damages --lead 1`": commands(
            ("damages", "usual", "--lead", 1, "--out", folder / "damages.xlsx")
        ),
        "`market --json`, which places the tenders": commands(("market", "usual", "--json")),
        "`backup`": commands(("backup", "--out", folder / f"{tenders}.zip")),
        "Python: `estimate_leakage` on the file": measure(["-c", python]),
        "Python: `find_leads` on the dataset": measure(
            ["-c", "import bidscreen; bidscreen.find_leads('usual')"]
        ),
    }
    rows |= pages.of_dataset(workspace, "usual")
    next_month = ("import", f"{file}.next", "--dataset", "usual")
    rows["Next month's 200 tenders, and which are flagged"] = commands(next_month)
    rows["`undo` of that batch"] = commands(("undo", "usual", 2))
    for shape, label in (("awkward", "Awkward shapes"), ("filled", "Every field filled")):
        rows[f"{label}: import and both tables"] = screening(
            market_file(folder, tenders, shape), shape
        )
        rows[f"{label}: `leads`"] = commands(("leads", shape))
    return rows


def of_other_sizes(folder: Path) -> Iterator[tuple[str, Measured | list[float]]]:
    use(folder / "workspace")
    small, labelled = market_file(folder, SIZES[0]), folder / "labelled.csv"
    yield "`check` against the Swiss rule", commands(("check", 100, 102, 104))
    made("cartels_speed", "write_labelled", 800, labelled)
    yield "`train` on 800 tenders", commands(("train", labelled, "--name", "trained"))
    made("intake", "write_releases", 60_000, releases := folder / "releases.jsonl")
    importing = ("import", releases, "--dataset", "releases", "--no-news")
    yield "Import of 60,000 tenders in OCDS", commands(importing)
    excel = ("export", "releases", "--out", folder / "out.xlsx")
    yield "`export` of 60,000 tenders to Excel", commands(excel)
    made("scale", "in_batches", str(small), "batches")
    yield f"`undo` among {BATCHES} batches, 6,000 tenders", commands(("undo", "batches", 20))
    yield "A simulated sample, until every result shows", pages.of_samples(use(folder / "samples"))
    if "--huge" in sys.argv:
        huge = screening(market_file(folder, 10 * SIZES[1]), "huge")
        yield "6 million tenders: import and both tables", huge


def cells(measured: Measured | list[float], load: float | None = None) -> list[str]:
    """Time, memory and loads. Several clicks give their median and range."""
    if isinstance(measured, list):
        return [f"{np.median(measured):.1f} s ({min(measured):.1f} to {max(measured):.1f})", "", ""]
    seconds, memory = measured
    return [f"{seconds:.1f} s", f"{memory:.1f} GB", f"{seconds / load:.1f}" if load else ""]


def main(folder: Path) -> None:
    # As an installation does. A checkout may be set never to keep its bytecode.
    compileall.compile_dir(PACKAGE, quiet=1)
    small, large = (of_size(folder, tenders) for tenders in SIZES)
    load = next(iter(large.values()))[0]
    print("| Work | 6,000 tenders | 600,000 | Its memory | Loads |\n|---|---|---|---|---|")
    for work, measured in large.items():
        print(f"| {work} | {cells(small[work])[0]} | {' | '.join(cells(measured, load))} |")
    for work, measured in of_other_sizes(folder):
        print(f"| {work} | {' | | '.join(cells(measured)[:2])} | |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

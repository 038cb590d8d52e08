"""Time and memory of the commands on simulated markets: python -m benchmarks.scale [--huge]"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from bidscreen.simulate import simulate_market

TENDERS = 600_000
LOAD = "import duckdb, sys; duckdb.connect(sys.argv[2]).read_csv(sys.argv[1]).create('bids')"


def measure(*commands: Sequence[object]) -> tuple[float, float]:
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


def screening(file: Path, name: str) -> tuple[float, float]:
    return measure(
        bidscreen("import", file, "--dataset", name),
        bidscreen("leakage", name, "--json"),
        bidscreen("cartels", name, "--json"),
    )


def awkward(bids: pd.DataFrame) -> pd.DataFrame:
    """One buyer for everything, a firm in 50,000 tenders, and a tender with 1,000 bids."""
    bids = bids.assign(buyer="Simulated buyer")
    bids.loc[bids.drop_duplicates("tender_id").index[:50_000], "bidder"] = "Simulated firm A"
    crowd = bids.iloc[[0] * 1_000].assign(
        tender_id="SIM-crowd", bidder=bids["bidder"].unique()[:1_000]
    )
    crowd["price"] *= np.linspace(1, 1.5, len(crowd))
    return pd.concat([bids, crowd])


def write(file: Path, tenders: int, shape: str = "usual") -> None:
    bids = simulate_market(tenders=tenders, firms=tenders // 6, ring_tenders=40).bids
    bids = awkward(bids) if shape == "awkward" else bids
    duckdb.from_df(bids.dropna(axis="columns", how="all").drop(columns="lot")).write_csv(str(file))


def market_file(folder: Path, tenders: int, shape: str = "usual") -> Path:
    """Made in another process: a child's peak memory starts from its parent's."""
    file = folder / f"{shape}-{tenders}.csv"
    code = f"from benchmarks.scale import write; write({str(file)!r}, {tenders}, {shape!r})"
    measure(["-c", code])
    return file


def row(work: str, measured: tuple[float, float], base: float | None = None, of: str = "") -> float:
    seconds, memory = measured
    ratio = f"{seconds / base:.1f} × {of}" if base else ""
    print(f"| {work} | {seconds:.1f} s | {memory:.1f} GB | {ratio} |", flush=True)
    return seconds


def main(folder: Path) -> None:
    os.environ["BIDSCREEN_WORKSPACE"] = str(folder / "workspace")
    print("| Work | Time | Peak memory | Ratio |\n|---|---|---|---|")
    file = market_file(folder, TENDERS)
    load = row("DuckDB loads the CSV", measure(["-c", LOAD, file, folder / "plain.duckdb"]))
    usual = row("Import and both analyses", screening(file, "usual"), load, "the load")
    row("Firm groups", measure(bidscreen("firms", "usual", "--json")), usual, "the import")
    stored = [bidscreen(command, "usual", "--json") for command in ("leakage", "cartels")]
    row("Both analyses again, from stored results", measure(*stored))
    row("The same file again", measure(bidscreen("import", file, "--dataset", "usual")))
    odd = screening(market_file(folder, TENDERS, "awkward"), "awkward")
    row("Awkward shapes: import and both analyses", odd, usual, "the import")
    groups = measure(bidscreen("firms", "awkward", "--json"))
    row("Awkward shapes: firm groups", groups, usual, "the import")
    row("`bidscreen --help`", measure(bidscreen("--help")))
    row(
        "`bidscreen check`, against this dataset",
        measure(bidscreen("check", 100, 102, 104, "--benchmark", "usual")),
    )
    os.environ["BIDSCREEN_WORKSPACE"] = str(folder / "empty")
    row("`bidscreen check`", measure(bidscreen("check", 100, 102, 104)))
    if "--huge" in sys.argv:
        huge = screening(market_file(folder, 10 * TENDERS), "huge")
        row("6 million tenders: import and both analyses", huge, usual, "the import")
        largest = market_file(folder, 7_000_000)
        size = f"{largest.stat().st_size / 1e9:.1f} GB"
        storing = measure(bidscreen("import", largest, "--dataset", "largest", "--no-news"))
        row(f"20 million bids in {size}: import alone", storing)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

"""What reading costs, for one simulated market written in two dialects.

python -m benchmarks.intake [TENDERS]
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import duckdb

from bidscreen import intake
from bidscreen.simulate import simulate_market

_GERMAN = """* REPLACE (
    translate(format('{:,.2f}', price), ',.', '.,') || ' €' AS price,
    translate(format('{:,.2f}', reserve_price), ',.', '.,') AS reserve_price,
    strftime(submitted_at, '%d.%m.%Y %H:%M:%S') AS submitted_at,
    strftime(deadline, '%d.%m.%Y %H:%M') AS deadline
)"""
DIALECTS = {"Plain CSV": ("*", ","), "German CSV with currency signs": (_GERMAN, ";")}


def write(tenders: int, dialect: str, path: Path) -> None:
    columns, separator = DIALECTS[dialect]
    bids = simulate_market(tenders=tenders).bids.dropna(axis="columns", how="all")
    duckdb.from_df(bids).select(columns).write_csv(str(path), sep=separator)


def measure(path: Path) -> str:
    start = time.process_time()
    bids = len(intake.read([path]).bids)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return f"{bids:,} | {path.stat().st_size / 1e6:,.0f} | {seconds:.1f} | {peak:.1f}"


def main(tenders: int = 600_000) -> None:
    print("| File | Bids | MB | CPU seconds | Peak GB |\n|---|---|---|---|---|")
    # A fresh process for each step, so that the peak is the reading's own.
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with fresh, tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "bids.csv"
        for dialect in DIALECTS:
            fresh.submit(write, tenders, dialect, path).result()
            print(f"| {dialect} | {fresh.submit(measure, path).result()} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

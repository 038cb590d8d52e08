"""What reading costs, for one simulated market written in two dialects of CSV.

A tenth as many tenders are also written as Open Contracting releases. Last, 59 workbooks of
simulated pay items are imported, against the time that calamine takes to read them: as xlsx, and
as xls if LibreOffice is there to convert them. With 0 tenders, only the workbooks are timed.

python -m benchmarks.intake [TENDERS]
"""

import itertools
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import duckdb
import numpy as np
import xlsxwriter
from python_calamine import CalamineWorkbook

from bidscreen import intake
from bidscreen.simulate import simulate_market
from bidscreen.workflows import importing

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


def write_releases(tenders: int, path: Path) -> None:
    bids = simulate_market(tenders=tenders).bids
    of_tender: dict[str, list] = {}
    for bid in bids.itertuples():
        of_tender.setdefault(bid.tender_id, []).append(bid)
    with path.open("w", encoding="utf-8") as file:
        for its_bids in of_tender.values():
            print(json.dumps(_release(its_bids), ensure_ascii=False), file=file)


def _release(bids: list) -> dict:
    """With parties, items and documents, which make up most of a published release."""
    first = bids[0]
    firms = [{"id": str(n), "name": f"{bid.bidder} Sàrl"} for n, bid in enumerate(bids)]
    address = {"streetAddress": "вулиця Зелена, 1", "region": first.region}
    parties = [
        firm | {"identifier": {"scheme": "XX-SIM", "id": bid.bidder}, "address": address}
        for firm, bid in zip(firms, bids, strict=True)
    ]
    details = [
        {
            "id": firm["id"],
            "date": f"{bid.submitted_at:%FT%T}+02:00",
            "status": bid.status,
            "tenderers": [firm],
            "value": {"amount": bid.price, "currency": "EUR"},
        }
        for firm, bid in zip(firms, bids, strict=True)
    ]
    tender = {
        "title": f"Simulated tender {first.tender_id}",
        "status": "complete",
        "procurementMethod": "open",
        "value": {"amount": first.reserve_price, "currency": "EUR"},
        "tenderPeriod": {"endDate": f"{first.deadline:%FT%T}+02:00"},
        "items": [{"id": n, "description": "Папір " * 10, "quantity": 5} for n in range(3)],
        "documents": [{"id": n, "title": "Оголошення", "format": "pdf"} for n in range(5)],
    }
    return {
        "ocid": first.tender_id,
        "buyer": {"id": "buyer", "name": first.buyer},
        "parties": [*parties, {"id": "buyer", "address": address}],
        "tender": tender,
        "bids": {"details": details},
        "awards": [{"id": "1", "status": "active", "suppliers": firms[:1]}],
    }


def measure(path: Path) -> str:
    start = time.process_time()
    bids = len(intake.read([path]).bids)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return f"{bids:,} | {path.stat().st_size / 1e6:,.0f} | {seconds:.1f} | {peak:.1f}"


def write_workbooks(folder: Path, price_format: str) -> None:
    random = np.random.default_rng(0)
    header = ["Contract", "Letting date", "Bidder", "Item", "Description", "Quantity", "Unit price"]
    for letting in range(59):
        with xlsxwriter.Workbook(folder / f"{letting}.xlsx") as book:
            sheet, money = book.add_worksheet(), book.add_format({"num_format": price_format})
            sheet.write_row(0, 0, [*header, "Extension"])
            places = itertools.product(range(25), range(3), range(80))
            for row, (tender, firm, item) in enumerate(places, 1):
                each = round(random.uniform(5, 500), 2)
                names = [f"{letting}-{tender}", "03/25/2024", f"Simulated firm {tender + firm}"]
                sheet.write_row(row, 0, [*names, f"P-{item}", f"Work of kind {item}", item + 1])
                sheet.write_row(row, 6, [each, each * (item + 1)], money)


def measure_workbooks(folder: Path) -> str:
    os.environ["BIDSCREEN_WORKSPACE"] = str(folder / ".workspace")
    start = time.process_time()
    for path in folder.glob("*.xls*"):
        sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
        sheet.to_python()
    read = time.process_time()
    importing.import_files(folder, "lettings", tell=lambda notes: None)
    seconds = time.process_time() - read
    return f"{read - start:.1f} | {seconds:.1f} | {seconds / (read - start):.1f}"


def as_xls(folder: Path) -> Path:
    out, profile = folder.with_suffix(".xls"), folder.with_name("profile").as_uri()
    command = ["soffice", f"-env:UserInstallation={profile}", "--headless", "--convert-to", "xls"]
    books = map(str, folder.glob("*.xlsx"))
    subprocess.run([*command, "--outdir", str(out), *books], check=True, capture_output=True)
    return out


def time_text(tenders: int, path: Path, fresh: ProcessPoolExecutor) -> None:
    print("| File | Bids | MB | CPU seconds | Peak GB |\n|---|---|---|---|---|")
    for dialect in DIALECTS:
        fresh.submit(write, tenders, dialect, path).result()
        print(f"| {dialect} | {fresh.submit(measure, path).result()} |", flush=True)
    fresh.submit(write_releases, tenders // 10, path).result()
    print(f"| Open Contracting JSON Lines | {fresh.submit(measure, path).result()} |\n")


def main(tenders: int = 600_000) -> None:
    # A fresh process for each step, so that the peak is the reading's own.
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        if tenders:
            time_text(tenders, Path(folder) / "bids.csv", fresh)
        print("| Workbooks | Prices | Calamine | Import | Ratio |\n|---|---|---|---|---|")
        for number, price_format in enumerate(["General", '"$"#,##0.00']):
            (books := Path(folder) / str(number)).mkdir()
            write_workbooks(books, price_format)
            kinds = {"xlsx": books} | ({"xls": as_xls(books)} if shutil.which("soffice") else {})
            for kind, each in kinds.items():
                timed = fresh.submit(measure_workbooks, each).result()
                print(f"| {kind} | {price_format} | {timed} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

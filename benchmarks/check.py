"""The check on public tenders: python -m benchmarks.check [rule] [asked] [planted]

rule: how often honest and rigged tenders meet the Swiss rule.
asked: how many tenders that end up green must first be confirmed.
planted: how often a doubtful row turns a light green unconfirmed.
"""

import os
import sys
import tempfile
from collections.abc import Iterator

import numpy as np
import pandas as pd

from bidscreen import check_tender
from bidscreen.analyses.cartels import descriptors
from bidscreen.bids.market import Market, prepare
from bidscreen.bids.schema import conform
from bidscreen.check.benchmarks import PAPER
from bidscreen.check.parsing import TenderInput
from bidscreen.store import batches, datasets
from bidscreen.workflows import checking, screened_dataset
from testbed import labelled_markets
from testbed import leakage_markets as markets

DATA = labelled_markets.FOLDER.parent
MOST = 200


def public() -> Iterator[tuple[str, pd.DataFrame]]:
    yield from ((name, labelled_markets.bids(name)) for name in labelled_markets.FILES)
    items = pd.read_parquet(DATA / "tabulations" / "indiana_2022-2026.parquet")
    letting = (items["ProjectID"] + " " + items["Bid Date"]).rename("tender_id")
    sums = items["Extension"].groupby([letting, items["Bidder Name"].rename("bidder")]).sum()
    yield "Indiana", conform(sums.reset_index(name="price"))
    yield "Assam", markets.assam(DATA / "assam_bids.csv")


def drawn(market: Market, among: np.ndarray, most: int) -> list[int]:
    numbers = np.flatnonzero(descriptors.is_testable(market) & among)
    return np.random.default_rng(0).permutation(numbers)[:most].tolist()


def names_of(bids: pd.DataFrame) -> list[str]:
    return [f"Firm {n}" if pd.isna(name) else name for n, name in enumerate(bids["bidder"])]


def rule() -> None:
    for name in labelled_markets.FILES:
        market = labelled_markets.market(name)
        testable = descriptors.is_testable(market)
        met = descriptors.describe(market)["cv"][testable] < 0.053
        for rigged, tenders in met.groupby(market.tenders["collusive"][testable]):
            label = "rigged" if rigged else "honest"
            print(f"{name}, {label}: {tenders.mean():.0%} of {len(tenders)}")


def asked() -> None:
    """The checked tenders are at most half of the honest ones, and are not in the dataset."""
    print("| Market | Checked | Swiss rule, prices | Swiss rule, names | Own tenders, names |")
    for name, bids in public():
        market = prepare(bids)
        honest = ~market.tenders["collusive"].fillna(False).to_numpy(bool)
        numbers = drawn(market, honest, len(honest))
        numbers = numbers[: min(len(numbers) // 2, MOST)]
        others = bids[~bids["tender_id"].isin(market.tenders["tender_id"][numbers])]
        batches.add(name, batches.Batch.of(others, name))
        known = screened_dataset.of_dataset(datasets.get(name))
        cells = []
        for named, own in ((False, False), (True, False), (True, True)):
            green = []
            benchmark = checking.Benchmark(*((None, known) if own else (PAPER, None)))
            for tender in map(market.bids_of, numbers):
                firms = tuple(names_of(tender)) if named else None
                entry = TenderInput(tuple(tender["amount"]), firms)
                checked = checking.check(entry, benchmark)
                if checked.confirm().light == "green":
                    green.append(bool(checked.queries()))
            cells.append(f"{np.mean(green):.0%} of {len(green)}")
        print(f"| {name} | {len(numbers)} | {' | '.join(cells)} |", flush=True)


def planted() -> None:
    """Into tenders that meet the Swiss rule, or have two bids, under labels that say nothing."""
    random = np.random.default_rng(1)
    found: dict[str, list[tuple[bool, bool]]] = {}
    for _, bids in public():
        market = prepare(bids)
        close = (descriptors.describe(market)["cv"] < 0.053).to_numpy()
        red = [market.bids_of(number)["amount"].tolist() for number in drawn(market, close, 40)]
        pairs = random.permutation(np.flatnonzero(market.tenders["n_bids"] == 2))[:40]
        two = [market.bids_of(number)["amount"].tolist() for number in pairs]
        cases = [("Two digits swapped", swapped(prices, random)) for prices in red]
        for what, tenders in (("close bids", red), ("two bids", two)):
            for count in (1, 2, 3):
                for prices in tenders:
                    figures = np.mean(prices) * random.uniform(0.7, 1.4, count)
                    cases.append((f"{count} added to {what}", [*prices, *figures]))
        for kind, prices in cases:
            firms = [f"Name {n}" for n in range(len(prices))]
            checked = check_tender(random.permutation(prices), firms=firms, benchmark="paper")
            lights = checked.confirm().light == "green", checked.light == "green"
            found.setdefault(kind, []).append(lights)
    print("| Planted | Tenders | Green if nothing were asked | Green unconfirmed |")
    for kind, lights in found.items():
        unasked, unconfirmed = np.sum(lights, axis=0)
        print(f"| {kind} | {len(lights)} | {unasked} | {unconfirmed} |")


def swapped(prices: list[float], random: np.random.Generator) -> list[float]:
    """Two neighbours among the first four digits of one price change places."""
    row, place = random.integers(len(prices)), random.integers(3)
    mantissa, exponent = f"{prices[row]:.8e}".replace(".", "").split("e")
    digits = mantissa[:place] + mantissa[place + 1] + mantissa[place] + mantissa[place + 2 :]
    return [*prices[:row], float(f"{digits[0]}.{digits[1:]}e{exponent}"), *prices[row + 1 :]]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["BIDSCREEN_WORKSPACE"]:
        for part in sys.argv[1:] or ["rule", "asked", "planted"]:
            {"rule": rule, "asked": asked, "planted": planted}[part]()

"""Links between firms: what is found, false strong leads, and what a register costs.

python -m benchmarks.links planted [RUNS]
python -m benchmarks.links honest [RUNS OF EACH KIND]
python -m benchmarks.links speed [ROWS OF THE REGISTER ...]
"""

import logging
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

import bidscreen
from bidscreen.simulate import LOOK_ALIKES

FIRST_SEED = 31_000
REPEATS = 3


def leads_of(seed, **design):
    made = bidscreen.simulate_market("railway", seed=seed, links=True, **design)
    return made, bidscreen.find_leads(made.bids, register=made.register)


def is_linked(lead):
    return any(one.name == "linked_bidders" for one in lead.grounds)


def honest(runs=20):
    print("| Honest market | Runs | With a strong lead | On linked firms | Linked leads, mean |")
    print("|---|---|---|---|---|")
    for nth, (name, design) in enumerate(({"steady": {}} | LOOK_ALIKES).items()):
        seeds = range(FIRST_SEED + nth * runs, FIRST_SEED + (nth + 1) * runs)
        found = [leads_of(seed, ring_tenders=0, **design)[1] for seed in seeds]
        strong = [[lead for lead in leads if lead.strong] for leads in found]
        counts = sum(map(bool, strong)), sum(any(map(is_linked, one)) for one in strong)
        linked = np.mean([sum(map(is_linked, leads)) for leads in found])
        print(f"| {name} | {runs} | {counts[0]} | {counts[1]} | {linked:.1f} |", flush=True)


def planted(runs=20):
    print("| Rigged tenders | Register | Runs | Exact lead | Strong | Strong, not exact |")
    print("|---|---|---|---|---|---|")
    for tenders in (2, 6, 12, 20):
        counts = {"no": np.zeros(3, int), "yes": np.zeros(3, int)}
        for seed in range(FIRST_SEED + 1_000, FIRST_SEED + 1_000 + runs):
            made, linked = leads_of(seed, ring_tenders=tenders)
            plain = bidscreen.find_leads(made.bids.drop(columns="ip_address"))
            for register, leads in (("no", plain), ("yes", linked)):
                exact = [lead for lead in leads if set(lead.firms) == set(made.ring)]
                wrong = any(one.strong and set(one.firms) - set(made.ring) for one in leads)
                counts[register] += bool(exact), any(lead.strong for lead in exact), wrong
        for register, found in counts.items():
            print(
                f"| {tenders} | {register} | {runs} | {' | '.join(map(str, found))} |", flush=True
            )


def national_register(rows, bids, rng):
    """Two rows a firm. One owner in ten is a company, and one value in twenty is shared.

    The two least busy bidders of every fiftieth tender have an owner in common too.
    """
    firms, bidders = rows // 2, bids["bidder"].unique()
    firm = np.arange(rows) % firms

    def numbers(own, size):
        shared = rng.random(size)[own] < 0.05
        return pd.Series(
            np.where(
                shared, (rng.pareto(0.5, size) * 5_000).clip(max=1e9).astype(int)[own] % size, own
            )
        )

    def words(number, count):
        syllables = np.array(
            [a + b for a in "bdfgklmnprstvz" for b in ("a", "e", "i", "o", "ü", "an", "er")]
        )
        number = number * 7_919 % len(syllables) ** count
        parts = [
            pd.Series(syllables[number // len(syllables) ** n % len(syllables)])
            for n in range(count)
        ]
        return sum(parts[1:], parts[0]).str.capitalize()

    def person(number):
        return words(number % 97, 2) + " " + words(number // 97, 3) + "son"

    names = words(pd.Series(range(firms)), 4) + " Bau AG"
    names.iloc[rng.permutation(firms)[: len(bidders)]] = bidders
    place, phone, mail, account = (numbers(firm, firms) for _ in range(4))
    company = names.take(rng.integers(firms, size=rows)).array
    register = pd.DataFrame(
        {
            "bidder": names.take(firm).array,
            "bidder_id": "CHE-" + pd.Series(firm + 10**8).astype("str"),
            "owner": person(numbers(np.arange(rows), rows)).mask(rng.random(rows) < 0.1, company),
            "director": person(numbers(np.arange(rows), rows) + rows),
            "address": words(place // 150, 3)
            + "strasse "
            + (place % 150 + 1).astype("str")
            + ", "
            + words(place % 2_000, 2),
            "phone": "+41 44 " + (phone + 2_000_000).astype("str"),
            "email": "info@" + words(mail, 4).str.lower() + ".example",
            "bank_account": "CH93 0076 " + (account + 10**11).astype("str"),
            "from": pd.Timestamp("2000-01-01")
            + pd.to_timedelta(rng.integers(6_000, size=rows), "D"),
        }
    )
    busy = bids["bidder"].map(bids["bidder"].value_counts())
    chosen = bids[pd.factorize(bids["tender_id"])[0] % 50 == 0].assign(busy=busy)
    sisters = chosen.sort_values("busy").groupby("tender_id").head(2)
    owners = pd.DataFrame({"bidder": sisters["bidder"], "owner": "Owner " + sisters["tender_id"]})
    return pd.concat([register, owners])


def timed(work):
    """Wall and CPU seconds."""

    def now():
        whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
        return np.array(
            [time.perf_counter(), sum(sum(resource.getrusage(one)[:2]) for one in whose)]
        )

    start = now()
    work()
    return now() - start


def speed(*sizes):
    print("| Rows | Bids | DuckDB's load | Without | With the register | Added | Loads |")
    print("|---|---|---|---|---|---|---|")
    for rows in sizes or (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as scratch:
            bids, register = Path(scratch, "bids.csv"), Path(scratch, "register.csv")
            made = bidscreen.simulate_market("railway", tenders=rows // 10, ring_tenders=0).bids
            made.dropna(axis="columns", how="all").to_csv(bids, index=False)
            rng = np.random.default_rng(FIRST_SEED)
            national_register(rows, made, rng).to_csv(register, index=False)

            def load(file=register, folder=scratch):
                with duckdb.connect(Path(tempfile.mkdtemp(dir=folder), "load.duckdb")) as database:
                    database.execute("CREATE TABLE loaded AS FROM read_csv(?)", [str(file)])

            def screen(*flags, file=bids, folder=scratch):
                place = os.environ | {"BIDSCREEN_WORKSPACE": tempfile.mkdtemp(dir=folder)}
                for words in (["import", file, "--dataset", "d", *flags], ["leads", "d"]):
                    command = [sys.executable, "-m", "bidscreen", *words]
                    subprocess.run(command, env=place, check=True, capture_output=True)

            works = load, screen, lambda file=register: screen("--register", file)
            best = np.min([[timed(work) for work in works] for _ in range(REPEATS)], axis=0)
        added = best[2] - best[1]
        cells = [f"{wall:.1f} ({cpu:.1f})" for wall, cpu in (*best, added, added / best[0])]
        print(f"| {rows:,} | {len(made):,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    logging.disable()
    {"honest": honest, "planted": planted, "speed": speed}[sys.argv[1]](*map(int, sys.argv[2:]))

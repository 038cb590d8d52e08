"""Managers check while a batch is imported: python -m benchmarks.team [--rush]

Everything runs on loopback. Each manager speaks a browser's protocol without drawing the page.
"""

import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from benchmarks.scale import bidscreen, market_file, measure
from bidscreen.simulate import simulate_market
from testbed import driver, servers, words_of

TENDERS = 600_000
MANAGERS = 20
BATCH_TENDERS = 200_000
# Seconds from the start of the import. Each manager checks once, at random, in each span.
SPANS = ((0, 20), (20, 80), (80, 140)) if "--rush" in sys.argv else ((0, 60), (60, 120), (120, 180))
LONGEST_WAIT_SECONDS = 900
_sockets = ExitStack()


class Person:
    def __init__(self, address: str, name: str) -> None:
        self.name, browser = name, servers.Browser()
        browser.sign_in(address, name).raise_for_status()
        browser.get(f"{address}/_stcore/health")
        cookies = browser.cookies.get_dict()
        connection = connect(
            f"{address.replace('http', 'ws')}/_stcore/stream",
            origin=address,
            additional_headers={"Cookie": "; ".join(map("=".join, cookies.items()))},
            subprotocols=["streamlit", cookies["_streamlit_xsrf"]],
            max_size=None,
            max_queue=None,
            ping_interval=None,
        )
        self.socket = _sockets.enter_context(connection)
        self.box = ""

    def run(self, page: str, typed: str = "") -> str:
        """All that the page then holds."""
        asked = BackMsg(rerun_script={"page_name": page})
        if typed:
            asked.rerun_script.widget_states.widgets.add(id=self.box, string_value=typed)
        self.socket.send(asked.SerializeToString())
        shown = []
        while True:
            message = ForwardMsg.FromString(self.socket.recv(LONGEST_WAIT_SECONDS))
            element = message.delta.new_element
            self.box = self.box or element.text_area.id
            shown += [element.html.body, element.plotly_chart.spec]
            if element.HasField("exception"):
                raise RuntimeError(f"{self.name} met an error on {page}")
            if message.HasField("script_finished"):
                return " ".join(shown)

    def check(self, number: int) -> tuple[float, str]:
        """Seconds, and how many tenders it was held against. Its firms' names are nobody else's."""
        mark, draw = f"{self.name}check{number}x", random.Random(f"{self.name} {number}")
        prices = sorted(draw.uniform(100_000, 130_000) for _ in range(5))
        typed = "\n".join(f"{mark}{c}; {p:.2f}" for c, p in zip("abcde", prices, strict=True))
        start = time.perf_counter()
        shown = self.run("check", typed)
        seconds = time.perf_counter() - start
        if set(re.findall(r"manager\d+check\d+x", shown)) != {mark}:
            raise RuntimeError(f"{mark} got no result, or another's: {words_of(shown)[:600]}")
        return seconds, re.findall(r"Benchmark: the ([\d,]+) tenders", shown)[0]


def keep_checking(manager: Person, before: str, imported: threading.Event) -> list[tuple]:
    """For each check: its seconds, whether the import ran, and whether its batch counted."""
    checks, draw, start = [], random.Random(manager.name), time.monotonic()
    for number, seconds_in in enumerate((draw.uniform(*span) for span in SPANS), 1):
        time.sleep(max(start + seconds_in - time.monotonic(), 0))
        importing = not imported.is_set()
        seconds, benchmark = manager.check(number)
        checks.append((seconds, importing, benchmark != before))
    return checks


def until_ready(manager: Person) -> None:
    for _ in range(LONGEST_WAIT_SECONDS):
        if "being screened" not in manager.run("check"):
            return
        time.sleep(1)
    raise RuntimeError("the team's tenders were not screened in time")


def prepare(folder: Path, tenders: int) -> Path:
    """Stores the market, and returns the next batch."""
    measure(bidscreen("import", market_file(folder, tenders), "--dataset", "team", "--no-news"))
    batch = simulate_market(tenders=BATCH_TENDERS, seed=1).bids
    batch = batch.assign(tender_id="NEXT-" + batch["tender_id"]).dropna(axis="columns", how="all")
    batch.to_csv(folder / "batch.csv", index=False)
    return folder / "batch.csv"


def under_load(address: str, server: psutil.Process, names: list[str], batch: Path) -> None:
    def memory(who: str) -> None:
        print(f"| Server's memory {who} | {server.memory_info().rss / 1e9:.2f} GB |", flush=True)

    first = Person(address, names[0])
    until_ready(first)
    before = first.check(0)[1]
    memory("with one manager")
    managers = [first, *(Person(address, name) for name in names[1:])]
    for manager in managers[1:]:
        manager.run("check")
    busy = sum(server.cpu_times()[:2])
    for manager in managers:
        manager.check(0)
    busy = (sum(server.cpu_times()[:2]) - busy) / len(managers)
    Person(address, "analyst").run("tender")
    memory(f"with {len(managers)} managers and an analyst")
    print(f"| Server's CPU time per check | {busy:.2f} s |", flush=True)

    imported = threading.Event()
    with ThreadPoolExecutor(len(managers)) as pool:
        running = [pool.submit(keep_checking, one, before, imported) for one in managers]
        command = bidscreen("import", batch, "--dataset", "team", "--no-news")
        subprocess.run([sys.executable, *command], check=True, stdout=subprocess.DEVNULL)
        imported.set()
        seconds, importing, renewed = np.array([c for one in running for c in one.result()]).T
    memory("after the batch")
    print(f"| Checks, with no error and none mixed up | {len(seconds)} |")
    print(f"| Begun during the import; after its screening | {importing.sum():.0f}; ", end="")
    print(f"{renewed.sum():.0f} |\n| Within 2 s | {np.mean(seconds <= 2):.0%} |")
    times = ", ".join(f"{one:.2f} s" for one in np.quantile(seconds, [0.5, 0.95, 1]))
    print(f"| Median, 95th percentile and slowest | {times} |")


def main(folder: Path, tenders: int) -> None:
    os.environ["BIDSCREEN_WORKSPACE"] = str(folder / "workspace")
    batch, names = prepare(folder, tenders), [f"manager{n}" for n in range(MANAGERS)]
    roles, port = f'[roles]\nmanager = {names}\nanalyst = ["analyst"]', driver.free_port()
    with servers.provider(folder) as provider:
        for variable in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"):
            os.environ[variable] = str(provider.authority)
        address = f"http://127.0.0.1:{port}"
        text = provider.file(address, 'claim = "sub"') + roles
        with servers.team(folder / "workspace", text, port), _sockets:
            server = next(one for one in psutil.Process().children() if "serve" in one.cmdline())
            print("| Measure | Value |\n|---|---|")
            under_load(address, server, names, batch)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), TENDERS)

"""How long a click takes in a real browser. A part of `benchmarks.scale`."""

from collections.abc import Callable
from pathlib import Path
from subprocess import DEVNULL

from testbed import driver

PAGES = ["Leads", "Whole market", "Red flags", "Bid leakage", "Cartels", "Map", "Firms", "Buyers"]
PAGES += ["Review list", "Overview"]
_HEADINGS = ["Price", "Date", "Winner", "Buyer", "Tender"]
# From the last press of a button or key to the last change of the page.
_STOPWATCH = """() => {
    for (const kind of ["pointerdown", "keydown"])
        addEventListener(kind, () => window.pressed = performance.now(), true);
    new MutationObserver(() => window.changed = performance.now()).observe(document.body, {
        subtree: true, childList: true, attributeFilter: ["data-test-script-state"]
    });
}"""


def _open(tab: driver.Tab, page: str = "", **query: str) -> None:
    tab.open(page, seconds=900, **query).page.evaluate(_STOPWATCH)


def _seconds(action: Callable[..., driver.Tab], *arguments: object) -> float:
    return action(*arguments).page.evaluate("(window.changed - window.pressed) / 1000")


def _sample(tab: driver.Tab, name: str) -> float:
    _open(tab)
    return _seconds(tab.click, f"Open simulated {name}")


def _check(tab: driver.Tab, number: int) -> float:
    typed = "\n".join(f"Firm {c}; {100_000 + number + 700 * n**2}" for n, c in enumerate("ABCDE"))
    tab.page.get_by_role("textbox", name="The bids").fill(typed)
    return _seconds(tab.click, "Check")


def _sort(tab: driver.Tab, heading: str) -> driver.Tab:
    tab.page.locator("th").get_by_role("link", name=heading).first.click()
    return tab.settle()


def _of_dataset(tab: driver.Tab, dataset: str) -> dict[str, list[float]]:
    def visits() -> list[float]:
        return [_seconds(tab.click, page, "link") for page in PAGES]

    _open(tab, "overview", dataset=dataset)
    times = {"A change of page, the first time": visits(), "A change of page, again": visits()}
    tab.click("Review list", "link")
    times["Sorting the review list"] = [_seconds(_sort, tab, one) for one in _HEADINGS]
    tab.click("Overview", "link").click("Filters")
    filtering = _seconds(tab.choose, "Region", "Tatarstan")
    tab.page.keyboard.press("Escape")
    times["Setting a filter, and each page under it"] = [filtering, *visits()]
    _open(tab, "check", dataset=dataset)
    return times | {"A check against the dataset": [_check(tab, n) for n in range(5)]}


def of_dataset(workspace: Path, dataset: str) -> dict[str, list[float]]:
    with driver.browser() as chromium, driver.server(workspace, stdout=DEVNULL) as address:
        return _of_dataset(driver.Tab(chromium, address), dataset)


def of_samples(workspace: Path) -> list[float]:
    with driver.browser() as chromium, driver.server(workspace, stdout=DEVNULL) as address:
        tab = driver.Tab(chromium, address)
        return [_sample(tab, name) for name in ("railway works", "requests for quotation")]

"""The manual's pictures, all of simulated data: python -m scripts.take_pictures"""

import io
import os
import tempfile
from pathlib import Path

from PIL import Image

from bidscreen.report import tables
from bidscreen.simulate import simulate_market
from testbed import driver

FOLDER = Path(__file__).resolve().parent.parent / "docs" / "pictures"
MENU_WIDTH = 240
PAGES = {
    "Open simulated requests": {
        "leakage": ("leakage", {}),
        "densities": ("leakage", {"tab": "Density differences"}),
    },
    "Open simulated railway": {
        "cartels": ("cartels", {}),
        "market": ("market", {}),
        "flags": ("flags", {}),
        "matrix": ("firms", {"tab": "Interaction matrix"}),
        "links": ("links", {}),
        "map": ("regions", {}),
    },
}


def keep(tab: driver.Tab, name: str, left: int = MENU_WIDTH) -> None:
    tab.page.mouse.move(1360, 5)
    picture = Image.open(io.BytesIO(tab.settle().page.screenshot())).convert("RGB")
    picture = picture.crop((left, 0, *picture.size))
    picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(FOLDER / f"{name}.png", optimize=True)


def take(tab: driver.Tab, scratch: Path) -> None:
    tab.open("check").page.get_by_role("textbox", name="The bids").fill(
        "Alder AG; 1'000'000\nBirch SA; 1'020'000\nCedar GmbH; 1'040'000"
    )
    keep(tab.click("Check"), "check")

    tables.write(simulate_market("railway", tenders=300).bids, scratch / "simulated.csv")
    tab.open("upload").page.locator("input[type=file]").set_input_files(scratch / "simulated.csv")
    tab.page.get_by_text("Which column holds what").wait_for()
    keep(tab, "upload")

    for button, pages in PAGES.items():
        tab.open().click(button)
        for name, (page, query) in pages.items():
            keep(tab.open(page, **query), name)
    usual = tab.page.viewport_size
    # Down to the end of the first lead.
    tab.page.set_viewport_size(usual | {"height": 1170})
    keep(tab.open("overview"), "overview", left=0)
    tab.page.set_viewport_size(usual)

    tab.page.get_by_role("link", name="Its tenders").first.click()
    tab.settle().click("Add to a case").page.get_by_role("button", name="Add", exact=True).click()
    keep(tab.settle().open("cases", case=1), "case")


if __name__ == "__main__":
    # A case shows the name of the account that opened it.
    os.environ["LOGNAME"] = "analyst"
    with (
        tempfile.TemporaryDirectory() as scratch,
        driver.server(Path(scratch) / "workspace") as address,
        driver.browser() as chromium,
    ):
        take(driver.Tab(chromium, address, height=768), Path(scratch))

"""A real server and a real browser."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlencode

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
DASHBOARD = (sys.executable, "-m", "bidscreen", "app", "--no-browser", "--port")
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-gpu",
    "--disable-software-rasterizer",
    # No other host can be reached. Blocking by Playwright's routes would turn the cache off.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-proxy-server",
    # Each window would load pages for its own address bar and buttons.
    "--disable-features=InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIReloadButton,"
    "PreloadTopChromeWebUI,PaintHolding,HttpsUpgrades,MediaRouter,OptimizationHints",
]
_BUSY = """[class*="st-key-working_"], [data-testid="stSpinner"], [data-testid="stSkeleton"],
    [data-testid="stPlotlyChart"]:not(:has(.main-svg))"""
# A page counts as settled once it has been idle for this long.
CALM_SECONDS = 0.3
_LOOK_MS = 50
# Counted in looks, since on a busy machine one look alone can outlast the calm.
_IS_CALM = """(watch) => {
    const idle = document.querySelector('[data-test-script-state="notRunning"]');
    const before = window.calm?.id === watch.id ? window.calm.looks : 0;
    const looks = idle && !document.querySelector(watch.busy) ? before + 1 : 0;
    window.calm = {id: watch.id, looks};
    return looks > watch.looks;
}"""
_OUTLINED = "one => getComputedStyle(one).outlineStyle !== 'none'"
expect.set_options(timeout=60_000)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def server(workspace, command=DASHBOARD, port=None, **process_options):
    """Yields the address of a fresh server. Without `port`, one is added to the command."""
    if port is None:
        port = free_port()
        command = [*command, str(port)]
    environment = os.environ | {"BIDSCREEN_WORKSPACE": str(workspace)}
    process = subprocess.Popen(command, env=environment, cwd=workspace.parent, **process_options)
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0 or process.poll() is not None:
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


@contextmanager
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)


class Tab:
    """A browser tab that records any request to somewhere other than the dashboard."""

    def __init__(self, chromium, address, width=1366, height=900, also=None):
        """`also` is the address of a provider to sign in at. `chromium` can be one of its contexts,
        for tabs that share their cookies.
        """
        self.address, self.outside = address, []
        self.page = chromium.new_page()
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.emulate_media(reduced_motion="reduce")
        self.page.set_default_timeout(60_000)
        self._allowed = tuple(f"{one}/" for one in (address, also) if one)
        self.page.on("request", self._record)

    def _record(self, request):
        if request.url.startswith("http") and not request.url.startswith(self._allowed):
            self.outside.append(request.url)

    def open(self, name="", /, seconds=120, **query):
        self.page.goto(f"{self.address}/{name}?{urlencode(query, doseq=True)}")
        self.page.wait_for_selector(".bs-title")
        return self.settle(seconds)

    def settle(self, seconds=120):
        """Wait until the page and its jobs have finished, and check that it shows no crash."""
        watch = {"id": time.monotonic(), "busy": _BUSY, "looks": CALM_SECONDS * 1000 / _LOOK_MS}
        self.page.wait_for_function(_IS_CALM, arg=watch, polling=_LOOK_MS, timeout=seconds * 1000)
        assert not self.page.get_by_test_id("stException").count(), self.text
        return self

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        return self.settle()

    def back(self):
        self.page.go_back()
        return self.settle()

    def choose(self, label, option):
        """`option` is a text, or a position in the list."""
        box = self.page.get_by_role("combobox", name=label).first
        by_text = isinstance(option, str)
        listed = self.page.get_by_role("option", name=option if by_text else None, exact=True)
        # A scroll or a rerun closes the list, and either may end after the click that opens it.
        for _ in range(10):
            box.scroll_into_view_if_needed()
            self.settle()
            box.click()
            if by_text:
                box.fill(option)
            with suppress(PlaywrightTimeout):
                listed.nth(0 if by_text else option).click(timeout=5_000)
                return self.settle()
            box.blur()
        raise AssertionError(f"“{label}” never offered {option}")

    def click_row(self, header=""):
        """The first row of the first table that has such a column."""
        column = self.page.get_by_role("columnheader", name=header or None, exact=True)
        self.page.locator(".bs-table", has=column).locator("td").nth(1).click()
        return self.settle()

    def click_map(self, shape, below=0, right=0):
        """Plotly takes a click only on what it has seen the pointer over."""
        box = shape.bounding_box()
        point = box["x"] + box["width"] / 2 + right, box["y"] + box["height"] / 2 + below
        self.page.mouse.move(*point)
        expect(self.page.locator(".hovertext")).to_be_visible()
        # Not `click`, which moves again. Plotly drops a press that follows a move within 50 ms.
        self.page.mouse.down()
        self.page.mouse.up()

    def click_corner(self, shape):
        """Just inside a shape of a chart, as far from its middle as can be."""
        shape.scroll_into_view_if_needed()
        box = shape.bounding_box()
        self.click_map(shape, box["height"] / 2 - 3, box["width"] / 2 - 3)
        return self.settle()

    def press_on(self, name, role="link", key="Enter"):
        """Reach it by the Tab key alone, and see that the focus shows."""
        target = self.page.get_by_role(role, name=name).first
        for _ in range(150):
            if target.evaluate("one => one.matches(':focus-visible')"):
                assert role != "link" or target.evaluate(_OUTLINED), name
                self.page.keyboard.press(key)
                return self.settle()
            self.page.keyboard.press("Tab")
        raise AssertionError(f"The Tab key never reached “{name}”")

    def barriers(self):
        """What axe finds to be a serious or critical fault of accessibility."""
        found = Axe().run(self.page).response["violations"]
        return [
            (one["id"], node["html"])
            for one in found
            for node in one["nodes"]
            if node["impact"] in ("serious", "critical")
        ]

    def download(self, name, folder):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).first.click()
        started.value.save_as(path := folder / started.value.suggested_filename)
        return path

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    def screenshot(self, path):
        """The whole page, which scrolls inside the window."""
        size = self.page.viewport_size
        height = self.page.get_by_test_id("stMain").evaluate("main => main.scrollHeight")
        self.page.set_viewport_size({"width": size["width"], "height": max(height, size["height"])})
        self.page.wait_for_timeout(800)
        self.page.screenshot(path=path)
        self.page.set_viewport_size(size)

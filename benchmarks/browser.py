"""Headless Chromium on the page, for the tests and the benchmarks."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

DESKTOP = (1440, 900)
PHONE = (390, 844)
PATIENCE_MS = 90_000
FAKE_CAMERA = ("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream")


@contextmanager
def chromium() -> Iterator[Browser]:
    """The one on PATH, or else the one from `playwright install chromium`."""
    path = shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", "--disable-quic", *FAKE_CAMERA]
        )
        yield browser
        browser.close()


def visitor(browser: Browser, size: tuple[int, int] = DESKTOP, dark: bool = False) -> Page:
    page = browser.new_page(
        viewport={"width": size[0], "height": size[1]}, color_scheme="dark" if dark else "light"
    )
    page.set_default_timeout(PATIENCE_MS)
    return page


def settle(page: Page) -> None:
    """Waits for the focused picture and the last chart."""
    page.wait_for_selector("#focused:not(.stale) img[src]")
    page.wait_for_selector("#effect-chart .bars", state="attached")

"""How long the page takes in a real browser, from the event to the painted picture.

python -m benchmarks.page [--screenshots FOLDER]

The server and Chromium share the machine, as they do on a laptop.
"""

import argparse
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page

from benchmarks.browser import DESKTOP, PHONE, chromium, settle, visitor
from benchmarks.remote import Visitor, started
from benchmarks.timing import table

PROMPTS = (
    "dimples",
    "a big smile",
    "dark eyebrows",
    "auburn hair",
    "rosy cheeks",
    "sideburns",
    "tired",
)
FACTORS = (1.1, 4.2, -1.5, 2.4, 5.1, 0.7, 3.6)
PAUSE_MS = 900
TRAINING_STEPS = 50

# Acts on a control, then resolves with the times at which the pictures are next painted.
_TIMED = """async ([selector, value]) => {
  const start = performance.now();
  const painted = (name) => new Promise((resolve, reject) => {
    const stop = () => resolve(performance.now() - start);
    const done = () => requestAnimationFrame(() => setTimeout(stop));
    setTimeout(() => reject(new Error(`${name} did not change`)), 10000);
    document.querySelector(`#${name} img`).addEventListener("load", done, { once: true });
  });
  const waits = ["baseline", "masked", "focused"].map(painted);
  const control = document.querySelector(selector);
  if (value === null) control.click();
  else {
    control.value = value;
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }
  if (typeof value === "string") {
    await new Promise((resolve) => setTimeout(resolve));
    control.dispatchEvent(new KeyboardEvent("keypress", { key: "Enter", bubbles: true }));
  }
  const [baseline, masked, focused] = await Promise.all(waits);
  return [Math.max(baseline, masked), focused];
}"""


def timed(page: Page, name: str, actions: list[tuple[str, object]]) -> list[str]:
    runs = []
    for action in actions:
        page.wait_for_timeout(PAUSE_MS)
        runs.append(page.evaluate(_TIMED, list(action)))
    columns = zip(*runs, strict=True)
    return [name, *(f"{statistics.median(times):.0f} ({max(times):.0f})" for times in columns)]


def take_screenshots(browser: Browser, address: str, folder: Path) -> None:
    for name, size, dark in (
        ("desktop", DESKTOP, False),
        ("dark", DESKTOP, True),
        ("phone", PHONE, False),
    ):
        page = visitor(browser, size, dark)
        page.goto(address)
        settle(page)
        page.wait_for_timeout(PAUSE_MS)
        page.screenshot(path=folder / f"{name}.jpg", full_page=size == PHONE, quality=88)
        page.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshots", type=Path)
    arguments = parser.parse_args()
    with chromium() as browser:
        page, start = visitor(browser), time.perf_counter()
        with started() as (address, pid):
            answering = time.perf_counter() - start
            page.goto(address)
            page.wait_for_selector("#focused:not(.stale) img[src]")
            usable, memory = time.perf_counter() - start, psutil.Process(pid).memory_info().rss
            print(f"Answers in {answering:.1f} s, usable in {usable:.1f} s, {memory / 1e9:.2f} GB")
            settle(page)
            tiles = [f"#generated button:nth-child({place})" for place in range(2, 9)]
            slider = "#factor input[type=range]"
            rows = [
                timed(page, "New prompt", [("#prompt input", prompt) for prompt in PROMPTS]),
                timed(page, "Slider", [(slider, factor) for factor in FACTORS]),
                timed(page, "New face", [(tile, None) for tile in tiles]),
            ]
            with ThreadPoolExecutor(1) as pool:
                pool.submit(Visitor(address).call, "train", "beard", "l2", 100, TRAINING_STEPS)
                moves = [(slider, factor + 0.1) for factor in FACTORS]
                rows.append(timed(page, "Slider, while another visitor trains", list(moves)))
            print(table(["Median (worst), ms", "Baseline and masked", "Focused"], rows))
            if arguments.screenshots:
                take_screenshots(browser, address, arguments.screenshots)


if __name__ == "__main__":
    main()

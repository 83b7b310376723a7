"""How long the page takes in a real browser, from the event to the painted picture.

python -m benchmarks.page [--screenshots FOLDER]

The server and Chromium share the machine, as they do on a laptop.
"""

import argparse
import socket
import statistics
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.browser import DESKTOP, PHONE, chromium, settle, visitor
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
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address, start = f"http://127.0.0.1:{port}", time.perf_counter()
    command = [sys.executable, "-um", "app", "serve", "--port", str(port), "--generator", "mobile"]
    with (
        subprocess.Popen([*command, "--identity", "none"], stdout=subprocess.PIPE) as server,
        chromium() as browser,
    ):
        try:
            next(iter(server.stdout or ()))
            print(f"Serving after {time.perf_counter() - start:.1f} s")
            if arguments.screenshots:
                take_screenshots(browser, address, arguments.screenshots)
            page = visitor(browser)
            page.goto(address)
            settle(page)
            tiles = [f"#generated button:nth-child({place})" for place in range(2, 9)]
            rows = [
                timed(page, "New prompt", [("#prompt input", prompt) for prompt in PROMPTS]),
                timed(
                    page, "Slider", [("#factor input[type=range]", factor) for factor in FACTORS]
                ),
                timed(page, "New face", [(tile, None) for tile in tiles]),
            ]
            print(table(["Median (worst), ms", "Baseline and masked", "Focused"], rows))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()

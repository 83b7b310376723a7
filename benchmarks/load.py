"""Many visitors at once: does each get their own result, and do memory and files level off?

python -m benchmarks.load [--clients 8] [--requests 500]

A request is one thing that a visitor does, which may take several calls.
"""

import argparse
import base64
import io
import json
import random
import statistics
import tempfile
import time
import zipfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from PIL import Image

from benchmarks.portraits import snapshot
from benchmarks.remote import Visitor, started
from benchmarks.timing import table
from ppe_core import Editor

PROMPTS = ("bangs", "beard", "smile", "blond hair", "lipstick", "glasses", "older", "curly hair")
MIX = {
    "slider": 40,
    "prompt": 15,
    "face": 12,
    "charts": 12,
    "bad_prompt": 6,
    "api": 6,
    "download": 4,
    "latents": 3,
    "photo": 2,
}
SAMPLES = 10


def _decoded(source: str) -> io.BytesIO:
    return io.BytesIO(base64.b64decode(source.rpartition(",")[2]))


def settings_in(source: str) -> dict[str, Any]:
    """What a picture says that it was made from."""
    image = Image.open(_decoded(source))
    description = image.info.get("Description") or image.getexif()[0x010E]
    return dict(json.loads(description.partition("Settings: ")[2]))


class Client:
    """Checks every answer against what this visitor alone asked for."""

    def __init__(self, address: str, number: int, folder: Path) -> None:
        self.visitor, self.random = Visitor(address), random.Random(number)
        self.number, self.folder = number, folder
        self.wanted: dict[str, Any] = {"prompt": "bangs", "factor": 3.0}
        self.face()

    def _show(self, **changes: object) -> dict[str, Any]:
        self.wanted |= changes
        shown = self.visitor.edit(self.wanted["prompt"], self.wanted["factor"])
        for name in {"baseline", "masked", "focused", "after"} & set(shown):
            self._check(settings_in(shown[name]["source"]))
        assert "focused" in shown and ("after" in shown) == self.wanted["face"].endswith(".jpg")
        return shown

    def _check(self, settings: dict[str, Any]) -> None:
        assert {key: settings[key] for key in self.wanted} == self.wanted, settings

    def slider(self) -> None:
        self._show(factor=round(self.random.uniform(1, 5), 1))

    def prompt(self) -> None:
        self._show(prompt=self.random.choice(PROMPTS))

    def face(self) -> None:
        seed = 1000 * self.number + self.random.randrange(1000)
        self.visitor.call("type_seed", str(seed))
        self._show(face=f"seed {seed}")

    def charts(self) -> None:
        assert all(
            chart["plot"] for chart in self.visitor.call("measure", self.wanted["factor"])[:4]
        )

    def bad_prompt(self) -> None:
        assert "77 tokens" in self.visitor.call("draw", "hair " * 99, 3)[2]

    def api(self) -> None:
        (answer,) = self.visitor.call("edit", "smile", self.number, None, 2.5, "auto", "masked")
        assert settings_in(answer["png"])["face"] == f"seed {self.number}"

    def download(self) -> None:
        with zipfile.ZipFile(_decoded(self.visitor.call("archive")[0]["source"])) as archive:
            self._check(json.loads(archive.read("report.json"))["settings"])

    def latents(self) -> None:
        self.visitor.call("open_upload", self.visitor.upload(self.folder / f"{self.number}.npy"))
        self.visitor.call("list", 1)
        self._show(face=f"{self.number}.npy:0")

    def photo(self) -> None:
        self.visitor.call("open_photo", self.visitor.upload(self.folder / f"{self.number}.jpg"))
        self._show(face=f"{self.number}.jpg")


def write_files(editor: Editor, folder: Path, clients: int) -> None:
    for number in range(clients):
        snapshot(editor.render(editor.sample(number))).save(folder / f"{number}.jpg")
        np.save(folder / f"{number}.npy", editor.generator.sample(range(number, number + 12)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--requests", type=int, default=500)
    arguments = parser.parse_args()
    kinds = random.Random(0).choices(list(MIX), list(MIX.values()), k=arguments.requests)
    times: dict[str, list[float]] = defaultdict(list)
    samples: list[tuple[int, str, int]] = []
    with tempfile.TemporaryDirectory() as folder, started() as (address, pid):
        write_files(Editor.load(identity="none"), Path(folder), arguments.clients)
        work = iter(enumerate(kinds, 1))

        def visit(number: int) -> None:
            client = Client(address, number, Path(folder))
            for index, kind in work:
                start = time.perf_counter()
                getattr(client, kind)()
                times[kind].append(time.perf_counter() - start)
                if index % max(len(kinds) // SAMPLES, 1) == 0:
                    files = filter(
                        Path.is_file, Path(tempfile.gettempdir()).glob("ppe-uploads-*/**/*")
                    )
                    memory = psutil.Process(pid).memory_info().rss
                    samples.append((index, f"{memory / 1e9:.2f}", len(list(files))))

        with ThreadPoolExecutor(arguments.clients) as pool:
            list(pool.map(visit, range(arguments.clients)))
    rows = [(k, len(t), f"{statistics.median(t):.1f}", f"{max(t):.1f}") for k, t in times.items()]
    print(table(["Request", "Count", "Median, s", "Worst, s"], rows), end="\n\n")
    print(table(["After request", "Memory, GB", "Temporary files"], sorted(samples)))
    print(f"\nAll {sum(map(len, times.values()))} answers were the asker's own, and none failed.")


if __name__ == "__main__":
    main()

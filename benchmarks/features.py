"""Every feature through Python, the command line and the page, at one size and at ten times it.

python -m benchmarks.features [FEATURE...]

Python and the page are warm; a command includes starting Python and loading the models. The page
is timed at the server, from the request to the whole answer: `benchmarks.page` adds the browser.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from benchmarks.portraits import scene, snapshot
from benchmarks.remote import PPE, Visitor, started
from benchmarks.timing import hardware, seconds_and_memory, table
from ppe_core import Editor
from ppe_core.photos.frames import Frame
from ppe_core.ppe.recipe import Recipe

CHANGES = "dimples, auburn hair, rosy cheeks, sideburns, earrings, grey eyes, a tan, bushy eyebrows"
# A feature's unit, and its two sizes.
SIZES = {
    "start": ("latents", 2824, 28_240),
    "prompt": ("changes", 1, 8),
    "hairstyle": ("changes", 1, 3),
    "pose": ("changes", 1, 3),
    "slider": ("moves", 1, 10),
    "sweep": ("factors", 6, 60),
    "predict": ("own faces", 24, 240),
    "train": ("steps", 44, 440),
    "evaluate": ("faces", 4, 40),
    "invert": ("megapixels", 4.8, 48),
    "group": ("people", 1, 10),
    "gallery": ("latents", 282, 2824),
}

Run = Callable[[], object] | None


@dataclass(frozen=True)
class Features:
    """Each method gives what to time in Python, on the command line and on the page."""

    editor: Editor
    visitor: Visitor
    folder: Path

    def _ppe(self, *arguments: object) -> Run:
        command = [*PPE, *map(str, arguments)]
        return partial(subprocess.run, command, check=True, capture_output=True)

    def _saving(self, command: str, *arguments: object, out: str = "out") -> Run:
        where = ("--out", self.folder / out, "--force")
        return self._ppe(command, *arguments, *where, "--identity", "none")

    def _latents(self, count: int) -> Path:
        path, ws = self.folder / f"{count}.npy", self.editor.generator.typical_ws.numpy()
        np.lib.format.open_memmap(path, "w+", "f4", (count, 18, 512))[:] = np.resize(
            ws, (count, 1, 512)
        )
        return path

    def _pictures(self, prompt: str, factor: float = 3.0) -> object:
        return [
            p.image
            for p in self.editor.edit(self.editor.sample(14), prompt, factor).pictures.values()
        ]

    def start(self, count: int) -> tuple[Run, Run, Run]:
        path = self._latents(count)
        program = (
            f"import ppe_core; e = ppe_core.Editor.load(); e.render(e.read_faces(r'{path}')[0])"
        )

        def serve() -> None:
            with started("--latents", path) as (address, _):
                Visitor(address).edit("bangs")

        python = partial(subprocess.run, [sys.executable, "-c", program], check=True)
        return python, self._ppe("--help"), serve

    def prompt(self, count: int, changes: str = CHANGES) -> tuple[Run, Run, Run]:
        text = ",".join(changes.split(",")[:count])
        python, page = partial(self._pictures, text), partial(self.visitor.edit, text)
        return python, self._saving("edit", 14, text), page

    def hairstyle(self, count: int) -> tuple[Run, Run, Run]:
        return self.prompt(count, "a bowl cut, ginger hair, a green beanie")

    def pose(self, count: int) -> tuple[Run, Run, Run]:
        return self.prompt(count, "turn left, a wider jaw, oval glasses")

    def slider(self, count: int) -> tuple[Run, Run, Run]:
        factors = [round(random.Random(count + n).uniform(1, 5), 3) for n in range(count)]
        return (
            lambda: [self._pictures("beard", factor) for factor in factors],
            None,
            lambda: [self.visitor.edit("beard", factor) for factor in factors],
        )

    def sweep(self, count: int) -> tuple[Run, Run, Run]:
        face, factors = self.editor.sample(14), np.linspace(-3, 6, count).tolist()
        page = partial(self.visitor.call, "sweep") if count == SIZES["sweep"][1] else None
        return lambda: [self.editor.edit(face, "beard", f).scores() for f in factors], None, page

    def predict(self, count: int) -> tuple[Run, Run, Run]:
        path = self._latents(count)
        python = partial(self.editor.predict, "lipstick", self.editor.read_faces(path))
        return python, self._ppe("predict", "lipstick", "--latents", path), None

    def train(self, steps: int) -> tuple[Run, Run, Run]:
        return (
            partial(self.editor.train, "bangs", Recipe(steps)),
            self._saving("train", "bangs", "--steps", steps, out="mapper.safetensors"),
            partial(
                Visitor(str(self.visitor.http.base_url)).call, "train", "bangs", "l2", 100, steps
            ),
        )

    def evaluate(self, count: int) -> tuple[Run, Run, Run]:
        return (
            partial(self.editor.evaluate, "beard", count=count),
            self._saving("evaluate", "beard", "--count", count),
            partial(self.visitor.call, "compare", count, "all"),
        )

    def invert(self, megapixels: float) -> tuple[Run, Run, Run]:
        """From the file to the edited photo."""
        path, width = self.folder / f"{megapixels}.jpg", round(1000 * (megapixels * 4 / 3) ** 0.5)
        snapshot(self.editor.render(self.editor.sample(35)), width).save(path, quality=92)

        def page() -> None:
            visitor = Visitor(str(self.visitor.http.base_url))
            visitor.call("open_photo", visitor.upload(path))
            visitor.edit("beard")

        def python() -> object:
            return self.editor.edit(self.editor.invert(path), "beard").photo

        return python, self._saving("edit", path, "beard"), page

    def group(self, count: int) -> tuple[Run, Run, Run]:
        frames = (
            Frame(complex(400 * (n % 5) + 200, 400 * (n // 5) + 200), 340) for n in range(count)
        )
        faces = (self.editor.render(self.editor.sample(seed)) for seed in range(count))
        photo = scene((2000, 800), *zip(faces, frames, strict=True))
        editor = self.editor
        return lambda: editor.edit(editor.invert(photo), "a smile", person="all").photo, None, None

    def gallery(self, count: int) -> tuple[Run, Run, Run]:
        """From the file to its first twelve thumbnails."""
        path = self._latents(count)

        def page() -> None:
            visitor = Visitor(str(self.visitor.http.base_url))
            visitor.call("open_upload", visitor.upload(path))
            visitor.call("list", 1)

        return (
            lambda: list(map(self.editor.thumbnail, self.editor.read_faces(path)[:12])),
            None,
            page,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", help=", ".join(SIZES))
    names = parser.parse_args().features or SIZES
    editor = Editor.load(identity="none")
    editor.edit(editor.sample(14), "beard").report()
    print(hardware(editor.generator.device))
    print(table(["Feature", "Size", "Python", "Command line", "Page"], []))
    with tempfile.TemporaryDirectory() as folder, started() as (address, pid):
        features, server = Features(editor, Visitor(address), Path(folder)), psutil.Process(pid)
        for name in names:
            unit, *sizes = SIZES[name]
            for size in sizes:
                features.visitor.edit("beard")
                runs, watched = getattr(features, name)(size), (psutil.Process(), None, server)
                cells = [
                    "{:.2f} s, {:.1f} GB".format(*seconds_and_memory(run, process)) if run else "–"
                    for run, process in zip(runs, watched, strict=True)
                ]
                print(f"| {name} | {size:,} {unit} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

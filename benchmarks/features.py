"""Times Predict, editing and training from Python and from the command line.

python -m benchmarks.features SHEET.jpg

The sheet shows the newly trained mapper, and the instant one on rows 4-7, on the first eight men.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import torch

from benchmarks.page import PROMPTS
from benchmarks.sheets import save_sheet
from benchmarks.timing import hardware, milliseconds, table
from ppe_core import Editor
from ppe_core.ppe.experiment import choose_faces
from ppe_core.progress import silent

PROMPT = "with bangs"
UNSEEN_SEEDS = range(20_000, 20_064)


def _command(*arguments: object) -> float:
    command = [sys.executable, "-m", "app", *map(str, arguments)]
    return milliseconds(partial(subprocess.run, command, check=True, capture_output=True))


def _open_latents(editor: Editor, path: Path, count: int) -> float:
    np.lib.format.open_memmap(path, "w+", "f4", (count, 18, 512)).flush()
    return statistics.median(milliseconds(partial(editor.read_faces, path)) for _ in range(5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=Path)
    sheet = parser.parse_args().sheet
    editor = Editor.load(identity="none")
    face = editor.sample(1)
    editor.edit(face, "a smile").report()

    def first_pictures(prompt: str) -> object:
        edit = editor.edit(face, f"{prompt} and a beard")
        return edit.baseline.image, edit.masked.image

    with tempfile.TemporaryDirectory() as name:
        folder, plain = Path(name), ("--identity", "none")
        mapper = folder / "mapper.safetensors"
        times = {
            "`predict`, new prompt": statistics.median(
                milliseconds(partial(editor.predict, p)) for p in PROMPTS
            ),
            "`edit`, new two-part prompt, baseline and masked": statistics.median(
                milliseconds(partial(first_pictures, prompt)) for prompt in PROMPTS
            ),
            "`read_faces`, 2,824 latents": _open_latents(editor, folder / "short.npy", 2824),
            "`read_faces`, 28,240 latents": _open_latents(editor, folder / "long.npy", 28_240),
            "`ppe --help`": _command("--help"),
            "`ppe predict`": _command("predict", "lipstick"),
            "`ppe edit`": _command("edit", 1, "a beard", "--out", folder, *plain),
            "`ppe train`": _command("train", PROMPT, "--out", mapper, *plain),
        }
        print(hardware(editor.generator.device))
        print(
            table(["Call", "Seconds"], [(call, f"{ms / 1000:.3f}") for call, ms in times.items()])
        )

        faces, text = (
            [editor.sample(seed) for seed in UNSEEN_SEEDS],
            editor.clip.embed_texts([PROMPT]),
        )
        edits = (editor.edit(face, PROMPT, mapper=mapper) for face in faces)
        gains = torch.cat([(e.baseline.sight.clip - e.original.sight.clip) @ text.T for e in edits])
        print(f"Gain on “{PROMPT}”, {len(faces)} unseen faces: {gains.mean():.3f}")
        men = choose_faces(editor, faces, 8, "men", silent)
        instant = [editor.edit(man, PROMPT, layers="medium", mapper="instant") for man in men]
        rows = {
            "original": [editor.render(man) for man in men],
            "trained, all rows": [
                editor.edit(man, PROMPT, mapper=mapper).baseline.image for man in men
            ],
            "instant, rows 4-7": [edit.masked.image for edit in instant],
        }
    save_sheet(rows, sheet)


if __name__ == "__main__":
    main()

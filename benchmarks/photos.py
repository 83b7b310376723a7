"""Inversion and editing on real photos: time, likeness and contact sheets.

python -m benchmarks.photos FOLDER... --sheet SHEET.jpg

The sheet shows real people. Keep it out of the project.
"""

import argparse
import statistics
import time
from collections import defaultdict
from pathlib import Path

from PIL import Image
from torch import Tensor

from benchmarks.sheets import cell, save_sheet
from benchmarks.timing import hardware, table
from ppe_core import Editor
from ppe_core.networks.generators.base import psnr
from ppe_core.networks.identity.dlib_recogniser import SAME_PERSON_BELOW, DlibRecogniser
from ppe_core.photos.reading import find_photos

PROMPTS = ("a smile", "bangs", "a beard", "blond hair", "glasses")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--sheet", type=Path, required=True)
    arguments = parser.parse_args()
    editor, dlib = Editor.load(identity="none"), DlibRecogniser()
    editor.edit(editor.sample(0), "older").report()
    figures: dict[str, list[float]] = defaultdict(list)
    sheet: dict[str, list[Image.Image]] = defaultdict(list)

    def distance(first: Tensor, second: Tensor) -> float:
        return float(dlib.distance(dlib.embed(first), dlib.embed(second)))

    for path in find_photos(arguments.folders):
        start = time.perf_counter()
        face = editor.invert(path)
        assert face.photo
        for prompt in PROMPTS:
            result = editor.edit(face, prompt).photo
            assert result
            step = "Photo to first result, s" if prompt == PROMPTS[0] else "Each further prompt, s"
            figures[step].append(time.perf_counter() - start)
            apart = distance(face.photo.crop[0], face.photo.replaced_by(result).crop[0])
            figures["Edited photo, dlib"].append(apart)
            figures["Edited photo, same person"].append(apart < SAME_PERSON_BELOW)
            sheet[prompt].append(cell(result))
            start = time.perf_counter()
        drawn = editor.models.draw_small(face.latent, face)
        figures["Bare inversion, dB"].append(psnr(drawn, face.photo.crop[0]))
        figures["Bare inversion, dlib"].append(distance(drawn, face.photo.crop[0]))
        sheet["photo"].append(cell(face.photo.image))
        sheet["bare inversion"].append(cell(editor.render(face)))

    summaries = (statistics.mean, min, max)
    rows = [[name, *(f"{f(values):.3f}" for f in summaries)] for name, values in figures.items()]
    print(hardware(editor.generator.device))
    print(table(["", "Mean", "Least", "Most"], rows))
    save_sheet({n: sheet[n] for n in ("photo", "bare inversion", *PROMPTS)}, arguments.sheet)


if __name__ == "__main__":
    main()

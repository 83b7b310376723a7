"""How near a part's median colour comes to a hex code, and whether anything else changes.

python -m benchmarks.colours PHOTO_OR_FOLDER...
"""

import argparse
import random
from pathlib import Path

import numpy as np
from skimage import color

from benchmarks.timing import table
from ppe_core import Editor
from ppe_core.photos.reading import find_photos

SEEDS = range(40_000, 40_030)
WORDS = {"hair": "hair", "lips": "lips", "irises": "eyes", "brows": "brows"}
MAX_DISTANCE = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    editor, codes = Editor.load(identity="none"), random.Random(0)
    groups = {
        "Generated": map(editor.sample, SEEDS),
        "Photos": map(editor.invert, find_photos(parser.parse_args().photos)),
    }
    rows = []
    for group, faces in groups.items():
        distances: dict[str, list[float]] = {part: [] for part in WORDS}
        strays = 0
        for face in faces:
            masks = editor.parts(face)
            for part, word in WORDS.items():
                code = codes.randbytes(3)
                edit = editor.edit(face, f"#{code.hex()} {word}")
                after, mask = np.asarray(edit.photo or edit.focused.image), np.asarray(masks[part])
                strays += int((after != np.asarray(masks.image))[mask == 0].sum())
                distances[part].append(_distance(after[mask > 127], code))
        cells = [f"{sum(d < MAX_DISTANCE for d in ds)} of {len(ds)}" for ds in distances.values()]
        rows.append([group, *cells, strays])
    print(table(["", *WORDS, "Changes outside the matte"], rows))


def _distance(pixels: np.ndarray, code: bytes) -> float:
    """CIEDE2000. A part that was not found counts as a miss."""
    if not len(pixels):
        return np.inf
    wanted = color.rgb2lab(np.frombuffer(code, np.uint8))
    return float(color.deltaE_ciede2000(np.median(color.rgb2lab(pixels), axis=0), wanted))


if __name__ == "__main__":
    main()

"""Does the focused picture do what many prompts ask, and keep the person? Judged independently.

python -m benchmarks.breadth {development,set-aside} SHEET.jpg

The method was made on the development prompts. The set-aside ones are for the final figure only.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor

from benchmarks.judges import Judges
from benchmarks.sheets import cell, save_sheet
from benchmarks.timing import table
from ppe_core import Editor, Face, InputError, Picture
from ppe_core.networks.generators.base import from_pixels
from ppe_core.networks.identity.dlib_recogniser import SAME_PERSON_BELOW
from ppe_core.prompts.grammar import parse_prompt

MIN_GAIN = 0.01
SHEET_FACES = 8
PROMPTS = {
    "development": (
        "bangs, curly hair, short hair, bald, blond hair, black hair, red hair, a beard, "
        "a mustache, stubble, a smile, angry, surprised, blue eyes, closed eyes, thick eyebrows, "
        "lipstick, makeup, freckles, chubby, older, younger, glasses, sunglasses, a hat, "
        "no glasses, no beard, no smile, long hair, wavy hair, grey hair, brown hair, a goatee, "
        "sad, laughing, green eyes, narrow eyes, eyeliner, wrinkles, earrings, less makeup, "
        "remove the bangs"
    ),
    "set-aside": (
        "straight hair, a pixie cut, a receding hairline, white hair, ginger hair, a thick beard, "
        "a chin beard, a grin, a frown, scared, an open mouth, brown eyes, big eyes, eye shadow, "
        "pink lips, elderly, a teenager, reading glasses, a beanie, remove the mustache, "
        "no wrinkles"
    ),
}


def judge(
    judges: Judges, prompt: str, faces: Sequence[Face]
) -> tuple[Tensor, Tensor, list[Image.Image]]:
    """Each face's gain and dlib distance, and the first pictures. A refusal changes nothing."""
    (term,) = parse_prompt(prompt)
    target = term.sign * judges.text(term.phrase)
    gains, distances, images = [], [], []
    for face in faces:
        try:
            picture = judges.editor.edit(face, prompt, mapper="instant").focused
        except InputError:
            picture = Picture(face.latent, judges.editor.models.draw(face.latent))
        after = from_pixels(picture.pixels[None])
        clip_before, dlib_before = judges.embed_original(face)
        gains.append((judges.embed(after).clip - clip_before) @ target)
        distances.append(judges.dlib.distance(dlib_before, judges.dlib.embed(after)))
        images.append(cell(picture.image))
    return torch.cat(gains), torch.cat(distances), images[:SHEET_FACES]


def _row(name: str, gains: Tensor, distances: Tensor) -> list[str]:
    shares = ((gains >= MIN_GAIN).float().mean(), (distances < SAME_PERSON_BELOW).float().mean())
    return [
        name,
        f"{gains.mean():.3f}",
        f"{shares[0]:.1%}",
        f"{distances.mean():.2f}",
        f"{shares[1]:.1%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompts", choices=PROMPTS)
    parser.add_argument("sheet", type=Path)
    arguments = parser.parse_args()
    judges = Judges(Editor.load(identity="none"))
    adults, results = judges.adults(), {}
    sheet = {"original": [judges.editor.render(face) for face in adults[:SHEET_FACES]]}
    print(table(["Prompt", "Mean gain", f"Gain of {MIN_GAIN} or more", "dlib", "Same person"], []))
    for prompt in PROMPTS[arguments.prompts].split(", "):
        (term,), faces = parse_prompt(prompt), adults
        if term.sign < 0:
            faces = judges.having(term.phrase)
            sheet[f"before\n{prompt}"] = [
                judges.editor.render(face) for face in faces[:SHEET_FACES]
            ]
        gains, distances, sheet[prompt] = judge(judges, prompt, faces)
        results[prompt] = gains, distances
        print(f"| {' | '.join(_row(prompt, gains, distances))} |", flush=True)
    print(f"| {' | '.join(_row('all', *map(torch.cat, zip(*results.values(), strict=True))))} |")
    save_sheet(sheet, arguments.sheet)


if __name__ == "__main__":
    main()

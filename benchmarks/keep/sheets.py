"""Numbered before-and-after sheets. Only the documented library is used, so any release runs it."""

import json
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from ppe_core import Editor, Face, InputError

CELL, CAPTION, GAP = 310, 24, 16
COLUMNS, ROWS = 2, 3
# The README's picture has this many of each kind's first edits of generated faces.
SHOWN = 3

RUBRIC = """\
Each numbered pair shows a face before (left) and after (right) the prompt above it.

An edit is kept if someone who typed that prompt would use the picture. All of these must hold:

1. It plainly does what was asked, colour and degree included. A beard is not "a moustache".
2. It is the same person, with the same skin tone.
3. Nothing else changed: background, clothes, jewellery, other parts.
4. There is no smear, halo, seam, ghost or leftover.

A pair with no right picture was refused, and is not kept.

Write labels.json, with every number: {"1": {"kept": false, "why": "a few words"}, ...}
"""


@dataclass(frozen=True)
class Case:
    kind: str
    prompt: str
    face: int | str
    """A seed, or a photo's path."""


def save_cases(cases: list[Case], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "cases.json").write_text(json.dumps(list(map(asdict, cases)), indent=1))


def read_cases(folder: Path) -> list[Case]:
    return [Case(**fields) for fields in json.loads((folder / "cases.json").read_text())]


def draw_sheets(folder: Path) -> None:
    """Each pair is saved as it is drawn, so a stopped run goes on where it was."""
    editor, cases = Editor.load(identity="none"), read_cases(folder)
    for name in ("pairs", "sheets"):
        (folder / name).mkdir(exist_ok=True)
    paths = [folder / "pairs" / f"{number}.png" for number in range(1, len(cases) + 1)]
    left = [index for index, path in enumerate(paths) if not path.with_suffix(".txt").exists()]
    for source in dict.fromkeys(cases[index].face for index in left):
        face = editor.sample(source) if isinstance(source, int) else editor.invert(source)
        for index in (index for index in left if cases[index].face == source):
            pair, warning = _pair(editor, face, f"{index + 1}. ", cases[index].prompt)
            pair.save(paths[index])
            paths[index].with_suffix(".txt").write_text(warning, encoding="utf-8")
    for page, start in enumerate(range(0, len(paths), COLUMNS * ROWS), 1):
        _sheet(paths[start : start + COLUMNS * ROWS], COLUMNS).save(
            folder / "sheets" / f"{page:02}.png"
        )
    generated = [(c.kind, p) for c, p in zip(cases, paths, strict=True) if isinstance(c.face, int)]
    kinds = (list(group)[:SHOWN] for _, group in groupby(generated, key=lambda each: each[0]))
    _sheet([path for kind in kinds for _, path in kind], SHOWN).save(folder / "generated.jpg")
    (folder / "sheets" / "rubric.txt").write_text(RUBRIC)


def _sheet(pairs: list[Path], columns: int) -> Image.Image:
    width, height = 2 * CELL + GAP, CELL + CAPTION
    sheet = Image.new("RGB", (columns * width, -(-len(pairs) // columns) * height), "white")
    for place, path in enumerate(pairs):
        sheet.paste(Image.open(path), (place % columns * width, place // columns * height))
    return sheet


def _pair(editor: Editor, face: Face, number: str, prompt: str) -> tuple[Image.Image, str]:
    """The two pictures, and the caution or refusal, which the sheet does not show."""
    pictures = [face.photo.image if face.photo else editor.render(face)]
    try:
        edit = editor.edit(face, prompt)
        pictures.append(edit.photo or edit.focused.image)
        warning = edit.caution
    except InputError as error:
        warning = str(error)
    pair = Image.new("RGB", (2 * CELL, CELL + CAPTION), "white")
    ImageDraw.Draw(pair).text((2, 3), number + prompt, fill="black", font_size=17)
    for column, picture in enumerate(pictures):
        if face.photo:
            # The head and shoulders, so that a face in a wide photo is large enough to judge.
            x, y, half = (
                face.photo.frame.centre.real,
                face.photo.frame.centre.imag,
                face.photo.frame.side,
            )
            box = x - half, y - half, x + half, y + half
            limits = zip(box, 2 * picture.size, strict=True)
            left, top, right, bottom = (min(max(edge, 0), most) for edge, most in limits)
            picture = picture.crop((left, top, right, bottom))
        pair.paste(ImageOps.contain(picture, (CELL, CELL)), (column * CELL, CAPTION))
    return pair, warning

"""Contact sheets: a score can rise while the face melts."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PIL import Image, ImageDraw

from ppe_core.files.images import encode

CELL = 160
LABELS = 130


def save_sheet(rows: Mapping[str, Sequence[Image.Image]], path: Path) -> None:
    width = LABELS + CELL * max(map(len, rows.values()))
    sheet = Image.new("RGB", (width, CELL * len(rows)), "white")
    for y, (label, images) in enumerate(rows.items()):
        middle = (8, y * CELL + CELL // 2)
        ImageDraw.Draw(sheet).text(middle, label, fill="black", anchor="lm", font_size=13)
        for x, image in enumerate(images):
            sheet.paste(cell(image), (LABELS + x * CELL, y * CELL))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode(sheet, "jpeg", {"rows": list(rows)}))


def cell(image: Image.Image) -> Image.Image:
    return image.resize((CELL, CELL), reducing_gap=2)

"""Draws the hair's outline on real photos and crops of them, and times the parser."""

import argparse
import statistics
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import torch
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

from benchmarks.timing import hardware, milliseconds, table
from ppe_core.networks.hardware import pick_device
from ppe_core.parts.matting import matte
from ppe_core.parts.parser import PARTS, load_parser
from ppe_core.photos.alignment import find_faces
from ppe_core.photos.frames import as_tensor, shrunk
from ppe_core.photos.mtcnn import load_mtcnn
from ppe_core.photos.parsing import parse_photo
from ppe_core.photos.photo import Photo, largest_of
from ppe_core.photos.reading import find_photos, read_photo

CELL = 320
COLUMNS = 6
MATTE_SIZE = 1024
LEAST_CASES = 30


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folders", type=Path, nargs="+")
    options.add_argument("--sheet", type=Path, required=True)
    arguments = options.parse_args()
    device = pick_device()
    parser, hair = load_parser(device), PARTS.index("hair")
    times: dict[str, list[float]] = defaultdict(list)
    cells = []
    for number, (name, photo) in enumerate(cases(find_photos(arguments.folders)), 1):
        print(f"{number}: {name}")
        parsing = parse_photo(photo, device)
        shown = ImageOps.contain(photo.image.crop(parsing.box), (MATTE_SIZE, MATTE_SIZE))
        hair_matte = partial(matte, as_tensor(shown), parsing.probabilities[hair])
        cells.append(outlined(shown, hair_matte(), number))
        times["Aligned face"].append(milliseconds(partial(parser.parse, photo.crop[0])))
        times["Photo"].append(milliseconds(partial(parse_photo, photo, device)))
        times[f"Hair matte at {MATTE_SIZE} px"].append(milliseconds(hair_matte))
    if not cells:
        options.error("no face was found in these folders")

    sheet = Image.new("RGB", (CELL * COLUMNS, CELL * -(-len(cells) // COLUMNS)))
    for index, cell in enumerate(cells):
        sheet.paste(cell, (CELL * (index % COLUMNS), CELL * (index // COLUMNS)))
    arguments.sheet.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(arguments.sheet)
    rows = [(name, f"{statistics.median(ms):.0f}", f"{max(ms):.0f}") for name, ms in times.items()]
    print(hardware(device))
    print(table(["", "Median, ms", "Most, ms"], rows))


def cases(paths: list[Path]) -> Iterator[tuple[str, Photo]]:
    """Every face, and then tighter, mirrored crops of them until there are enough."""
    detector, found = load_mtcnn(), []
    for path in paths:
        image = read_photo(path, path.name)
        frames = find_faces(detector, image)
        found += [(path.name, Photo(image, frames, person)) for person in range(len(frames))]
    yield from found
    for name, photo in found[: max(0, LEAST_CASES - len(found))]:
        left, top, right, bottom = photo.frame.bounds(photo.image)
        crop = ImageOps.mirror(photo.image.crop((left, top, right - (right - left) // 6, bottom)))
        if frames := find_faces(detector, crop):
            yield f"{name}, cropped", Photo(crop, frames, largest_of(frames))


def outlined(image: Image.Image, alpha: torch.Tensor, number: int) -> Image.Image:
    cell = shrunk(image, CELL).copy()
    inside = Image.fromarray((alpha > 0.5).numpy()).convert("L").resize(cell.size)
    edge = ImageChops.difference(inside.filter(ImageFilter.MaxFilter(3)), inside)
    cell.paste("lime", mask=edge)
    ImageDraw.Draw(cell).text(
        (4, 2), str(number), "yellow", font_size=18, stroke_width=1, stroke_fill=0
    )
    return cell


if __name__ == "__main__":
    main()

"""Photos made from generated faces, for the tests and the benchmarks."""

import cmath
import math

from PIL import Image

from ppe_core.photos.frames import Frame


def scene(size: tuple[int, int], *faces: tuple[Image.Image, Frame]) -> Image.Image:
    """Each face's square picture in its frame, on a patterned wall."""
    wall = Image.effect_mandelbrot((400, 300), (-2, -1, 1, 1), 30).resize(size)
    photo = Image.merge(
        "RGB", [wall.point(lambda v, b=base: b + v // 3) for base in (90, 110, 130)]
    )
    for face, frame in faces:
        side, degrees = round(frame.side), -math.degrees(cmath.phase(frame.across))
        turned = face.resize((side, side)).convert("RGBA")
        turned = turned.rotate(degrees, Image.Resampling.BICUBIC, expand=True)
        corner = frame.centre - complex(*turned.size) / 2
        photo.paste(turned, (round(corner.real), round(corner.imag)), turned)
    return photo


def snapshot(face: Image.Image, width: int = 900) -> Image.Image:
    """An ordinary 4:3 photo, with the face off-centre and a little tilted."""
    frame = Frame(width * (0.4 + 0.36j), cmath.rect(0.55 * width, 0.15))
    return scene((width, 3 * width // 4), (face, frame))

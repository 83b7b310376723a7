"""Reads a region that the user painted, in the forms that paint programs and scripts save."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageChops, ImageOps
from torch import Tensor
from torch.nn import functional

from ppe_core.errors import InputError
from ppe_core.parts.zones import GRID
from ppe_core.photos.photo import Photo

MAX_SIDE = 4096
# A coloured mask has a few flat colours. With more, it is a picture that was painted on.
FLAT_COLOURS, MIN_FLAT_SHARE = 8, 0.9
# Below the first a level counts as black or colourless, and from the second as white.
LOW, HIGH = 64, 192

PaintedRegion = Image.Image | np.ndarray | Tensor | str | Path


def read_region(region: PaintedRegion, photo: Photo | None = None) -> bytes:
    """64x64 grey levels in the aligned face's frame. A mask shaped like `photo` lies over it."""
    if isinstance(region, str | Path):
        try:
            with Image.open(Path(region).expanduser()) as image:
                return read_region(image, photo)
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError(
                f"{region} cannot be read as a picture. Give a PNG or JPEG."
            ) from error
    if isinstance(region, Image.Image):
        if not (mask := _from_picture(ImageOps.exif_transpose(region))).getbbox():
            raise InputError("The region is empty. Paint where to edit, in white on black.")
    else:
        mask = _from_array(region)
    if photo and _shaped_like(mask, photo.image):
        values = _aligned(mask, photo)
    elif mask.width == mask.height <= MAX_SIDE:
        values = torch.from_numpy(np.array(mask)).float()
    else:
        other = ", or the photo's {}x{}".format(*photo.image.size) if photo else ""
        raise InputError(
            f"A region is a square of at most {MAX_SIDE} px, like the face's picture{other}, "
            f"not {mask.width}x{mask.height}."
        )
    small = functional.interpolate(values[None, None], GRID, mode="bilinear", antialias=True)
    levels = small.round().clamp(0, 255).byte()
    if mask.getbbox() and not levels.any():
        raise InputError("The region is too small, or too far from the face. Paint over the head.")
    return levels.numpy().tobytes()


def region_mask(region: bytes) -> Tensor:
    """(64, 64) from 0 to 1."""
    return torch.frombuffer(bytearray(region), dtype=torch.uint8).view(GRID, GRID) / 255


def _shaped_like(mask: Image.Image, photo: Image.Image) -> bool:
    """Any other square stands for the aligned face, even if the photo is square."""
    scaled = abs(mask.height - photo.height * mask.width / photo.width) <= 1
    return mask.size == photo.size or (scaled and mask.width != mask.height)


def _aligned(mask: Image.Image, photo: Photo) -> Tensor:
    crop, inside = photo.replaced_by(mask).frame.cut(mask.convert("RGB"), 4 * GRID)
    return 127.5 * (crop[0, 0].clamp(-1, 1) + 1) * inside


def _from_array(region: np.ndarray | Tensor) -> Image.Image:
    try:
        values = np.asarray(region.detach().cpu() if isinstance(region, Tensor) else region)
        levels = (
            values if values.dtype.kind in "iu" and values.max() > 1 else 255 * values.astype("f4")
        )
        valid = bool(levels.min() >= 0 and levels.max() <= 255)
    except (TypeError, ValueError):
        valid = False
    if not valid or levels.ndim != 2:
        raise InputError("A region is one channel of values from 0 to 1, or bytes from 0 to 255.")
    return Image.fromarray(levels.round().astype(np.uint8))


def _from_picture(image: Image.Image) -> Image.Image:
    if image.mode == "F" or image.mode.startswith("I"):
        values = np.asarray(image)
        return _from_array(values / 65535 if values.max() > 255 else values)
    red, green, blue, alpha = (rgba := image.convert("RGBA")).split()
    brightest = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    darkest = ImageChops.darker(ImageChops.darker(red, green), blue)
    colour = ImageChops.subtract(brightest, darkest)
    if any(alpha.histogram()[:LOW]):
        # Any colour paints on transparency, unless black is there to tell it from white.
        black, white = brightest.histogram(alpha)[:LOW], darkest.histogram(alpha)[HIGH:]
        mask = ImageChops.multiply(brightest, alpha) if any(black) and any(white) else alpha
    elif any(colour.histogram()[LOW:]):
        _require_flat(rgba)
        levels = brightest.histogram()
        on_black = sum(levels[:LOW]) > sum(darkest.histogram()[HIGH:])
        mask = (brightest if on_black else colour).point(lambda level: 255 * (level >= LOW))
    else:
        mask = brightest
    return _from_array(np.asarray(mask))


def _require_flat(image: Image.Image) -> None:
    sample = ImageOps.posterize(
        image.resize((256, 256), Image.Resampling.NEAREST).convert("RGB"), 4
    )
    counts = sorted(count for count, _ in sample.getcolors(1 << 12) or ())
    if sum(counts[-FLAT_COLOURS:]) < MIN_FLAT_SHARE * sum(counts):
        raise InputError(
            "The region looks like a picture, not a mask. Paint on an empty layer, and save that."
        )

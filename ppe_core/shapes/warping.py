"""Moves a picture's pixels along a field."""

import torch
from PIL import Image
from torch import Tensor

from ppe_core.networks.generators.base import to_pixels
from ppe_core.photos.frames import Frame, as_tensor, pixel_centres, sample
from ppe_core.photos.patches import NO_PATCH, Patch
from ppe_core.shapes.fields import Field

# Fields are worked out on this many cells, over the frame and this share of it on each side.
CELLS, MARGIN = 320, 0.4
_SPAN = 1 + 2 * MARGIN
ROUNDS = 12
BAND_PIXELS = 1 << 19
UNMOVED = 2e-5


def sources(field: Field) -> Tensor:
    """(1, 2, CELLS, CELLS): from each place to where its pixel comes from."""
    places = _grid()
    forward = torch.view_as_real(field(places)).permute(2, 0, 1)[None]
    back = -forward
    for _ in range(ROUNDS):
        # Half steps, as whole ones swing about where the picture is stretched.
        back = (back - _at(forward, places + _complex(back))) / 2
    return back * (back.norm(dim=1, keepdim=True) > UNMOVED)


def warp(image: Image.Image, frame: Frame, back: Tensor) -> Patch:
    """`back` is from `sources`."""
    moving = _grid()[back[0].any(dim=0)]
    if not len(moving):
        return NO_PATCH
    cell = _SPAN / CELLS * torch.tensor([1 + 1j, -1 - 1j, 1 - 1j, -1 + 1j])
    left, top, right, bottom = frame.bounds(image, (moving[:, None] + cell).flatten())
    if right <= left or bottom <= top:
        return NO_PATCH
    result = image.crop((left, top, right, bottom))
    mask, pixels = Image.new("1", result.size), as_tensor(result)
    rows = BAND_PIXELS // result.width + 1
    for start in range(0, result.height, rows):
        places = pixel_centres(result.width, min(rows, result.height - start)) + 1j * start
        shifts = _complex(_at(back, frame.from_photo(places + complex(left, top)))) * frame.across
        moved = sample(pixels, torch.view_as_real(places + shifts) / torch.tensor(result.size))
        result.paste(Image.fromarray(to_pixels(moved)[0].numpy()), (0, start))
        mask.paste(Image.fromarray((shifts != 0).numpy()), (0, start))
    return Patch((left, top), result, mask)


def moved_cells(field: Field, size: int) -> Tensor:
    """(size, size) over the frame: 1 where any pixel may move."""
    moving = field(pixel_centres(size, size) / size).abs() > 0
    return torch.max_pool2d(moving[None].float(), 5, 1, 2)[0]


def _grid() -> Tensor:
    return pixel_centres(CELLS, CELLS) / CELLS * _SPAN - complex(MARGIN, MARGIN)


def _at(maps: Tensor, places: Tensor) -> Tensor:
    return sample(maps, (torch.view_as_real(places) + MARGIN) / _SPAN, "bilinear")


def _complex(maps: Tensor) -> Tensor:
    return torch.complex(maps[0, 0], maps[0, 1])

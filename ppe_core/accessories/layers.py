"""A layer over the aligned face: it lets part of the picture through, and adds its own light."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image, ImageDraw
from torch import Tensor

from ppe_core.networks.generators.base import resize, to_pixels
from ppe_core.parts.matting import blur
from ppe_core.photos.frames import Frame, as_tensor, pixel_centres, sample
from ppe_core.photos.patches import NO_PATCH, Patch
from ppe_core.photos.texture import Texture, scaled

SIZE, OVERSAMPLING = 768, 2
FAINT = 0.004
SHADOW = (0.35, 0.28, 0.26)
Colour = tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Layer:
    """Both are (3, SIZE, SIZE), from 0 to 1."""

    through: Tensor
    light: Tensor

    @classmethod
    def paint(cls, mask: Tensor, colour: Tensor | Colour) -> "Layer":
        return cls((1 - mask).expand(3, -1, -1), mask * _channels(colour))

    @classmethod
    def tint(cls, mask: Tensor, colour: Tensor | Colour) -> "Layer":
        return cls(1 - mask * (1 - _channels(colour)), torch.zeros(3, SIZE, SIZE))

    def under(self, *others: "Layer") -> "Layer":
        through, light = self.through, self.light
        for other in others:
            through, light = through * other.through, light * other.through + other.light
        return Layer(through, light)

    def within(self, mask: Tensor) -> "Layer":
        """For a square mask of any size."""
        mask = enlarged(mask)
        return Layer(1 - mask * (1 - self.through), mask * self.light)

    @property
    def cover(self) -> Tensor:
        cover = (1 - self.through + self.light).amax(dim=0)
        return cover * (cover > FAINT)


def _channels(colour: Tensor | Colour) -> Tensor:
    return colour if isinstance(colour, Tensor) else torch.tensor(colour)[:, None, None]


def enlarged(mask: Tensor) -> Tensor:
    return resize(mask[None, None], SIZE)[0, 0]


def places() -> Tensor:
    return pixel_centres(SIZE, SIZE) / SIZE


def soft(mask: Tensor, reach: float) -> Tensor:
    radius = max(round(reach * SIZE / 2), 1)
    return blur(blur(mask[None], radius), radius)[0]


def shifted(mask: Tensor, by: complex) -> Tensor:
    return mask.roll((round(by.imag * SIZE), round(by.real * SIZE)), (0, 1))


def drawn(curves: Sequence[Tensor], width: float | None = None) -> Tensor:
    """(SIZE, SIZE): complex curves as lines of this width, or filled."""
    side = SIZE * OVERSAMPLING
    canvas = Image.new("L", (side, side))
    pen = ImageDraw.Draw(canvas)
    for curve in curves:
        corners = (side * torch.view_as_real(curve)).flatten().tolist()
        if width is None:
            pen.polygon(corners, 255)
        else:
            pen.line(corners, 255, round(width * side), "curve")
    return torch.from_numpy(np.array(canvas.reduce(OVERSAMPLING))) / 255


def arc(start: Tensor, middle: Tensor, end: Tensor, count: int = 24) -> Tensor:
    """The parabola through three complex places."""
    t = torch.linspace(-1, 1, count)
    return middle + t * (end - start) / 2 + t * t * ((start + end) / 2 - middle)


def solid(mask: Tensor, colour: Colour, thickness: float, shine: float) -> Layer:
    """A rounded thing that is lit from above, with the shadow that it casts."""
    height = soft(mask, thickness / 2)
    facing = (shifted(height, -0.2j * thickness - 0.1 * thickness) - height).clamp(-0.5, 0.5) * 3
    grid = places()
    # A real surface mirrors an uneven room.
    glint = 0.55 + 0.45 * torch.sin(47 * grid.real + 23 * grid.imag) * torch.cos(31 * grid.imag)
    shade = _channels(colour) * (0.8 + 0.45 * facing - shine * 0.5 * (1 - glint))
    lit = (shade + shine * facing.relu() ** 1.5 * glint).clamp(0, 1)
    shadow = Layer.tint(0.5 * soft(shifted(mask, 0.011j), 0.009), SHADOW)
    return shadow.under(Layer.paint(mask, lit))


def lay(image: Image.Image, frame: Frame, layer: Layer, texture: Texture | None) -> Patch:
    """On a photo, it gets that `texture`'s sharpness and grain."""
    cover = layer.cover
    if not len(covered := places()[cover > 0]):
        return NO_PATCH
    left, top, right, bottom = box = frame.bounds(image, covered)
    if right <= left or bottom <= top:
        return NO_PATCH
    maps = torch.cat([1 - layer.through, layer.light])[None] * (cover > 0)
    maps = scaled(maps, min(SIZE, max(round(frame.side), 8)))
    maps = texture.filtered(maps).clamp(0, 1) if texture else maps
    shares = frame.from_photo(pixel_centres(right - left, bottom - top) + complex(left, top))
    shares = torch.view_as_real(shares)
    inside = ((shares >= 0) & (shares <= 1)).all(dim=-1)
    lost, light = (sample(maps, shares, "bilinear") * inside).chunk(2, dim=1)
    result = (as_tensor(image.crop(box)) + 1) * (1 - lost) + 2 * light - 1
    result += lost * texture.grain_in(box) if texture else 0
    mask = (lost + light)[0].amax(dim=0) > 0
    return Patch(
        (left, top), Image.fromarray(to_pixels(result)[0].numpy()), Image.fromarray(mask.numpy())
    )

"""A frame is a turned square in a photo. Places in a photo are complex numbers, x + iy."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from ppe_core.parts.mattes import Box

# Lengths up to this many times a crop's pixel are sampled without aliasing.
_OVERSAMPLING = 1.2
_FACE_CENTRE, _FACE_HALF_WIDTH, _FACE_HALF_HEIGHT = 0.5 + 0.6j, 0.27, 0.3
# From the forehead to the chin, and from ear to ear, in shares of the frame.
FACE_CORNERS = torch.tensor([0.23 + 0.22j, 0.77 + 0.22j, 0.23 + 0.9j, 0.77 + 0.9j])


@dataclass(frozen=True)
class Frame:
    centre: complex
    across: complex
    """From the middle of the left edge to the middle of the right one."""

    @property
    def side(self) -> float:
        return abs(self.across)

    def scaled(self, ratio: float) -> "Frame":
        """The same square, in a photo that was resized by `ratio`."""
        return Frame(self.centre * ratio, self.across * ratio)

    def to_photo(self, shares: Tensor) -> Tensor:
        """Complex places, from 0 at the frame's top left to 1 + i at its bottom right."""
        return self.centre + (shares - (0.5 + 0.5j)) * self.across

    def from_photo(self, places: Tensor) -> Tensor:
        return (places - self.centre) / self.across + (0.5 + 0.5j)

    def bounds(self, image: Image.Image, corners: Tensor | None = None) -> Box:
        """Left, top, right and bottom of the photo's pixels in the frame, or in part of it."""
        corners = torch.tensor([0, 1, 1j, 1 + 1j]) if corners is None else corners
        low, high = torch.view_as_real(self.to_photo(corners)).aminmax(dim=0)
        limits = torch.tensor(image.size * 2)
        edges = torch.cat([low.floor(), high.ceil()]).clamp(0 * limits, limits)
        left, top, right, bottom = edges.int().tolist()
        return left, top, right, bottom

    def cut(self, image: Image.Image, size: int) -> tuple[Tensor, Tensor]:
        """The (1, 3, size, size) crop in [-1, 1], and (size, size) booleans where it is inside
        the photo. Past the border, the photo is mirrored."""
        left, top, right, bottom = box = self.bounds(image)
        ratio = min(1, _OVERSAMPLING * size / self.side)
        shape = math.ceil((right - left) * ratio), math.ceil((bottom - top) * ratio)
        part = image.resize(shape, Image.Resampling.LANCZOS, box, reducing_gap=2)
        places = self.to_photo(pixel_centres(size, size) / size) - complex(left, top)
        shares = torch.view_as_real(places) / torch.tensor([right - left, bottom - top])
        return sample(as_tensor(part), shares), ((shares >= 0) & (shares <= 1)).all(dim=-1)

    def placed(self, square: Image.Image, box: Box) -> Image.Image:
        """A picture of the frame, as it lies in a box of the photo. It is black past the frame."""
        square = shrunk(square, math.ceil(self.side))
        origin = square.width * ((complex(*box[:2]) - self.centre) / self.across + (0.5 + 0.5j))
        step = square.width / self.across
        matrix = step.real, -step.imag, origin.real, step.imag, step.real, origin.imag
        size = box[2] - box[0], box[3] - box[1]
        return square.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)


def pixel_centres(width: int, height: int) -> Tensor:
    """Complex (height, width)."""
    return (torch.arange(width) + 0.5) + 1j * (torch.arange(height) + 0.5)[:, None]


def face_oval(size: int) -> Tensor:
    """(1, 1, size, size): 1 from the brows to the chin of an average aligned face."""
    offsets = pixel_centres(size, size) / size - _FACE_CENTRE
    radii = (offsets.real / _FACE_HALF_WIDTH) ** 2 + (offsets.imag / _FACE_HALF_HEIGHT) ** 2
    return (radii <= 1).float()[None, None]


def sample(pictures: Tensor, shares: Tensor, mode: str = "bicubic") -> Tensor:
    """(1, C, H, W) at (h, w, 2) places, given as shares of its width and height."""
    return functional.grid_sample(pictures, 2 * shares[None] - 1, mode, "reflection", False)


def as_tensor(image: Image.Image) -> Tensor:
    """RGB to (1, 3, H, W) in [-1, 1]."""
    return torch.from_numpy(np.array(image)).permute(2, 0, 1)[None] / 127.5 - 1


def shrunk(image: Image.Image, longest: int) -> Image.Image:
    """The image itself, if it is small enough."""
    ratio = longest / max(image.size)
    if ratio >= 1:
        return image
    size = max(1, round(image.width * ratio)), max(1, round(image.height * ratio))
    return image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2)

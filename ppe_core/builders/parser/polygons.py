"""Areas of a face, drawn from MediaPipe's (478, 2) mesh."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image, ImageDraw
from scipy import ndimage
from torch import Tensor

SIZE = 256
_OVERSAMPLING = 4

# fmt: off
OUTLINES = {
    "face": (10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400,
             377, 152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67,
             109),
    "left brow": (70, 63, 105, 66, 107, 55, 65, 52, 53, 46),
    "right brow": (300, 293, 334, 296, 336, 285, 295, 282, 283, 276),
    "left eye": (33, 7, 163, 144, 145, 153, 154, 155, 133, 173, 157, 158, 159, 160, 161, 246),
    "right eye": (263, 249, 390, 373, 374, 380, 381, 382, 362, 398, 384, 385, 386, 387, 388, 466),
    "nose": (168, 417, 465, 343, 437, 420, 279, 358, 327, 326, 2, 97, 98, 129, 49, 198, 217, 114,
             245, 193),
    "lips": (61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291, 409, 270, 269, 267, 0, 37, 39, 40,
             185),
    "mouth": (78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308, 415, 310, 311, 312, 13, 82, 81, 80,
              191),
    "moustache": (186, 92, 165, 167, 164, 393, 391, 322, 410, 270, 269, 267, 0, 37, 39, 40),
    "chin": (172, 136, 150, 149, 176, 148, 152, 377, 400, 378, 379, 365, 397, 416, 430, 418, 200,
             194, 210, 192),
    "lower face": (234, 93, 132, 58, 172, 136, 150, 149, 176, 148, 152, 377, 400, 378, 379, 365,
                   397, 288, 361, 323, 454, 411, 423, 2, 203, 187),
    "lenses": (46, 52, 55, 168, 285, 282, 276, 372, 346, 348, 343, 6, 114, 119, 117, 143),
}
# fmt: on
# The centre, then four points on the rim.
_IRISES = (slice(468, 473), slice(473, 478))


def area(mesh: Tensor, name: str) -> Tensor:
    """(SIZE, SIZE) booleans."""
    return polygon(mesh[list(OUTLINES[name])].tolist())


def polygon(corners: Sequence[Sequence[float]]) -> Tensor:
    side = SIZE * _OVERSAMPLING
    canvas = Image.new("L", (side, side))
    ImageDraw.Draw(canvas).polygon([(x * side - 0.5, y * side - 0.5) for x, y in corners], 255)
    return torch.from_numpy(np.array(canvas.reduce(_OVERSAMPLING))) > 127


def places() -> Tensor:
    """(2, SIZE, SIZE): each pixel's x and y, in shares of the side."""
    steps = (torch.arange(SIZE) + 0.5) / SIZE
    return torch.stack(torch.meshgrid(steps, steps, indexing="xy"))


def ellipse(centre: Tensor, across: float, down: float) -> Tensor:
    x, y = places() - centre[:, None, None]
    return (x / across).square() + (y / down).square() < 1


def irises(mesh: Tensor) -> Tensor:
    """Whole discs, including what the lids hide."""
    radii = [float((mesh[rows][1:] - mesh[rows][0]).norm(dim=1).mean()) for rows in _IRISES]
    left, right = (ellipse(mesh[rows][0], r, r) for rows, r in zip(_IRISES, radii, strict=True))
    return left | right


def grown(mask: Tensor, pixels: int) -> Tensor:
    return torch.from_numpy(ndimage.maximum_filter(mask.numpy(), 2 * pixels + 1))


def shrunk(mask: Tensor, pixels: int) -> Tensor:
    return ~grown(~mask, pixels)

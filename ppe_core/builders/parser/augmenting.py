"""Makes generated faces as varied as photos are. It draws on torch's global generator."""

import io
import math

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFilter
from torch import Tensor
from torch.nn import functional

from ppe_core.parts.classes import PARTS

# The first three have the same indices in OUTER_PARTS, whose labels never reach the last two.
BACKGROUND, CLOTHES, HAIR, LIPS, IRISES = map(
    PARTS.index, ("background", "clothes", "hair", "lips", "irises")
)


def uniform(low: float, high: float) -> float:
    return low + (high - low) * float(torch.rand(()))


def chance(probability: float) -> bool:
    return uniform(0, 1) < probability


def placement(scale: float, degrees: float, centre: tuple[float, float]) -> Tensor:
    """The (2, 3) map from a canvas to a picture that covers `scale` of it, both from -1 to 1."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    linear = (
        torch.tensor([[cos, -sin], [sin, cos]]) / scale * torch.tensor([1, uniform(0.93, 1.07)])
    )
    return torch.cat([linear, -linear @ torch.tensor(centre)[:, None]], dim=1)


def grid_of(matrix: Tensor, size: int) -> Tensor:
    return functional.affine_grid(matrix[None], [1, 1, size, size], align_corners=False)


def warped(picture: Tensor, labels: Tensor, grid: Tensor) -> tuple[Tensor, Tensor]:
    """A uint8 picture as (3, h, w) in [0, 1], and its (h, w) labels. Both mirror at the border."""
    colours = functional.grid_sample(picture[None] / 255, grid, "bilinear", "reflection", False)
    parts = functional.grid_sample(labels[None, None].float(), grid, "nearest", "reflection", False)
    return colours[0], parts[0, 0].to(torch.uint8)


def soft(mask: Tensor) -> Tensor:
    return functional.avg_pool2d(mask[None].float(), 3, 1, 1, count_include_pad=False)


def restyled(picture: Tensor, labels: Tensor) -> Tensor:
    """At times with other hair, lips or irises, and with clutter for clothes or background."""
    for part in (HAIR, LIPS, IRISES):
        if chance(0.15):
            tint = torch.rand(3, 1, 1) * uniform(0, 1) + uniform(0.1, 0.7)
            dyed = picture.mean(dim=0) ** uniform(0.6, 1.3) * tint
            picture = picture.lerp(dyed, soft(labels == part))
    hair = picture[:, labels == HAIR]
    for part, probability in ((BACKGROUND, 0.35), (CLOTHES, 0.2)):
        if chance(probability):
            other = clutter(picture.shape[-1])
            # Hair against its own colour is the hard case.
            if hair.numel() and chance(0.4):
                other = (0.3 + other) * hair.mean(dim=1)[:, None, None]
            picture = picture.lerp(other, soft(labels == part))
    return picture


def clutter(size: int) -> Tensor:
    """(3, size, size) shapes and lines of every scale: generated backgrounds are all blurred."""
    base, variety = torch.rand(3) * uniform(0, 0.5) + uniform(0, 0.6), uniform(0, 1)
    count = round(400 ** uniform(0, 1))
    colours = 255 * (base + variety * (torch.randn(count, 1) / 4 + torch.randn(count, 3) / 10))
    centres, radii = torch.rand(count, 2) * size, size / 2 * 0.01 ** torch.rand(count, 2)
    boxes = torch.cat([centres - radii, centres + radii], dim=1)
    canvas = Image.new("RGB", (size, size), tuple((255 * base).int().tolist()))
    draw = ImageDraw.Draw(canvas)
    for index, (box, colour) in enumerate(zip(boxes.tolist(), colours.int().tolist(), strict=True)):
        (draw.ellipse, draw.rectangle, draw.line)[index % 3](box, tuple(colour))
    shapes = _as_tensor(canvas.filter(ImageFilter.GaussianBlur(8 ** uniform(0, 1) / 2)))
    return (
        (shapes * (1 + uniform(0.05, 0.4) * _texture(size))).clamp(0, 1) if chance(0.4) else shapes
    )


def _texture(size: int) -> Tensor:
    """(size, size) stripes, weave or grain, so that not all fine lines are hair."""
    if chance(0.5):
        coarse = torch.randn(1, 1, *(round(size / 12 ** uniform(0, 1)) for _ in range(2)))
        return functional.interpolate(coarse, size, mode="bilinear")[0, 0] / 2
    steps = torch.arange(size) * 0.2 * 8 ** uniform(0, 1)
    bends = functional.interpolate(torch.randn(1, 1, 6, 6), size, mode="bicubic")[0, 0]
    angle = uniform(0, math.pi)
    return (steps * math.cos(angle) + steps[:, None] * math.sin(angle) + 4 * bends).sin()


def photographed(picture: Tensor) -> Tensor:
    """From [0, 1] to [-1, 1], with another camera's light, colour, blur, noise and compression."""
    size = picture.shape[-1]
    grey = picture.mean(dim=0, keepdim=True)
    picture = grey.lerp(picture, 0.0 if chance(0.08) else uniform(0.6, 1.3)).clamp(0, 1)
    light = functional.interpolate(torch.randn(1, 1, 3, 3), size, mode="bilinear")[0]
    gain = (0.15 * light + 0.06 * torch.randn(3, 1, 1) + uniform(-0.3, 0.2)).exp()
    picture = picture ** math.exp(uniform(-0.35, 0.45)) * gain + uniform(-0.04, 0.06)
    if chance(0.25):
        small = functional.interpolate(picture[None], int(size * uniform(0.25, 0.7)), mode="area")
        picture = functional.interpolate(small, size, mode="bilinear")[0]
    if chance(0.3):
        picture = picture + uniform(0, 0.04) * torch.randn(1, size, size)
    picture = picture.clamp(0, 1)
    if chance(0.3):
        file = io.BytesIO()
        image = Image.fromarray((255 * picture).byte().permute(1, 2, 0).numpy())
        image.save(file, "jpeg", quality=round(uniform(30, 90)))
        picture = _as_tensor(Image.open(file))
    return 2 * picture - 1


def _as_tensor(image: Image.Image) -> Tensor:
    return torch.from_numpy(np.array(image)).permute(2, 0, 1) / 255

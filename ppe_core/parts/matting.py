"""Turns a part's coarse probability into a matte that follows the picture's own edges.

As in the fast guided filter (arXiv 1505.00996), the matte is locally a linear function of colour,
fitted at a small size. The function is Fisher's discriminant between the colours on the two sides:
least squares would copy the coarse edge's error as a halo. Where the sides look alike, the coarse
edge stays.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

# The window's radius in the pixels that the filter works on, and as a share of the picture's side.
RADIUS = 4
REACH = 1 / 64
# For a small part, the radius is this share of its own size instead.
SMALL_REACH = 0.06
EPSILON = 5e-4
DEPTH = 6
# Colour is ignored where the sides' means are fewer standard deviations apart than the first, and
# followed where they are more than the second.
SEPARATIONS = (1.2, 2.5)
# A probability below the first is surely outside, and one above the second surely inside.
SURE = (0.15, 0.85)


@torch.no_grad()
def matte(image: Tensor, probability: Tensor) -> Tensor:
    """(1, 3, H, W) in [-1, 1], and (h, w) over the same area, to (H, W) from 0 to 1."""
    alpha = torch.zeros(image.shape[2:], device=image.device)
    probability = probability.to(image.device, torch.float32)
    present = probability > SURE[0]
    if not present.any():
        return alpha
    height, width = alpha.shape
    size = math.sqrt(float(present.float().mean()) * height * width)
    step = max(1, min(REACH * max(height, width), SMALL_REACH * size) / RADIUS)
    rows = _span(present.any(dim=1), height, (2 * RADIUS + 1) * step)
    columns = _span(present.any(dim=0), width, (2 * RADIUS + 1) * step)
    part = image[:, :, rows, columns].float()
    shape = [math.ceil(side / step) for side in part.shape[2:]]
    guide = functional.interpolate(part, shape, mode="bilinear", antialias=True)[0]
    y, x = (
        (span.start + (torch.arange(count) + 0.5) * (span.stop - span.start) / count) / side
        for span, count, side in zip((rows, columns), shape, alpha.shape, strict=True)
    )
    grid = 2 * torch.stack(torch.meshgrid(x, y, indexing="xy"), dim=2).to(image.device) - 1
    coarse = functional.grid_sample(
        probability[None, None], grid[None], "bilinear", "border", False
    )
    *slopes, offset, low, high = _coefficients(guide, ramp(coarse[0], *SURE))

    def enlarged(small: Tensor) -> Tensor:
        return functional.interpolate(small[None, None], part.shape[2:], mode="bilinear")[0, 0]

    # One at a time, to hold few maps of a large photo's size at once.
    fine = enlarged(offset)
    for slope, channel in zip(slopes, part[0], strict=True):
        fine.addcmul_(enlarged(slope), channel)
    alpha[rows, columns] = fine.clamp_(enlarged(low), enlarged(high)).clamp_(0, 1)
    return alpha


def _coefficients(guide: Tensor, target: Tensor) -> Tensor:
    """(6, h, w): the matte as a linear function of the colour, then its least and its most."""
    near = blur(blur(target, RADIUS // 2), RADIUS // 2)
    # Colours at the edge are mixed, so each side is described by those that lie deepest in it.
    inside, inside_spread = _local_colour(guide, target * near**DEPTH)
    outside, outside_spread = _local_colour(guide, (1 - target) * (1 - near) ** DEPTH)
    spread = inside_spread + outside_spread + EPSILON * torch.eye(3).to(guide)[:, :, None, None]
    direction = _solve(spread, inside - outside)
    separation = (direction * (inside - outside)).sum(dim=0, keepdim=True).clamp(min=1e-3)
    # Stretched by the colours' own scatter, so that each side reaches 0 or 1.
    slopes = (1.05 + 0.6 * separation.rsqrt()) * direction / separation
    offset = 0.5 - (slopes * (inside + outside) / 2).sum(dim=0, keepdim=True)
    trust = ramp(separation.sqrt(), *SEPARATIONS) * ramp(near * (1 - near), 0, 0.002)
    fitted = blur(trust * torch.cat([slopes, offset]), 1)
    fitted[3:] += (1 - blur(trust, 1)) * (1.02 * target - 0.01)
    # Both overshoot, so that rounding leaves the far outside at 0 and the inside at 1.
    around = blur(near, RADIUS // 2)
    low, high = (6 * around - 4.9).clamp(min=-0.01), (20 * around - 0.1).clamp(max=1.01)
    return torch.cat([fitted, low, high])


def _local_colour(guide: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    """The weighted (3, h, w) mean and (3, 3, h, w) covariance round each pixel."""
    values = torch.cat([guide, (guide[:, None] * guide).flatten(0, 1), torch.ones_like(weights)])
    sums = blur(blur(values * (weights + 1e-9), RADIUS), RADIUS)
    mean, moments = (sums[:-1] / sums[-1]).split([3, 9])
    return mean, moments.unflatten(0, (3, 3)) - mean[:, None] * mean


def _solve(matrices: Tensor, vectors: Tensor) -> Tensor:
    """Symmetric (3, 3, h, w) and (3, h, w), by Cramer's rule: far quicker than a batched solver."""
    adjugate = torch.linalg.cross(matrices.roll(-1, 0), matrices.roll(-2, 0), dim=1)
    return (adjugate * vectors).sum(dim=1) / (adjugate[0] * matrices[0]).sum(dim=0)


def blur(maps: Tensor, radius: int) -> Tensor:
    """The mean of a square window, for (C, h, w)."""
    side, count = 2 * radius + 1, len(maps)
    kernel = maps.new_full((count, 1, 1, side), 1 / side)
    padded = functional.pad(maps[None], (radius,) * 4, mode="replicate")
    across = functional.conv2d(padded, kernel, groups=count)
    return functional.conv2d(across, kernel.mT, groups=count)[0]


def ramp(values: Tensor, low: float, high: float) -> Tensor:
    return ((values - low) / (high - low)).clamp(0, 1)


def _span(present: Tensor, side: int, margin: float) -> slice:
    """The picture's rows or columns that hold the part, with a margin."""
    indices, scale = present.nonzero(), side / len(present)
    start, stop = (int(indices[0]) - 1) * scale - margin, (int(indices[-1]) + 2) * scale + margin
    return slice(max(0, math.floor(start)), min(side, math.ceil(stop)))

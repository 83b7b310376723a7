"""Draws a latent inside a region and keeps a picture outside it, by mixing inside the generator.

The later layers then paint over the join, so hair and skin meet without a seam.
"""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.networks.generators.base import Generator, Tap, resize, to_pixels, untouched

FIRST_BLENDED_SIZE = 32


@dataclass(frozen=True, eq=False)
class Canvas:
    """A picture that can be drawn on."""

    pixels: Tensor
    """uint8 (size, size, 3), on the CPU."""
    features: list[Tensor]
    """The generator's, after each level."""


@torch.no_grad()
def new_canvas(
    generator: Generator, latent: Tensor, pixels: Tensor, tap: Tap = untouched
) -> Canvas:
    kept = []

    def record(features: Tensor) -> Tensor:
        kept.append(tap(features))
        return kept[-1]

    generator.synthesize_one(latent.to(generator.device), record)
    return Canvas(pixels, kept)


@torch.no_grad()
def draw_on(
    canvas: Canvas,
    generator: Generator,
    latent: Tensor,
    region: Tensor,
    tap: Tap = untouched,
    gain: Tensor | None = None,
) -> Canvas:
    """The pixels stay exactly as they were in every cell where the (64, 64) `region` is 0.

    `gain` is a (3, 64, 64) factor on the colours that are drawn.
    """
    if not region.any():
        return canvas
    mask = region.to(generator.device)[None, None]
    kept: list[Tensor] = []

    def mix(features: Tensor) -> Tensor:
        features = tap(features)
        unedited, size = canvas.features[len(kept)], features.shape[-1]
        if size >= FIRST_BLENDED_SIZE:
            features.lerp_(unedited, 1 - resize(mask, size).to(features.dtype))
        kept.append(features)
        return features

    # Two more cells each way, as far as the mask reaches at the coarsest level.
    top, bottom = (int(row) for row in region.nonzero()[:, 0].aminmax())
    span = max(top - 2, 0) / len(region), min(bottom + 3, len(region)) / len(region)
    after = generator.synthesize_one(latent.to(generator.device), mix, span)
    after = to_pixels(after.float())[0].cpu()
    # The last layers' styles reach the whole picture, so the pixels are mixed as well.
    weight, pixels = _pixel_weights(region, generator.size), canvas.pixels.clone()
    rows = weight.any(dim=1)
    drawn = after[rows].float()
    if gain is not None:
        drawn.mul_(resize(gain[None], generator.size)[0].permute(1, 2, 0)[rows]).clamp_(max=255)
    mixed = pixels[rows].float().lerp_(drawn, weight[rows, :, None])
    pixels[rows] = mixed.round_().byte()
    return Canvas(pixels, kept)


def _pixel_weights(region: Tensor, size: int) -> Tensor:
    """Enlarged smoothly, but falling to 0 within the region's outermost cells and not past them."""
    inside = (region > 0).float()
    smooth, support = resize(torch.stack([region, inside])[None], size)[0]
    cells = functional.interpolate(inside[None, None], size)[0, 0]
    return smooth * (2 * support - 1).clamp_(min=0) * cells

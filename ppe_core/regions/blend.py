"""Draws an edit inside a region and the original outside it, by mixing inside the generator.

The later layers then paint over the join, so hair and skin meet without a seam.
"""

import torch
from torch import Tensor

from ppe_core.generators.base import Generator, resize, to_pixels

FIRST_BLENDED_SIZE = 32


@torch.no_grad()
def features_of(generator: Generator, latent: Tensor) -> list[Tensor]:
    """The features after each level, as `draw_blend` needs them of the original."""
    kept = []

    def record(features: Tensor) -> Tensor:
        kept.append(features)
        return features

    generator.synthesize_one(latent.to(generator.device), record)
    return kept


@torch.no_grad()
def draw_blend(
    generator: Generator, original: list[Tensor], edited: Tensor, region: Tensor, before: Tensor
) -> Tensor:
    """uint8 (size, size, 3). `before`, the original's picture, stays where `region` is 0."""
    mask, levels = region.to(generator.device)[None, None], iter(original)

    def mix(features: Tensor) -> Tensor:
        unedited, size = next(levels), features.shape[-1]
        if size < FIRST_BLENDED_SIZE:
            return features
        return features.lerp_(unedited, 1 - resize(mask, size).to(features.dtype))

    after = to_pixels(generator.synthesize_one(edited.to(generator.device), mix).float())[0]
    # The last layers' styles reach the whole picture, so the pixels are mixed as well.
    weight = resize(mask, generator.size)[0, 0, :, :, None]
    return before.to(after.device).float().lerp_(after.float(), weight).round_().byte().cpu()

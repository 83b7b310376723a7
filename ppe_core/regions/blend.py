"""Draws an edit inside a region and the original outside it, by mixing inside the generator.

The later layers then paint over the join, so hair and skin meet without a seam.
"""

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.generators.base import Generator, resize, to_pixels

FIRST_BLENDED_SIZE = 32


@torch.no_grad()
def draw_blend(
    generator: Generator, original: Tensor, edited: Tensor, region: Tensor, before: Tensor
) -> Tensor:
    """uint8 (size, size, 3). `before` is the original's picture, kept exactly where `region` is 0."""
    device, kept = generator.device, []
    mask = region.to(device)[None, None]

    def record(features: Tensor) -> Tensor:
        kept.append(features)
        return features

    generator.synthesize_one(original.to(device), record)

    def mix(features: Tensor) -> Tensor:
        unedited, size = kept.pop(0), features.shape[-1]
        if size < FIRST_BLENDED_SIZE:
            return features
        return unedited.lerp_(features, resize(mask, size).to(features.dtype))

    after = to_pixels(generator.synthesize_one(edited.to(device), mix).float())[0].cpu()
    # The last layers' styles reach the whole picture, so the pixels are mixed as well.
    weight = functional.interpolate(region[None, None], generator.size, mode="bilinear")[0, 0]
    return before.float().lerp_(after.float(), weight[..., None]).round_().byte()

"""Sorts out the strands at a matte's edge, where hair is mixed with what lies behind it.

A pixel there lies between the colour of the hair nearby and that of its background. How far along
it lies is its share of hair.
"""

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.parts.matting import blur, ramp

SIZE = 192
# In pixels of that size: how far from the edge colours are sure, and strands are looked for.
EDGE, BAND = 2, 5
# This share of a beard or a brow has some skin showing through.
DENSEST = 0.75


def refine_strands(image: Tensor, alpha: Tensor) -> Tensor:
    """(3, H, W) from 0 to 1, and its (H, W) matte."""
    shape = [max(1, round(side * SIZE / max(alpha.shape))) for side in alpha.shape]
    small = functional.interpolate(torch.cat([image, alpha[None]])[None], shape, mode="area")[0]
    colours, coarse = small[:3], small[3:]
    inside = (blur(coarse, EDGE) / blur(coarse, EDGE).max().clamp(min=1e-6)) ** 8
    hair = spread_colours(colours, inside * coarse**2)
    moments = spread_colours(torch.cat([colours, colours**2]), (1 - blur(coarse, EDGE)) ** 24)
    ground, variance = moments[:3], (moments[3:] - moments[:3] ** 2).sum(dim=0, keepdim=True)
    axis = hair - ground
    contrast = axis.square().sum(dim=0, keepdim=True)
    near = blur(blur(coarse, BAND), EDGE)
    # On a busy ground, or one of the hair's own colour, colour says nothing.
    clarity = (contrast / (variance.clamp(min=0) + 1e-3)).sqrt()
    lower = ramp(clarity, 1.5, 3.5) * ramp(1 - near, 0.01, 0.12)
    higher = ramp(clarity, 3, 6) * ramp(near, 0.01, 0.12)
    fields = torch.cat([ground, axis / (contrast + 1e-4), lower, higher])
    fields = functional.interpolate(fields[None], alpha.shape, mode="bilinear")[0]
    share = ramp(((image - fields[:3]) * fields[3:6]).sum(dim=0), 0.15, 0.9)
    return alpha.lerp(share, torch.where(share < alpha, fields[6], fields[7]))


def hair_density(image: Tensor, alpha: Tensor, skin: Tensor) -> Tensor:
    """For a beard or brows, where skin shows between the hairs: each pixel's share of hair.

    `skin` is the coarse probability of bare skin over the same area.
    """
    shape = [max(1, round(side * SIZE / max(alpha.shape))) for side in alpha.shape]
    logs = (image + 0.1).log_()
    small = functional.interpolate(torch.cat([logs, alpha[None]])[None], shape, mode="area")[0]
    bare = functional.interpolate(skin[None, None], shape, mode="bilinear")[0]
    area = ramp(blur(blur(small[3:], EDGE + 1), EDGE), 0.1, 0.8)
    fields = torch.cat([spread_colours(small[:3], bare**6 * (1 - area)), area])
    fields = functional.interpolate(fields[None], alpha.shape, mode="bilinear")[0]
    change = logs - fields[:3]
    # Hair is darker than skin, or else greyer.
    greyer = (change[2] - change[0]).clamp(min=0)
    unlike = (-change.mean(dim=0)).clamp(min=0) + 1.5 * greyer
    densest = unlike[alpha >= 0.5 * alpha.max()][::7].quantile(DENSEST).clamp(min=0.25)
    # A soft edge reaches over skin alone, and not onto lips or clothes.
    on_skin = functional.interpolate(skin[None, None], alpha.shape, mode="bilinear")[0, 0]
    # Smoothed, or a colour as light as the skin would cancel the single hairs.
    density = blur(ramp(unlike / densest, 0.12, 1)[None], round(max(alpha.shape) / 200))[0]
    return density * fields[3] * (alpha + on_skin).clamp(max=1)


def spread_colours(colours: Tensor, weights: Tensor) -> Tensor:
    """(C, h, w): each place takes the mean of the nearest places that have (1, h, w) weight."""
    sums = torch.cat([colours * weights, weights])
    total = 1e-5 * sums.mean(dim=(1, 2), keepdim=True)
    for radius, share in ((2, 1.0), (6, 0.03), (18, 1e-3)):
        total = total + share * blur(blur(sums, radius), radius // 2)
    return total[:-1] / total[-1:].clamp(min=1e-12)

"""The instant mapper for inversions, which lie outside what the atlas has seen.

The direction is found for the nearest ordinary face. Such a latent may answer it far more or less
strongly, so its length is then chosen by drawing a few and asking CLIP itself.
"""

import torch
from torch import Tensor

from ppe_core.layers import DEFAULT_FACTOR, GROUPS, Rows, apply_edit
from ppe_core.mappers.instant import MAX_GAIN, InstantMapper
from ppe_core.networks.clip import Clip
from ppe_core.networks.generators.base import Generator
from ppe_core.photos.encoder import encode_latent

# Scales to try with and without the fine rows, which can tint an inversion's whole skin.
WITH_FINE, WITHOUT_FINE = (0.5, 0.75, 1.05, 1.5), (0.6, 1.0, 2.2)
MIN_GAIN = 1.0
ENOUGH = 0.8
SCALE_COST = 0.2


@torch.no_grad()
def calibrated_direction(
    instant: InstantMapper, generator: Generator, clip: Clip, latent: Tensor, picture: Tensor
) -> tuple[Tensor, Rows]:
    """M(w) and the rows that suit it, for a latent and its (1, 3, 256, 256) picture."""
    before = clip.embed_images(picture).cpu()
    direction = instant.direction(encode_latent(generator, before, picture))
    trials = [(scale, instant.rows) for scale in WITH_FINE]
    if coarser := tuple(row for row in instant.rows if row not in GROUPS["fine"]):
        trials += [(scale, coarser) for scale in WITHOUT_FINE]
    latents = [apply_edit(latent, k * direction, DEFAULT_FACTOR, rows) for k, rows in trials]
    previews = generator.preview(torch.stack([latent, *latents]))
    # The preview gets an inversion's colours wrong, but not how they change.
    edited = (picture + (previews[1:] - previews[0]).cpu()).clamp(-1, 1)
    shifts = clip.embed_images(edited).cpu() - before
    reached = shifts @ instant.texts / instant.shortfall(before).clamp(MIN_GAIN, MAX_GAIN)
    costs = SCALE_COST * torch.tensor([k for k, _ in trials]) + shifts.square().sum(dim=1)
    scale, rows = trials[int((reached.clamp(max=ENOUGH).mean(dim=1) - costs).argmax())]
    return scale * direction, rows

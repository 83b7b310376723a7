"""The instant mapper for inversions, which lie outside what the atlas has seen.

The direction is found for the nearest ordinary face. Such a latent may answer it far more or less
strongly, so its length is then chosen by drawing a few and asking CLIP itself.
"""

from functools import partial

import torch
from torch import Tensor

from ppe_core.clip import Clip
from ppe_core.darkroom import Darkroom
from ppe_core.layers import ALL_ROWS, DEFAULT_FACTOR, GROUPS, apply_edit
from ppe_core.mappers.instant import MOST, InstantMapper
from ppe_core.memo import Memo
from ppe_core.photos.encoder import guess_latent
from ppe_core.pictures import from_pixels

# Lengths to try, and whether with the fine rows: those can tint an inversion's whole skin.
TRIALS = [(k, True) for k in (0.5, 0.75, 1.05, 1.5)] + [(k, False) for k in (0.6, 1.0, 2.2)]
_SCALES = torch.tensor(
    [
        [stretch * (fine or row not in GROUPS["fine"]) for row in ALL_ROWS]
        for stretch, fine in TRIALS
    ]
)[..., None]
LEAST = 1.0
ENOUGH = 0.8
STRETCH_COST = 0.2


class MeasuredMapper:
    name = InstantMapper.name

    def __init__(self, instant: InstantMapper, darkroom: Darkroom, clip: Clip) -> None:
        self._instant = instant
        self._darkroom = darkroom
        self._clip = clip
        self._directions: Memo[Tensor] = Memo(64)

    def direction(self, latents: Tensor) -> Tensor:
        return torch.stack([self._directions.get((w,), partial(self._fit, w)) for w in latents])

    @torch.no_grad()
    def _fit(self, latent: Tensor) -> Tensor:
        generator, instant = self._darkroom.generator, self._instant
        picture = from_pixels(self._darkroom.picture(latent).pixels[None])
        before = self._clip.embed_images(picture).cpu()
        direction = instant.direction(guess_latent(generator, before, picture)[None])[0]
        directions = torch.cat([0 * _SCALES[:1], _SCALES]) * direction
        previews = generator.preview(apply_edit(latent, directions, DEFAULT_FACTOR, instant.rows))
        # The preview gets an inversion's colours wrong, but not how they change.
        edited = (picture + (previews[1:] - previews[0]).cpu()).clamp(-1, 1)
        shifts = self._clip.embed_images(edited).cpu() - before
        reached = shifts @ instant.aims / instant.shortfall(before).clamp(LEAST, MOST)
        costs = STRETCH_COST * _SCALES.amax(dim=(1, 2)) + shifts.square().sum(dim=1)
        return _SCALES[(reached.clamp(max=ENOUGH).mean(dim=1) - costs).argmax()] * direction

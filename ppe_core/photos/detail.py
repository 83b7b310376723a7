"""What an ordinary latent misses of a photo, as an offset to the generator's 32x32 features.

Where an edit changes those features it redraws the face, and there the offset gives way.
"""

from dataclasses import dataclass, field
from functools import cached_property

import torch
from torch import Tensor

from ppe_core.cache import digest
from ppe_core.networks.generators.base import PREVIEW_SIZE, Generator, Tap, resize
from ppe_core.parts.matting import blur
from ppe_core.photos.projection import as_shown
from ppe_core.progress import Progress
from ppe_core.values import ComparedByValue

SIZE = 32
STEPS = 32
# The earlier steps use the preview, and add its gap to the real picture, measured this often.
EXACT_SHARE, GAP_STEPS = 0.25, 6
# Both in each channel's standard deviations.
RATE, SIZE_COST = 0.12, 0.005
# The relative change of the features at which the offset has fallen to 1 / e.
REDRAWN = 0.6


@dataclass(frozen=True, eq=False)
class Detail(ComparedByValue):
    offset: Tensor = field(repr=False)
    """float16 (channels, 32, 32)."""
    generator: str
    """The fingerprint of the generator whose features these are."""

    @cached_property
    def key(self) -> str:
        return digest(self.offset)


@torch.no_grad()
def features_of(generator: Generator, latent: Tensor) -> Tensor:
    """float32 (1, channels, 32, 32), on the generator's device."""
    levels = {}

    def record(features: Tensor) -> Tensor:
        levels[features.shape[-1]] = features
        return features

    generator.trunk(latent.to(generator.device), record)
    return levels[SIZE].float()


def fit_detail(
    generator: Generator, latent: Tensor, picture: Tensor, progress: Progress
) -> Detail | None:
    """For an aligned (1, 3, 256, 256) picture. None on a generator too small to have any."""
    if generator.size <= SIZE:
        return None
    latent, picture = latent.to(generator.device), picture.to(generator.device)
    own = features_of(generator, latent)
    spreads, moves = own.std(dim=(2, 3), keepdim=True), torch.zeros_like(own, requires_grad=True)
    optimizer = torch.optim.Adam([moves], betas=(0.7, 0.9), eps=1e-12, fused=True)

    def tap(features: Tensor) -> Tensor:
        if features.shape != own.shape:
            return features
        return features + (moves * spreads).to(features.dtype)

    def exact() -> Tensor:
        return resize(generator.synthesize_one(latent, tap).float(), PREVIEW_SIZE)

    gap = torch.zeros(())
    for step in range(STEPS):
        optimizer.param_groups[0]["lr"] = RATE * min(1, 1.6 * (1 - step / STEPS))
        previewing = step < (1 - EXACT_SHARE) * STEPS
        with torch.enable_grad():
            drawn = generator.preview(latent[None], tap) if previewing else exact()
            if previewing and step % GAP_STEPS == 0:
                with torch.no_grad():
                    gap = exact() - drawn
            error = as_shown(drawn + gap if previewing else drawn) - picture
            cost = error.square().mean() + SIZE_COST * moves.square().mean()
            (gradient,) = torch.autograd.grad(cost, moves)
        if not gradient.isfinite().all():
            break
        # The fused step needs the gradient laid out in memory as its parameter is.
        moves.grad = torch.empty_like(own).copy_(gradient)
        optimizer.step()
        progress("Fitting the photo's detail", step + 1, STEPS)
    offset = (moves.detach() * spreads)[0].to("cpu", torch.float16)
    return Detail(offset.contiguous(), generator.fingerprint)


def remaining(detail: Detail, own: Tensor, features: Tensor, cleared: Tensor | None) -> Tensor:
    """The (1, channels, 32, 32) offset, once an edit has turned the latent's `own` features into
    these. It is dropped where the (32, 32) `cleared` is 1."""
    offset = detail.offset.to(own)
    change = (features - own).square().sum(dim=1) / own.square().sum(dim=1)
    unchanged = torch.exp(-change / REDRAWN**2)
    left = torch.ones_like(unchanged) if cleared is None else 1 - cleared.to(own)[None]
    # Its broad part is the photo's light and skin tone, which hold for what is drawn anew too.
    broad = blur(blur(offset * left, 2), 2) / blur(blur(left, 2), 2).clamp(min=0.1)
    return broad.lerp(offset, unchanged * left)[None]


def adding(detail: Detail, own: Tensor, cleared: Tensor | None = None) -> Tap:
    def tap(features: Tensor) -> Tensor:
        if features.shape != own.shape:
            return features
        return features + remaining(detail, own, features, cleared).to(features.dtype)

    return tap

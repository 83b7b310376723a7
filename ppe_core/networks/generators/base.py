"""What every generator offers, and the parts that they share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.layers import ROWS, WIDTH
from ppe_core.networks.generators.bands import WHOLE, Span
from ppe_core.networks.generators.replay import GraphReplay

LEAK = 0.2
TRUNCATION = 0.7
MEAN_SAMPLES = 4096
PREVIEW_SIZE = 256
THUMBNAIL_SIZE = 32

Tensors = Mapping[str, Tensor]
Linear = tuple[Tensor, Tensor]
"""A weight (out, in) and a bias (out), with every scale folded in."""
Tap = Callable[[Tensor], Tensor]
"""Sees the (1, C, H, W) features after each level, from small to large, and may replace them."""


def untouched(features: Tensor) -> Tensor:
    return features


class Generator(ABC):
    """A frozen network from W+ to pictures. Convolutions run in `dtype`, styles in float32."""

    name: str
    size: int
    mapping: list[Linear]
    checkpoint: Path | None = None
    """The file that it came from, which may hold its encoder too."""

    def __init__(self, fingerprint: str, device: torch.device, dtype: torch.dtype) -> None:
        self.fingerprint = fingerprint
        self.device = device
        self.dtype = dtype
        self._replay = GraphReplay(self._pixels, device) if device.type == "cuda" else None

    @abstractmethod
    def synthesize_one(self, latent: Tensor, tap: Tap = untouched, span: Span = WHOLE) -> Tensor:
        """(18, 512) on the device to (1, 3, size, size).

        With a `span`, only those rows are right, and `tap` has to supply the rest of each level
        past the trunk.
        """

    @abstractmethod
    def trunk(self, latent: Tensor, tap: Tap = untouched) -> Tensor:
        """(18, 512) on the device to features of at most 64x64, for a fraction of the cost."""

    def synthesize(self, latents: Tensor, tap: Tap = untouched) -> Tensor:
        """(N, 18, 512) to float32 (N, 3, size, size) in about [-1, 1]. Differentiable.

        Each face is drawn by itself, so its picture does not depend on its batch.
        """
        return torch.cat([self.synthesize_one(w, tap) for w in latents.to(self.device)]).float()

    def synthesize_small(self, latents: Tensor) -> Tensor:
        """At 256 px and clamped. Unlike `preview`, it shows small things such as earrings."""
        drawn = [resize(self.synthesize(one), PREVIEW_SIZE) for one in latents.split(1)]
        return torch.cat(drawn).clamp(-1, 1)

    def preview(self, latents: Tensor, tap: Tap = untouched) -> Tensor:
        """As `synthesize` at 256 px, where a close and cheap likeness will do for a loss."""
        return resize(self.synthesize(latents, tap), PREVIEW_SIZE)

    @torch.no_grad()
    def draw(self, latents: Tensor) -> Tensor:
        """(N, 18, 512) to uint8 (N, size, size, 3) on the CPU, by the fastest path."""
        return (self._replay or self._pixels)(latents)

    def _pixels(self, latents: Tensor) -> Tensor:
        return to_pixels(self.synthesize(latents))

    def map(self, z: Tensor) -> Tensor:
        """(N, 512) noise to W. On the CPU, so that a seed is the same face on every device."""
        w = z * torch.rsqrt(z.square().mean(dim=-1, keepdim=True) + 1e-8)
        for weight, bias in self.mapping:
            w = functional.leaky_relu(functional.linear(w, weight, bias), LEAK) * math.sqrt(2)
        return w

    @cached_property
    def typical_ws(self) -> Tensor:
        """A fixed (4096, 512) sample of W."""
        return self.map(gaussian(0, MEAN_SAMPLES))

    @cached_property
    def mean_w(self) -> Tensor:
        return self.typical_ws.mean(dim=0)

    @cached_property
    def principal_axes(self) -> tuple[Tensor, Tensor]:
        """W's axes as the columns of (512, 512), and the spread along each, largest first."""
        variances, axes = torch.linalg.eigh(self.typical_ws.double().T.cov())
        return axes.flip(1).float(), variances.flip(0).clamp(min=1e-12).sqrt().float()

    def sample(self, seeds: Iterable[int], truncation: float = TRUNCATION) -> Tensor:
        """One (18, 512) latent a seed, stacked."""
        ws = torch.cat([self.map(gaussian(seed, 1)) for seed in seeds])
        return self.mean_w.lerp(ws, truncation)[:, None].repeat(1, ROWS, 1)


def gaussian(seed: int, count: int) -> Tensor:
    """(count, 512) noise. RandomState's stream never changes, and NVIDIA's seeds use it too."""
    return torch.from_numpy(np.random.RandomState(seed).standard_normal((count, WIDTH))).float()


def to_pixels(images: Tensor) -> Tensor:
    """(N, 3, H, W) in [-1, 1] to uint8 (N, H, W, 3)."""
    levels = images.permute(0, 2, 3, 1).mul(127.5).add_(128).clamp_(0, 255)
    return levels.to(torch.uint8, memory_format=torch.contiguous_format)


def resize(images: Tensor, size: int) -> Tensor:
    """Square (N, C, H, W) pictures at another size, without aliasing. Differentiable."""
    if (step := images.shape[-1] // size) > 1:
        images = functional.avg_pool2d(images, step)
    if images.shape[-1] == size:
        return images
    return functional.interpolate(images, size, mode="bilinear")


def psnr(images: Tensor, reference: Tensor) -> float:
    """Decibels between pictures as shown: against the range [-1, 1], and clamped to it."""
    error = (images.clamp(-1, 1) - reference.clamp(-1, 1)).square().mean()
    return float(10 * torch.log10(4 / error))


def from_pixels(pixels: Tensor) -> Tensor:
    """uint8 (N, H, W, 3) to (N, 3, 256, 256) in [-1, 1], as CLIP and the recognisers take it."""
    return resize(pixels.permute(0, 3, 1, 2).float(), PREVIEW_SIZE) / 127.5 - 1

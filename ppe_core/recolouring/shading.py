"""The new lightness of each pixel: the part's own strands and shine, round another median."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.parts.matting import blur, ramp
from ppe_core.parts.strands import spread_colours

# Added to grey before its logarithm, so that the noise in black hair is not taken for strands.
BLACK_LEVEL = 0.04
# This rise in L* makes dark hair light.
LIGHTENED = 40
# For lightened hair, in shades: the shadow at its roots and behind the jaw, and its strands' rms.
ROOTS, OCCLUSION, STRANDS = 0.7, 2.0, 0.33
_LUMA = torch.tensor([0.299, 0.587, 0.114])


@dataclass(frozen=True)
class Material:
    shadow: float
    """The L* of the darkest twentieth, as a share of the median, for a mid-tone."""
    highlight: float
    """How much lighter the lightest twentieth is."""
    min_spread: float
    """In log grey. A flatter part stays flatter, rather than show its noise."""
    stranded: bool = False
    exact: bool = False
    """Whether only the deepest shadow, such as a pupil, may keep the colour from showing."""


MATERIALS = {
    "hair": Material(0.45, 19, 0.33, stranded=True),
    "facial hair": Material(0.6, 16, 0.35, stranded=True),
    "brows": Material(0.7, 14, 0.35),
    "lips": Material(0.62, 12, 0.3),
    "cheeks": Material(0.7, 14, 0.35),
    "irises": Material(0.3, 12, 0.55),
}


@dataclass(frozen=True)
class Shading:
    """A shade is -1 in the part's shadows, 0 at its median and 1 in its highlights."""

    median: float
    """Of log grey, as are the two spreads."""
    below: float
    above: float
    tones: tuple[float, float, float]
    """The new L* of those three shades."""
    lightening: float
    """From 0 to 1."""
    material: Material
    offset: float = 0.0

    @classmethod
    def fit(
        cls, pixels: Tensor, around: Tensor, material: Material, old: float, new: float
    ) -> "Shading":
        """To (N, 3) pixels and their `surroundings`, to move the median L* from `old` to `new`."""
        low, median, high = _log_grey(pixels).quantile(torch.tensor([0.05, 0.5, 0.95])).tolist()
        below, above = (max(each, material.min_spread) for each in (median - low, high - median))
        # Light hair scatters more light into its own shadows.
        shadow = new * (material.shadow + (new - 45) / 400)
        tones = shadow, new, min(new + material.highlight, (new + 100) / 2)
        lightening = min(max((new - old) / LIGHTENED, 0), 1)
        shading = cls(median, below, above, tones, lightening, material)
        for _ in range(4):
            miss = (new - float(shading.lightness(pixels, around).median())) / (tones[2] - tones[0])
            shading = replace(shading, offset=shading.offset + 2 * miss)
        return shading

    def lightness(self, own: Tensor, around: Tensor) -> Tensor:
        """(N,) L*, from (N, 3) colours and their (N, 6) `surroundings`."""
        shade, (depth, occlusion, contrast) = self._shade(own), around[:, 3:].T
        if not self.material.stranded:
            occlusion = ramp(occlusion, 0.85, 1) if self.material.exact else occlusion
            hidden = min(2.5 * self.lightening, 0.9) * occlusion * (1 - ramp(shade, 2, 3))
            return self._tone(shade + self.offset) * (1 - hidden)
        # At the edge a light pixel is skin or ground showing through, and not a highlight.
        plain = self._tone(torch.where(shade > 0, shade * (0.4 + 0.6 * depth), shade) + self.offset)
        if not self.lightening:
            return plain
        # Dark hair shows broad sheens on black. Light hair shows strands everywhere, and the
        # shadows that dark hair hides.
        nearby = around[:, :3]
        broad = self._shade(nearby) - ROOTS * (1 - depth) - OCCLUSION * occlusion + self.offset
        base = self._tone(torch.where(broad > 0, 0.8 * (broad / 0.8).tanh(), broad))
        strands = (_log_grey(own) - _log_grey(nearby)) / contrast.clamp(min=0.09)
        strands = 2.5 * (torch.where(strands > 0, 0.7 * strands * depth, strands) / 2.5).tanh()
        shadow, median, highlight = self.tones
        amplitude = STRANDS * (highlight - shadow) / 2 * (base / median).sqrt()
        return plain.lerp_(base + amplitude * strands, self.lightening)

    def _shade(self, colours: Tensor) -> Tensor:
        offsets = _log_grey(colours).sub_(self.median)
        return offsets.div_(torch.where(offsets < 0, self.below, self.above))

    def _tone(self, shades: Tensor) -> Tensor:
        """Falls towards black and rises towards white, but reaches neither."""
        shadow, median, highlight = self.tones
        darker = median * (shadow / median) ** -shades
        lighter = 100 - (100 - median) * ((100 - highlight) / (100 - median)) ** shades
        return torch.where(shades < 0, darker, lighter)


def surroundings(pixels: Tensor, alpha: Tensor, occlusion: Tensor) -> Tensor:
    """(6, h, w), from (h, w, 3) pixels and their matte: the part's own colour nearby, the depth in
    it and its occlusion from 0 to 1, and its strands' contrast."""
    share = (alpha / alpha.max().clamp(min=1e-6))[None]
    inside = blur(blur(share, 4), 2)
    inside = inside / inside.max().clamp(min=1e-6)
    weights = share**4 * inside**8
    colours = spread_colours(pixels.permute(2, 0, 1), weights)
    detail = _log_grey(pixels) - _log_grey(colours.permute(1, 2, 0))
    contrast = blur(spread_colours(detail[None] ** 2, weights), 4).sqrt()
    occlusion = functional.interpolate(occlusion[None, None], alpha.shape, mode="bilinear")[0]
    return torch.cat([colours, ramp(inside, 0.5, 1), occlusion, contrast])


def _log_grey(colours: Tensor) -> Tensor:
    return (colours @ _LUMA).add_(BLACK_LEVEL).log_()

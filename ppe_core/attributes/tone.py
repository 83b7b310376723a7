"""Keeps the skin's tone and light through an edit that is not about them."""

from torch import Tensor

from ppe_core.networks.generators.base import resize
from ppe_core.parts.matting import blur
from ppe_core.parts.strands import spread_colours
from ppe_core.parts.zones import GRID

# In cells. It is far wider than a wrinkle, whose shadow is the edit's own.
RADIUS = 3
MAX_GAIN = 1.5


def skin_gain(before: Tensor, after: Tensor, unchanged: Tensor, skin: Tensor) -> Tensor:
    """(3, 64, 64) factors for the second of two (1, 3, 256, 256) pictures. They hold on its
    (256, 256) `skin`, and are measured where that is meant to be `unchanged`."""
    weights, where = (resize(area[None, None], GRID)[0] for area in (unchanged, skin))
    old, new = (resize(picture, GRID)[0] / 2 + 0.55 for picture in (before, after))
    logs = blur(blur(spread_colours((old / new).log(), weights**4), RADIUS), RADIUS // 2)
    return (logs * blur(where, 1)).exp().clamp(1 / MAX_GAIN, MAX_GAIN)

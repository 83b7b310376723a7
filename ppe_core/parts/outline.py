"""Turns chosen parts into a soft mask that cuts through nothing the edit added or removed."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.networks.generators.base import resize
from ppe_core.parts.zones import GRID, HEAD, NAMES

# The region follows a change this strong, against its own strongest, a few cells past its parts.
STRONG, MIN_STRONG = 0.35, 0.25
GROWTH_CELLS = 4
SURROUNDINGS = ("background", "clothes", "hair")
# A thing added too tightly is just smaller. One removed too tightly leaves scraps.
REMOVAL_MARGIN = 4


def region_of(
    parts: tuple[str, ...], before: Tensor, after: Tensor, labels: Tensor, removal: bool
) -> Tensor:
    """(64, 64) from 0 to 1. The pictures are (1, 3, 256, 256), and their labels (2, 64, 64)."""
    region = covered(parts, labels)[None]
    if not region.any():
        return region[0]
    if set(parts) == set(HEAD):
        # An edit of the whole head would otherwise spill onto all that it recolours round it.
        return blurred(covered(parts, labels[:1])[None])[0]
    change = resize((after - before).abs().amax(dim=1, keepdim=True), GRID)[0]
    strong = change >= max(MIN_STRONG, STRONG * float(change[region > 0].quantile(0.9)))
    # A change may leave its parts only for skin, unless it hangs from the ears.
    free = 1 - covered([] if "ears" in parts else SURROUNDINGS, labels, both=True)[None]
    if parts != ("hair",):
        for _ in range(GROWTH_CELLS):
            region = torch.maximum(region, widened(region) * strong * free)
    # A margin hides a join across skin. On the background it would be a halo.
    margin = widened(region) * free
    if removal:
        margin = widened(region, REMOVAL_MARGIN) * torch.maximum(free, widened(strong.float()))
    return blurred(torch.maximum(region, margin))[0]


def widened(masks: Tensor, cells: int = 1) -> Tensor:
    return functional.max_pool2d(masks, 2 * cells + 1, stride=1, padding=cells)


def covered(parts: Sequence[str], labels: Tensor, both: bool = False) -> Tensor:
    """Where the parts are before the edit or after it: bangs need the place they grow into."""
    indices = torch.tensor([NAMES.index(name) for name in parts], dtype=torch.long)
    inside = torch.isin(labels.long(), indices)
    return (inside.all(dim=0) if both else inside.any(dim=0)).float()


def blurred(masks: Tensor) -> Tensor:
    return functional.avg_pool2d(masks, 3, stride=1, padding=1, count_include_pad=False)

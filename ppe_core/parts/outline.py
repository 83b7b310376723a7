"""Turns chosen parts into a soft mask that cuts through nothing the edit added or removed."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.networks.generators.base import resize
from ppe_core.parts.labels import GRID, HEAD, NAMES

# The region follows a change this strong, against its own strongest, a few cells past its parts.
STRONG, MIN_STRONG = 0.35, 0.25
GROWTH_CELLS = 4
# Hair is followed further where it lies over something else, or its ends would keep their colour.
GROWTH_OVER_HAIR = 14
SKIN_BY_HAIR = ("forehead", "cheeks", "ears")
UNDER_HAIR = ("forehead", "ears", "neck", "clothes")
# A thing added too tightly is just smaller. One removed too tightly leaves scraps.
REMOVAL_MARGIN = 4


def region_of(
    parts: Sequence[str], before: Tensor, after: Tensor, labels: Tensor, removal: bool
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
    # The hair's label spills onto the skin. Its rim is left out, and grows back where it changes.
    skin = covered([part for part in SKIN_BY_HAIR if part not in parts], labels, both=True)[None]
    if "hair" in parts:
        region = region * (1 - widened(skin, 2))
    for cell in range(GROWTH_OVER_HAIR if "hair" in parts else GROWTH_CELLS):
        if cell == GROWTH_CELLS:
            strong &= covered(UNDER_HAIR, labels) > 0
        region = torch.where(strong, widened(region), region)
    if removal:
        return blurred(widened(region, REMOVAL_MARGIN))[0]
    # A margin hides a join across skin. Round the hair or on the background it would be a halo.
    margin = widened(covered([part for part in parts if part != "hair"], labels)[None])
    background = (labels == NAMES.index("background")).all(dim=0)
    return blurred(torch.maximum(region, margin * ~background))[0]


def widened(masks: Tensor, cells: int = 1) -> Tensor:
    return functional.max_pool2d(masks, 2 * cells + 1, stride=1, padding=cells)


def covered(parts: Sequence[str], labels: Tensor, both: bool = False) -> Tensor:
    """Where the parts are before the edit or after it: bangs need the place they grow into."""
    indices = torch.tensor([NAMES.index(name) for name in parts], dtype=torch.long)
    inside = torch.isin(labels, indices)
    return (inside.all(dim=0) if both else inside.any(dim=0)).float()


def blurred(masks: Tensor) -> Tensor:
    return functional.avg_pool2d(masks, 3, stride=1, padding=1, count_include_pad=False)

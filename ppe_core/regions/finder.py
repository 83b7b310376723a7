"""Finds the parts of this face where this edit does what the prompt asks.

Each part's change is tried alone, and left out of the whole, and CLIP says what it is worth.
"""

from collections.abc import Sequence
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.clip import Clip
from ppe_core.generators.base import resize
from ppe_core.prompts import embed_phrases
from ppe_core.regions.parts import GRID, NAMES
from ppe_core.targets import Target

# A part is kept if it has this share of what all parts are worth.
MIN_SHARE = 0.14
# If the kept parts have less than this, the prompt is about the whole face, as age is.
MIN_TOTAL = 0.55
FAINT_KINSHIP, NAMING_WEIGHT = 0.15, 5.0
SURROUNDINGS = ("background", "clothes")
# The region follows a change this strong, against its own strongest, a few cells past its parts.
STRONG, MIN_STRONG = 0.35, 0.25
GROWTH_CELLS = 4
# Hair is followed further where it lies over something else, or its ends would keep their colour.
GROWTH_OVER_HAIR = 14
SKIN_BY_HAIR = ("forehead", "cheeks", "ears")
UNDER_HAIR = ("forehead", "ears", "neck", "clothes")


@torch.no_grad()
def choose_parts(
    clip: Clip, before: Tensor, after: Tensor, labels: Tensor, target: Target
) -> tuple[str, ...]:
    """From two (1, 3, 256, 256) pictures, and their (2, 64, 64) labels."""
    if torch.equal(before, after):
        return ()
    alone = torch.stack([_covered([name], labels) for name in NAMES])
    masks = torch.cat([alone, 1 - alone, torch.zeros_like(alone[:1]), torch.ones_like(alone[:1])])
    blends = before.lerp(after, resize(_blurred(masks)[:, None], before.shape[-1]))
    scores = clip.embed_images(blends).cpu() @ target.aims.T
    added, removed, (none, whole) = scores.split([len(NAMES), len(NAMES), 2])
    worth = ((added - none) + (whole - removed)).clamp(min=0) * _named(clip, target.phrases)
    shares = worth / worth.sum(dim=0).clamp(min=1e-9)
    head = torch.tensor([name not in SURROUNDINGS for name in NAMES])
    # The surroundings get credit for the hair's outline, so they count only when they come first.
    kept = (shares >= MIN_SHARE) & (head[:, None] | (shares == shares.amax(dim=0)))
    kept = torch.where((shares * kept).sum(dim=0) < MIN_TOTAL, head[:, None], kept)
    return tuple(name for name, keep in zip(NAMES, kept.any(dim=1), strict=True) if keep)


def _named(clip: Clip, phrases: Tensor) -> Tensor:
    """(parts, terms): over 1 where a phrase is about the part, as "blue eyes" is."""
    names = _embedded_names(clip)
    centre = names.mean(dim=0)
    kinship = functional.normalize(names - centre) @ functional.normalize(phrases - centre).T
    return torch.exp(NAMING_WEIGHT * (kinship - FAINT_KINSHIP).clamp(min=0))


@cache
def _embedded_names(clip: Clip) -> Tensor:
    return embed_phrases(clip, NAMES)


def region_of(parts: Sequence[str], before: Tensor, after: Tensor, labels: Tensor) -> Tensor:
    """(64, 64) from 0 to 1. Arguments as for `choose_parts`."""
    region = _covered(parts, labels)[None]
    if not region.any():
        return region[0]
    change = resize((after - before).abs().amax(dim=1, keepdim=True), GRID)[0]
    strong = change >= max(MIN_STRONG, STRONG * float(change[region > 0].quantile(0.9)))
    # The hair's label spills onto the skin. Its rim is left out, and grows back where it changes.
    skin = _covered([part for part in SKIN_BY_HAIR if part not in parts], labels, both=True)[None]
    if "hair" in parts:
        region = region * (1 - _widened(_widened(skin)))
    for cell in range(GROWTH_OVER_HAIR if "hair" in parts else GROWTH_CELLS):
        if cell == GROWTH_CELLS:
            strong &= _covered(UNDER_HAIR, labels) > 0
        region = torch.where(strong, _widened(region), region)
    # A margin hides a join across skin. Round the hair or on the background it would be a halo.
    margin = _widened(_covered([part for part in parts if part != "hair"], labels)[None])
    background = (labels == NAMES.index("background")).all(dim=0)
    return _blurred(torch.maximum(region, margin * ~background))[0]


def _widened(masks: Tensor) -> Tensor:
    return functional.max_pool2d(masks, 3, stride=1, padding=1)


def _covered(parts: Sequence[str], labels: Tensor, both: bool = False) -> Tensor:
    """Where the parts are before the edit or after it: bangs need the place they grow into."""
    indices = torch.tensor([NAMES.index(name) for name in parts], dtype=torch.long)
    inside = torch.isin(labels, indices)
    return (inside.all(dim=0) if both else inside.any(dim=0)).float()


def _blurred(masks: Tensor) -> Tensor:
    return functional.avg_pool2d(masks, 3, stride=1, padding=1, count_include_pad=False)

"""Finds the parts of this face where this edit does what the prompt asks.

Each part's change is tried alone, and left out of the whole, and CLIP says what it is worth.
"""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.clip import Clip
from ppe_core.generators.base import resize
from ppe_core.prompts import embed_phrases
from ppe_core.regions.outline import blurred, covered
from ppe_core.regions.parts import NAMES
from ppe_core.targets import Target

# A part is kept if it has this share of what all parts are worth.
MIN_SHARE = 0.14
# If the kept parts have less than this, the prompt is about the whole face, as age is.
MIN_TOTAL = 0.55
FAINT_KINSHIP, NAMING_WEIGHT = 0.15, 5.0
# For a removal, against the best part.
REMOVAL_SHARE = 0.65
# Of the forehead, traded with the hair.
MOVED_SHARE = 0.15
SURROUNDINGS = ("background", "clothes")


@torch.no_grad()
def choose_parts(
    clip: Clip, before: Tensor, after: Tensor, labels: Tensor, target: Target
) -> tuple[str, ...]:
    """From two (1, 3, 256, 256) pictures, and their (2, 64, 64) labels."""
    if torch.equal(before, after):
        return ()
    alone = torch.stack([covered([name], labels) for name in NAMES])
    masks = torch.cat([alone, 1 - alone, torch.zeros_like(alone[:1]), torch.ones_like(alone[:1])])
    blends = before.lerp(after, resize(blurred(masks)[:, None], before.shape[-1]))
    scores = clip.embed_images(blends).cpu() @ target.aims.T
    added, removed, (none, whole) = scores.split([len(NAMES), len(NAMES), 2])
    worth = ((added - none) + (whole - removed)).clamp(min=0) * _named(clip, target.phrases)
    shares = worth / worth.sum(dim=0).clamp(min=1e-9)
    head = torch.tensor([name not in SURROUNDINGS for name in NAMES])
    # The surroundings get credit for the hair's outline, so they count only when they come first.
    kept = (shares >= MIN_SHARE) & (head[:, None] | (shares == shares.amax(dim=0)))
    kept = torch.where((shares * kept).sum(dim=0) < MIN_TOTAL, head[:, None], kept)
    # Any scrap of a removed thing costs the whole gain, so its neighbours seem worth more than
    # they are. Only the best are kept, and the region's wide margin sees to the scraps.
    removing = torch.tensor([term.sign < 0 for term in target.prompt])
    kept = torch.where(removing, shares > REMOVAL_SHARE * shares.amax(dim=0), kept)
    names = {name for name, keep in zip(NAMES, kept.any(dim=1), strict=True) if keep}
    # A hairline that moves would leave its old shadow on an unedited forehead.
    if "hair" in names and _hairline_moves(labels):
        names.add("forehead")
    return tuple(name for name in NAMES if name in names)


def _hairline_moves(labels: Tensor) -> bool:
    traded = covered(["hair"], labels) * covered(["forehead"], labels)
    return bool(traded.sum() > MOVED_SHARE * covered(["forehead"], labels).sum())


def _named(clip: Clip, phrases: Tensor) -> Tensor:
    """(parts, terms): over 1 where a phrase is about the part, as "blue eyes" is."""
    names = _embedded_names(clip)
    centre = names.mean(dim=0)
    kinship = functional.normalize(names - centre) @ functional.normalize(phrases - centre).T
    return torch.exp(NAMING_WEIGHT * (kinship - FAINT_KINSHIP).clamp(min=0))


@cache
def _embedded_names(clip: Clip) -> Tensor:
    return embed_phrases(clip, NAMES)

"""Finds the parts of a face that a change belongs to.

Most prompts name a part, or are of a category that has one. For any other, each part's change is
tried alone, and left out of the whole, and CLIP says what it is worth on this face.
"""

from collections.abc import Iterable
from itertools import compress

import torch
from torch import Tensor

from ppe_core.networks.clip import Clip
from ppe_core.networks.generators.base import resize
from ppe_core.parts.naming import NamedParts
from ppe_core.parts.outline import blurred, covered
from ppe_core.parts.zones import HEAD, NAMES, among

# A phrase this similar to an attribute is surely of its category.
SAME_CATEGORY = 0.6
CATEGORY_PARTS = {
    **dict.fromkeys(("hair colour", "hair length", "hair texture"), ("hair",)),
    **dict.fromkeys(("forehead hair", "scalp", "headwear"), ("hair", "forehead")),
    **dict.fromkeys(("eye colour", "eye opening", "eyewear"), ("eyes",)),
    **dict.fromkeys(("facial hair", "chin"), ("jaw",)),
    **dict.fromkeys(("cheeks", "cheekbones"), ("cheeks",)),
    "eyebrows": ("eyebrows",),
    "nose": ("nose",),
    "lips": ("mouth",),
    "mouth": ("mouth", "jaw"),
    "expression": ("cheeks", "mouth", "jaw"),
    "jewellery": ("ears",),
}
WORD_PARTS = {
    **{
        name: (name,) for name in ("hair", "forehead", "eyebrows", "eyes", "nose", "ears", "cheeks")
    },
    **dict.fromkeys(("brow", "brows", "eyebrow"), ("eyebrows",)),
    **dict.fromkeys(("lip", "lips", "lipstick"), ("mouth",)),
    **dict.fromkeys(("jaw", "jawline", "chin"), ("jaw",)),
    "eye": ("eyes",),
    "mouth": ("mouth", "jaw"),
    "neck": ("neck",),
}

# A part is kept if it has this share of what all parts are worth.
MIN_SHARE = 0.14
# Parts that have this much between them explain the edit.
MIN_TOTAL = 0.55
FAINT_SIMILARITY, NAMING_WEIGHT = 0.15, 5.0
# For a removal, against the best part.
REMOVAL_SHARE = 0.65
# Of the forehead, traded with the hair.
MOVED_SHARE = 0.15

_HEAD = among(*HEAD)[:, None]
_IDENTIFYING = among("eyes", "nose")[:, None]
_TOP, _BOTTOM = among("hair", "forehead"), among("cheeks", "mouth", "jaw", "neck")


def usual_parts(phrase: str, category: str | None) -> set[str]:
    """Those of its category, as "facial hair" is not hair, or else those that it names."""
    by_word = (part for word in phrase.split() for part in WORD_PARTS.get(word, ()))
    return set(CATEGORY_PARTS.get(category or "", by_word))


@torch.no_grad()
def choose_parts(
    clip: Clip,
    before: Tensor,
    after: Tensor,
    labels: Tensor,
    texts: Tensor,
    removing: Tensor,
    naming: NamedParts,
) -> tuple[str, ...]:
    """From two (1, 3, 256, 256) pictures, and their (2, 64, 64) labels.

    For each term, `texts` has its (512,) direction in CLIP, and `removing` a boolean.
    """
    shares = _shares(clip, before, after, labels, texts, naming)
    # The surroundings get credit for the hair's outline, so they count only by themselves.
    kept = shares >= torch.where(_HEAD, MIN_SHARE, MIN_TOTAL)
    # Age is like this: no few parts stand out, or both the top and the bottom of the head do.
    everywhere = ((shares * kept).sum(dim=0) < MIN_TOTAL) | (
        torch.minimum(shares[_TOP].sum(dim=0), shares[_BOTTOM].sum(dim=0)) >= MIN_SHARE
    )
    # A person is known by the eyes and the nose, so they stay if the other parts will do.
    others = kept & (naming.named | ~_IDENTIFYING)
    kept = torch.where((shares * others).sum(dim=0) >= MIN_TOTAL, others, kept)
    kept = torch.where(everywhere, _HEAD & naming.allowed, kept)
    # Any scrap of a removed thing costs the whole gain, so its neighbours seem worth more than
    # they are. Only the best are kept, and the region's wide margin sees to the scraps.
    kept = torch.where(removing, shares > REMOVAL_SHARE * shares.amax(dim=0), kept)
    return with_forehead(compress(NAMES, (kept | naming.foremost).any(dim=1)), labels)


def with_forehead(parts: Iterable[str], labels: Tensor) -> tuple[str, ...]:
    """In the order of `NAMES`."""
    names = set(parts)
    # A hairline that moves would leave its old shadow on an unedited forehead.
    if "hair" in names and _hairline_moves(labels):
        names.add("forehead")
    return tuple(name for name in NAMES if name in names)


def _shares(
    clip: Clip,
    before: Tensor,
    after: Tensor,
    labels: Tensor,
    texts: Tensor,
    naming: NamedParts,
) -> Tensor:
    """(parts, terms): how each term's gain divides among the parts that it allows."""
    tried = naming.allowed.any(dim=1)
    alone = torch.stack([covered([name], labels) for name in compress(NAMES, tried)])
    whole = alone.amax(dim=0, keepdim=True)
    masks = torch.cat([alone, whole - alone, torch.zeros_like(whole), whole])
    blends = before.lerp(after, resize(blurred(masks)[:, None], before.shape[-1]))
    scores = clip.embed_images(blends).cpu() @ texts.T
    added, removed, (none, every) = scores.split([len(alone), len(alone), 2])
    worth = torch.zeros_like(naming.similarity)
    worth[tried] = ((added - none) + (every - removed)).clamp(min=0)
    similarity = naming.similarity * (_HEAD | naming.named)
    worth *= naming.allowed * torch.exp(
        NAMING_WEIGHT * (similarity - FAINT_SIMILARITY).clamp(min=0)
    )
    return worth / worth.sum(dim=0).clamp(min=1e-9)


def _hairline_moves(labels: Tensor) -> bool:
    traded = covered(["hair"], labels) * covered(["forehead"], labels)
    return bool(traded.sum() > MOVED_SHARE * covered(["forehead"], labels).sum())

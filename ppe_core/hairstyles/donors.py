"""A bank of generated faces with many kinds of hair, and the choice of a donor from it."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.networks.generators.base import resize
from ppe_core.parts.classes import LANDMARKS
from ppe_core.parts.parser import Parsing
from ppe_core.prompts.vocabulary import Vocabulary

KIND = "donors"
LAYOUT, TRUNCATION = 16, 0.85
# The mean of a few faces keeps their hair and loses their quirks, and their backgrounds.
AVERAGED = 8
OUTLINE = torch.cat(
    [torch.arange(73)[LANDMARKS[group]] for group in ("jaw", "forehead", "nose", "irises")]
)
# Rows of the layout, and the share of each that hair covers when it is surely there.
_BANDS = {
    "scalp": (1, 4, 0.3),
    "ears": (8, 11, 0.25),
    "chin": (11, 14, 0.25),
    "neck": (15, 16, 0.3),
}
# Each is in standard deviations of CLIP's score.
LENGTH_COST, BANGS_COST, LAYOUT_COST = 2.5, 2.5, 5
WORN_COST, EARRING_COST, SEX_COST, YAW_COST = 25, 0.4, 0.15, 4
# For hair that the frame's sides cut off.
SPILL_COST = 3
# The share of the gap in sex that a donor is moved by.
SEX_SHARE = 0.6


@dataclass(frozen=True, eq=False)
class Wish:
    text: Tensor
    """(512,): CLIP's direction to the style."""
    level: float
    """How far along it will do, in standard deviations. Past that is as bad as short of it."""
    length: float | None
    """As `length_of` measures it."""
    bangs: float
    firm: bool
    """Whether bangs, or none, were asked for. If not, they are the person's own."""
    hat: bool
    like: Tensor | None
    """A layout to keep to."""


@dataclass(frozen=True, eq=False)
class Donors:
    seeds: Tensor
    """(N,)."""
    codes: Tensor
    """(N, K): CLIP's embeddings, on the (K, 512) `axes`."""
    axes: Tensor
    layouts: Tensor
    """uint8 (N, 16, 16): where the hair is."""
    traits: Tensor
    """(N, 5): the picture's share of hat and of glasses, the yaw, and CLIP's male and earrings."""
    outline_axes: Tensor
    """(P, 2 * len(OUTLINE)): the main ways in which heads differ in pose and shape."""
    outline_directions: Tensor
    """(P, 512): for one unit along each of those, with the hair held as it is."""
    sex_direction: Tensor
    """(512,): likewise for one unit of CLIP's male."""
    length_direction: Tensor
    """(512,): likewise for one unit of length."""

    def choose(self, wish: Wish, yaw: float, maleness: float, variant: int) -> Tensor:
        """Indices. Each variant averages others of the best."""
        hats, glasses, yaws, male, earrings = self.traits.T
        scores = -(_standardised(self.codes @ (self.axes @ wish.text)) - wish.level).abs()
        scores -= YAW_COST * (yaws - yaw).abs() + SEX_COST * (male - maleness).abs() / male.std()
        scores -= WORN_COST * glasses + EARRING_COST * _standardised(earrings).relu()
        scores -= WORN_COST * ((0.12 - hats).relu() if wish.hat else hats)
        if wish.length is not None:
            scores -= LENGTH_COST * (length_of(self._layouts) - wish.length).abs()
        scores -= (
            BANGS_COST * (bangs_of(self._layouts) - wish.bangs).abs() * (1 if wish.firm else 0.5)
        )
        scores -= SPILL_COST * self._layouts[:, :13, [0, -1]].mean(dim=(1, 2))
        if wish.like is not None:
            scores -= LAYOUT_COST * (self._layouts - wish.like).abs().mean(dim=(1, 2))
        count = AVERAGED * (2 if wish.hat else 1)
        best = scores.topk(min(count * (4 if variant else 1), len(scores))).indices
        if variant:
            # Round one of them, as a mean of any few would be the same take again.
            picks = torch.randperm(len(best), generator=torch.Generator().manual_seed(0))
            centre = self._layouts[best[picks[variant % len(best)]]]
            distances = (self._layouts[best] - centre).abs().sum(dim=(1, 2))
            best = best[distances.argsort(stable=True)[: 3 * count // 4]]
        return best

    def towards_sex(self, chosen: Tensor, maleness: float) -> Tensor:
        """(512,): so that the neck and the skull suit the person."""
        return SEX_SHARE * (maleness - self.traits[chosen, 3].mean()) * self.sex_direction

    def posing(self, drawn: Parsing, wanted: Parsing, length: float | None) -> Tensor:
        """(512,): the move in W that gives a head the other's outline, and hair of that length."""
        longer = 0 if length is None else length - float(length_of(layout_of(drawn)))
        gap = (wanted.landmarks - drawn.landmarks)[OUTLINE].flatten()
        return (self.outline_axes @ gap) @ self.outline_directions + longer * self.length_direction

    @cached_property
    def _layouts(self) -> Tensor:
        return self.layouts / 255


def layout_of(face: Parsing) -> Tensor:
    """(16, 16) from 0 to 1."""
    return resize(face.of("hair")[None, None], LAYOUT)[0, 0]


def length_of(layouts: Tensor) -> Tensor:
    """0 is bald, 1 short, 2 over the ears, 3 to the chin, and 4 past the frame."""
    rows = layouts.mean(dim=-1)
    shares = [rows[..., top:bottom].mean(dim=-1) / full for top, bottom, full in _BANDS.values()]
    return functional.hardtanh(torch.stack(shares), 0, 1).sum(dim=0)


def bangs_of(layouts: Tensor) -> Tensor:
    """The share of the lower forehead that is covered."""
    return layouts[..., 4:6, 6:10].mean(dim=(-1, -2))


def maleness_text(vocabulary: Vocabulary) -> Tensor:
    male, female = (vocabulary.attributes.index(name) for name in ("male", "female"))
    return vocabulary.embeddings[male] - vocabulary.embeddings[female]


def _standardised(values: Tensor) -> Tensor:
    return (values - values.mean()) / values.std().clamp(min=1e-9)

"""The instant mapper: a direction for any prompt, found by descent on the atlas's surrogate.

A first search finds one direction that suits many faces. From one face alone the gradient can be
flat: nothing near a child's face leads to a beard. A second search fits it to the face in hand.
"""

from collections.abc import Callable
from functools import cached_property
from itertools import combinations

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.layers import (
    ALPHA,
    DEFAULT_FACTOR,
    GROUPS,
    WIDTH,
    Rows,
    groups_to_rows,
    rows_to_groups,
)
from ppe_core.mappers.target import Target

TRAINING_FACES = 16
NEIGHBOURS = 4
JITTER = 0.2
STEPS = 30
SHARED_RATE = 0.4
OWN_RATE = 0.15
# Past this length, the surrogate's gain still rises but the face melts.
MAX_NORM = 8.0
SCALES = torch.linspace(0, 2, 21)
ENOUGH = 0.8
NOUN_SHARE = 0.5

# The terms of the cost. A miss, like drift, is in standard deviations over the corpus.
MISS_COST = 2.5
SIZE_COST = 0.025
DRIFT_COST = 1.0
ANCHOR_COST = 0.3
PIXEL_COST = 0.7
HUE_COST = 0.7
# What pixel change counts for where a named part usually lies, and elsewhere.
INSIDE, OUTSIDE = 0.15, 2.5
# For gaining more in the prompt's neighbours than in itself: red for "brown hair".
SIBLING_COST = 2.0
DEVIATION_COST = 0.05
# For each group, how far steps follow W's own spread: 0 treats all directions alike, which keeps
# edits local. Hats and hair length need more, and without it the fine rows find unreal colours.
POWER = (0.6, 0.45, 0.8)
# The gain that is asked for at factor 3, in standard deviations.
MIN_GAIN, MAX_GAIN = 2.5, 5.0


class InstantMapper:
    def __init__(self, target: Target) -> None:
        self._atlas = atlas = target.atlas()
        vocabulary = target.vocabulary
        # Left whole, "narrow eyes" would be met by any eyes that catch CLIP's attention.
        nouns = target.parts.spelt_out.float().T @ (vocabulary.part_names - vocabulary.neutral)
        self.texts = _standardised(
            target.text_directions - NOUN_SHARE * target.signs * nouns, atlas.corpus
        )
        self._adding = target.signs[:, 0] > 0
        # An added thing goes nearly as far as on the faces that show it most. A removed one goes
        # until the face is unremarkable.
        most, unremarkable = (atlas.corpus @ self.texts).quantile(torch.tensor([0.998, 0.7]), dim=0)
        self._goals = torch.where(self._adding, most - 0.6, unremarkable)
        own = torch.tensor([category in target.categories for category in vocabulary.categories])
        self._others = _standardised(vocabulary.embeddings[~own], atlas.corpus)
        self._siblings = _standardised(vocabulary.embeddings - vocabulary.neutral, atlas.corpus)[
            :, own
        ]
        self._anchors = _standardised(target.anchor_embeddings, atlas.corpus)
        area = target.parts.usual_area()
        self._pixel_costs = 1.0 if area.all() else torch.where(area, INSIDE, OUTSIDE)
        spreads = atlas.axes.norm(dim=1)
        self._lengths = (spreads[50] / spreads) ** (1 - torch.tensor(POWER)[:, None])
        noise = torch.randn(8 * TRAINING_FACES, WIDTH, generator=torch.Generator().manual_seed(0))
        self._offsets = (noise @ atlas.axes)[:, None].expand(-1, len(GROUPS), -1)

    def shortfall(self, embeddings: Tensor) -> Tensor:
        """(N, terms): how far CLIP's (N, 512) faces are from each goal, along `texts`."""
        return self._goals - embeddings @ self.texts

    @cached_property
    def rows(self) -> Rows:
        """The fewest groups that carry most of the effect."""
        return tuple(
            row for rows, on in zip(GROUPS.values(), self._mask, strict=True) if on for row in rows
        )

    @cached_property
    def _training_faces(self) -> Tensor:
        """Faces that lack what the prompt asks for, but are not the furthest from it."""
        faces = self._atlas.mean_w + 0.7 * self._offsets
        shortfall = self.shortfall(self._atlas.predict(faces)[0]).sum(dim=1)
        return faces[(shortfall - 2.5 * len(self._goals)).abs().argsort()[:TRAINING_FACES]]

    @cached_property
    def _shared(self) -> Tensor:
        cost = self._cost(self._training_faces)
        return _descend(
            lambda steps: cost(steps[None]), torch.zeros(len(GROUPS), WIDTH), SHARED_RATE
        )

    @cached_property
    def _mask(self) -> Tensor:
        """(3, 1): 1 for each group of `rows`."""
        groups = range(len(GROUPS))
        subsets = [s for size in groups for s in combinations(groups, size + 1)]
        masks = torch.tensor([[[float(g in subset)] for g in groups] for subset in subsets])
        gains = self._gains(self._training_faces, masks * self._shared).mean(dim=1)
        shares = (gains / gains[-1].clamp(min=1e-6)).amin(dim=1)
        return masks[
            torch.where(
                shares >= ENOUGH, shares - 10 * masks.sum(dim=(1, 2)), shares - 100
            ).argmax()
        ]

    def direction(self, latent: Tensor, stopping: bool = False) -> Tensor:
        """M(w), (18, 512). If `stopping`, a face that has the thing gets no more of it."""
        least = 1e-3 if stopping else MIN_GAIN
        # Descending for a few faces at once keeps the search out of the surrogate's own flaws.
        jitter = JITTER * self._offsets[: NEIGHBOURS // 2]
        faces = rows_to_groups(latent) + torch.cat([jitter, -jitter])
        gains = self._gains(faces, SCALES[:, None, None] * self._shared * self._mask)
        reached = (gains / self._wanted(self._atlas.predict(faces)[0], least)).mean(dim=(1, 2))
        start = SCALES[(reached.clamp(max=1) - 0.15 * SCALES).argmax()] * self._shared
        cost = self._cost(faces, least)

        def own_cost(steps: Tensor) -> Tensor:
            # Baseline and masked count alike, so that the direction favours neither.
            both = torch.stack([steps, steps * self._mask])
            return cost(both) + DEVIATION_COST * (steps - start).square().sum()

        change = self._in_w(_descend(own_cost, start, OWN_RATE))
        return groups_to_rows(change) / (ALPHA * DEFAULT_FACTOR)

    def _in_w(self, steps: Tensor) -> Tensor:
        return (steps * self._lengths) @ self._atlas.axes

    def _predict(self, faces: Tensor, steps: Tensor) -> tuple[Tensor, Tensor]:
        """(F, 3, 512) faces, each moved by each of (S, 3, 512) steps: (S, F, ...) predictions."""
        moved = (faces + self._in_w(steps)[:, None]).flatten(0, 1)
        embeddings, pictures = (
            t.unflatten(0, (len(steps), -1)) for t in self._atlas.predict(moved)
        )
        return embeddings, pictures

    def _gains(self, faces: Tensor, steps: Tensor) -> Tensor:
        return (self._predict(faces, steps)[0] - self._atlas.predict(faces)[0]) @ self.texts

    def _wanted(self, embeddings: Tensor, least: float) -> Tensor:
        """The gain to aim for. What a face does not have is not removed from it."""
        shortfall = self.shortfall(embeddings)
        removal = torch.minimum(3 * (shortfall - 0.3), shortfall + 0.5).clamp(min=1e-3)
        return torch.where(self._adding, shortfall.clamp(min=least), removal).clamp(max=MAX_GAIN)

    def _cost(self, faces: Tensor, least: float = MIN_GAIN) -> Callable[[Tensor], Tensor]:
        embeddings, pictures = self._atlas.predict(faces)
        wanted = self._wanted(embeddings, least)

        def cost(steps: Tensor) -> Tensor:
            new_embeddings, new_pictures = self._predict(faces, steps)
            shift = new_embeddings - embeddings
            recolouring = new_pictures - pictures
            hue = recolouring - recolouring.mean(dim=-3, keepdim=True)
            gains = shift @ self.texts
            miss = (gains - wanted).mean(dim=1)
            overtaking = shift @ self._siblings - gains.amax(dim=-1, keepdim=True)
            return (
                MISS_COST * _soft_abs(miss, 0.3).sum(dim=1).mean()
                + SIZE_COST * steps.square().sum(dim=(1, 2)).mean()
                + DRIFT_COST * _soft_abs(shift @ self._others, 0.1).mean()
                + ANCHOR_COST * _soft_abs(shift @ self._anchors, 0.1).mean()
                + PIXEL_COST * (self._pixel_costs * _soft_abs(10 * recolouring, 0.2)).mean()
                + SIBLING_COST * overtaking.relu().sum(dim=-1).mean()
                + HUE_COST * (10 * hue).square().mean()
            )

        return cost


def _standardised(texts: Tensor, corpus: Tensor) -> Tensor:
    """(K, 512) to (512, K), scaled so that products with faces have unit spread."""
    return texts.T / (corpus @ texts.T).std(dim=0).clamp(min=1e-6)


def _soft_abs(values: Tensor, corner: float) -> Tensor:
    """Unlike a square, this prefers one large change to many small ones."""
    return functional.smooth_l1_loss(
        values, torch.zeros_like(values), reduction="none", beta=corner
    )


def _descend(cost: Callable[[Tensor], Tensor], start: Tensor, rate: float) -> Tensor:
    """Steps of a set, shrinking length, so that one learning rate suits every prompt."""
    position, momentum = start, torch.zeros_like(start)
    for step in range(STEPS):
        gradient = torch.func.grad(cost)(position)
        momentum = 0.7 * momentum + gradient / gradient.norm().clamp(min=1e-12)
        position = position - rate * (1 - step / STEPS) * momentum
        position = position * (MAX_NORM / position.norm()).clamp(max=1)
    return position

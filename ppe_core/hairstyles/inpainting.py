"""Fills a hole with the picture's own patches, from coarse to fine (Wexler et al., 2007)."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.parts.strands import spread_colours
from ppe_core.photos.frames import pixel_centres, sample

PATCH, STRIDE = 7, 2
# The picture's area at each level, as the side of a square.
SIDES = (40, 72, 128)
ROUNDS, CHOICES = 2, 6
MAX_SOURCES, MIN_SOURCES = 5000, 12
# For taking a patch from a whole picture away: sideways, and up or down, where scenes change more.
DISTANCE_COSTS = (0.5, 2.0)
# A pixel that is only a guess counts this much in a match.
GUESSED = 0.25


def scaled_to(maps: Tensor, shape: tuple[int, ...] | list[int]) -> Tensor:
    """(C, H, W) maps."""
    shrinking = shape[0] < maps.shape[1]
    return functional.interpolate(maps[None], shape, mode="bilinear", antialias=shrinking)[0]


def smooth_fill(maps: Tensor, known: Tensor, side: int = SIDES[-1]) -> Tensor:
    """(C, H, W) maps, blurred, and continued from the (H, W) places that are `known`."""
    small = scaled_to(torch.cat([maps * known, known[None]]), _shape(maps, side))
    return scaled_to(_spread(small), maps.shape[1:])


def inpaint(picture: Tensor, known: Tensor, wanted: Tensor) -> Tensor:
    """A (3, H, W) picture that is right where the (H, W) `known` or `wanted` is 1."""
    stack = torch.cat([picture * known, known[None], wanted[None]])
    guess, offsets = None, None
    for side in SIDES:
        small = scaled_to(stack, _shape(picture, side))
        own, sure = _spread(small[:4]), small[3:4] > 0.97
        own = torch.where(sure, small[:3] / small[3:4].clamp(min=0.9), own)
        guess = own if guess is None else torch.where(sure, own, scaled_to(guess, own.shape[1:]))
        whole = functional.unfold(sure[None].float(), PATCH, padding=PATCH // 2)[0].amin(dim=0)
        if whole.sum() < MIN_SOURCES:
            continue
        for _ in range(ROUNDS):
            offsets = _matches(guess, sure, small[4] > 0.02, whole.nonzero()[:, 0])
            guess = torch.where(sure, own, _copied(guess, offsets))
    if offsets is None:
        return smooth_fill(picture, known).lerp(picture, known)
    copied = _copied(picture, offsets)
    # The copy's broad colour is bent to meet the picture at the hole's edge.
    return (copied + smooth_fill(picture - copied, known)).lerp(picture, known)


def _shape(maps: Tensor, side: int) -> list[int]:
    ratio = side / math.sqrt(maps.shape[1] * maps.shape[2])
    return [STRIDE * max(round(length * ratio / STRIDE), 2) for length in maps.shape[1:]]


def _spread(weighted: Tensor) -> Tensor:
    """From maps times their weights, and then the weights."""
    weights = weighted[-1:]
    return spread_colours(weighted[:-1] / weights.clamp(min=1e-6), weights)


def _matches(guess: Tensor, sure: Tensor, wanted: Tensor, sources: Tensor) -> Tensor:
    """Complex (h / STRIDE, w / STRIDE): from each patch to its best source, in shares of the
    picture's width and height."""
    height, width = wanted.shape
    sources = sources[:: math.ceil(len(sources) / MAX_SOURCES)]
    maps = torch.cat([guess, GUESSED + (1 - GUESSED) * sure.expand_as(guess)])[None]
    padded = functional.pad(maps, (PATCH // 2,) * 4, mode="replicate")
    patches, weights = functional.unfold(padded, PATCH)[0].T.chunk(2, dim=1)
    near = functional.max_pool2d(wanted[None].float(), PATCH, 1, PATCH // 2)[0] > 0
    indices = torch.arange(height * width).view(height, width)[::STRIDE, ::STRIDE]
    active = near[::STRIDE, ::STRIDE]
    targets = indices[active]
    places = torch.view_as_real(pixel_centres(width, height)).flatten(0, 1)
    places = places / torch.tensor([width, height])
    # Places join the patches' own values, so that one product gives every weighted distance.
    values = torch.cat([patches, places], dim=1)
    costs = weights.sum(dim=1, keepdim=True) * 0.02 * torch.tensor(DISTANCE_COSTS)
    weights, there = torch.cat([weights, costs], dim=1)[targets], values[sources]
    distances = (
        torch.cat([weights, -2 * weights * values[targets]], dim=1)
        @ torch.cat([there * there, there], dim=1).T
    )
    # Any of the best few, as one patch that is copied side by side makes a grid.
    best = distances.topk(CHOICES, largest=False).indices
    picks = torch.randint(CHOICES, (len(best), 1), generator=torch.Generator().manual_seed(0))
    offsets = torch.zeros(*active.shape, 2)
    offsets[active] = places[sources[best.gather(1, picks)[:, 0]]] - places[targets]
    return torch.view_as_complex(offsets)


def _copied(picture: Tensor, offsets: Tensor) -> Tensor:
    """Each pixel from the four patches round it, weighted by nearness."""
    height, width = picture.shape[1:]
    (rows, columns), centres = offsets.shape, pixel_centres(width, height)
    shares = torch.view_as_real(centres) / torch.tensor([width, height])
    y, x = shares[:, 0, 1] * rows - 0.5 / STRIDE, shares[0, :, 0] * columns - 0.5 / STRIDE
    result = torch.zeros_like(picture)
    for row in (y.floor(), y.floor() + 1):
        for column in (x.floor(), x.floor() + 1):
            own = offsets[row.long().clamp(0, rows - 1)][:, column.long().clamp(0, columns - 1)]
            weights = (1 - (y - row).abs())[:, None] * (1 - (x - column).abs())
            moved = sample(picture[None], shares + torch.view_as_real(own), "nearest")[0]
            result.addcmul_(moved, weights)
    return result

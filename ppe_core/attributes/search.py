"""Finds how far a face has to go along a recipe's directions."""

import math
from collections.abc import Callable, Mapping

import torch
from torch import Tensor

from ppe_core.attributes.measures import ParsedPicture
from ppe_core.attributes.recipes import Aim, Recipe

# Tried in turn, as shares of the furthest that an aim may go.
SHARES = (0.25, 0.45, 0.7, 1.0)


def find_shift(
    recipe: Recipe,
    directions: Mapping[str, Tensor],
    latent: Tensor,
    start: ParsedPicture,
    look: Callable[[Tensor], ParsedPicture],
) -> Tensor:
    """(18, 512), to add to the latent. `start` is the face as it is, and `look` draws and parses a
    latent. An aim with no measure only refines the ones before it."""
    shift = torch.zeros_like(latent)
    for index, aim in enumerate(recipe.aims):
        if index and not aim.measure and not shift.any():
            continue
        direction = math.copysign(1, aim.most) * directions[aim.direction]
        here = latent + shift
        face = look(here) if shift.any() and aim.measure else start
        shift = shift + _distance(aim, face, look, here, direction) * direction
    return shift


def _distance(
    aim: Aim,
    start: ParsedPicture,
    look: Callable[[Tensor], ParsedPicture],
    latent: Tensor,
    direction: Tensor,
) -> float:
    measure, most = aim.measure, abs(aim.most)
    if measure is None:
        return most

    sign, now = math.copysign(1, aim.most), measure(start)
    near, first = 0.0, min(sign * (aim.goal - now), aim.by)
    if (left := first) <= 0:
        return aim.least

    def shortfall(distance: float) -> float:
        return first - sign * (measure(look(latent + distance * direction)) - now)

    for far in (share * most for share in SHARES):
        if (still := shortfall(far)) > 0:
            near, left = far, still
        elif aim.past:
            middle = (near + far) / 2
            return (middle if shortfall(middle) <= 0 else far) + aim.past
        else:
            crossing = near + (far - near) * left / (left - still)
            return min(max(crossing * aim.then, aim.least), most * max(aim.then, 1))
    return most * min(aim.then, 1)
